# Each test_NAME.c is one Check suite, and one program.
suites = [
  'aliasing',
  'bound',
  'config',
  'context',
  'device',
  'eager',
  'extern',
  'faults',
  'interfaces',
  'la_batch',
  'la_factor',
  'la_grad',
  'la_methods',
  'la_solve',
  'layout',
  'loader',
  'plan',
  'quota',
  'reuse',
  'schema',
  'text',
  'threads',
  'trace',
]

# Each fixtures/NAME.c is a plugin that tests load through fixture("NAME").
fixture_names = [
  'check_faulty',
  'check_sound',
  'config_options',
  'extern_strided',
  'extern_struct',
  'externs',
  'portal',
  'probe',
  'shadow_device',
  'slow_entry',
  'text_ops',
]

fixtures = []
foreach name : fixture_names
  fixtures += shared_module(
    name,
    'fixtures' / name + '.c',
    dependencies: [sdk, libm],
    gnu_symbol_visibility: 'hidden',
  )
endforeach

# Builds of fixtures/loadable.c, each with its own flaw or feature.
loadables = {
  'good': [],
  'half': ['-DREFUSES'],
  'too_new': ['-DABI_MINOR=99'],
  'no_entry': ['-Dtn_plugin_entry=another_entry'],
  'rival': ['-DDIALECT="good"'],
  'needy': ['-DNEEDS="good"'],
  'circular': ['-DNEEDS="circular"'],
  'lazy': ['-DMODULE="liblate.so"'],
  'late': ['-DKERNEL_ONLY', '-DDIALECT="lazy"'],
  'lazy_device': ['-DDEVICE_MODULE="libshadow_device.so"'],
  'fast_math': [],
}
foreach name, flags : loadables
  fixtures += shared_module(
    name,
    'fixtures/loadable.c',
    c_args: ['-DNAME="@0@"'.format(name)] + flags,
    link_args: name == 'fast_math' ? ['-ffast-math'] : [],
    dependencies: sdk,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

test_support = static_library(
  'support',
  'la_on_cpu.c',
  'la_support.c',
  'portal.c',
  'sample_job.c',
  'support.c',
  'toy_ops.c',
  c_args: '-DFIXTURE_FOLDER="@0@"'.format(meson.current_build_dir()),
  dependencies: [sdk, check],
)

# heap.c replaces malloc, so only the suites that need it have it. libtenon hides what quota.c has.
further_sources = {'faults': ['heap.c'], 'quota': ['../../core/support/quota.c'], 'reuse': ['heap.c']}

foreach name : suites
  program = executable(
    'test_' + name,
    ['test_' + name + '.c'] + further_sources.get(name, []),
    c_args: '-DLOOPS_PROGRAM="@0@"'.format(meson.project_source_root() / 'tests/fuzz/seeds/program/loops.mlir'),
    include_directories: name == 'quota' ? '../../core' : [],
    link_with: test_support,
    dependencies: [tenon, check, libm, threads],
  )
  test(name, program, depends: plugins + fixtures, timeout: 300)
endforeach

if get_variable('has_xla', false)
  shadow_cuda = shared_module(
    'shadow_cuda',
    'fixtures/shadow_device.c',
    c_args: '-DSHADOW=2',
    dependencies: sdk,
    gnu_symbol_visibility: 'hidden',
  )
  program = executable(
    'test_xla',
    'test_xla.c',
    link_with: test_support,
    dependencies: [xla_handler, check],
  )
  test('xla', program, depends: plugins + [shadow_cuda])
endif
