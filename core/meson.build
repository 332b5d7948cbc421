# libtenon finds the bundled plugins in this folder beside itself.
plugin_folder = 'tenon-plugins'
run_command('ln', '-sfn', '../plugins', meson.current_build_dir() / plugin_folder, check: true)

# Each layer uses only those before it.
layers = [
  'support',
  'tensor',
  'registry',
  'schema',
  'loader',
  'call',
  'ir',
  'text',
  'plan',
  'extern',
  'config',
  'trace',
  'host',
]
core_sources = []
foreach layer : layers
  subdir(layer)
endforeach

core_dependencies = [sdk, libm, libdl, threads, dependency('libffi'), dependency('yaml-0.1')]

libtenon = shared_library(
  'tenon',
  core_sources,
  c_args: [
    '-DTN_VERSION="@0@"'.format(meson.project_version()),
    '-DTN_PLUGIN_FOLDER="@0@"'.format(plugin_folder),
    '-fno-semantic-interposition',
  ],
  link_args: '-Wl,-Bsymbolic-functions',
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  soversion: 1,
  install: true,
  install_dir: folders['lib'],
)

tenon = declare_dependency(link_with: libtenon, dependencies: sdk)
