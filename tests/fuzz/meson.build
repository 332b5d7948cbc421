# Each NAME.c is a libFuzzer target, with seeds in seeds/NAME and a dictionary in NAME.dict.
# They link only with Clang, so they are built on request: `./dev fuzz` builds and runs them.

# The core is linked in, so that sandbox.c can stand between it and every library that it opens.
fuzz_support = declare_dependency(
  link_whole: static_library(
    'fuzz_support',
    'exercise.c',
    'fuzz.c',
    'sandbox.c',
    objects: libtenon.extract_all_objects(recursive: false),
    c_args: '-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
    include_directories: '../../core',
    dependencies: sdk,
    build_by_default: false,
  ),
  include_directories: ['../../core', '../../cli'],
  link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=tn_library_open'],
  dependencies: core_dependencies,
)

fuzzers = []
foreach name, sources : {
  'config': [],
  'extern': [],
  'npy': files('../../cli/npy.c', '../../cli/npy_header.c', '../../cli/status.c'),
  'program': ['mutate.c'],
  'schema': [],
}
  fuzzers += executable(
    name,
    name + '.c',
    sources,
    dependencies: fuzz_support,
    build_by_default: false,
  )
endforeach

foreach library : plugins + fixtures
  if library.name() in ['base', 'cholesky', 'config_options', 'externs', 'flow', 'text_ops']
    fuzzers += library
  endif
endforeach
alias_target('fuzzers', fuzzers)
