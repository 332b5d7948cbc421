extension_include = include_directories('.')

# Each file uses only those before it.
extension_sources = files(
  'common.c',
  'variables.c',
  'dtypes.c',
  'dlpack.c',
  'torch.c',
  'interrupts.c',
  'trace.c',
  'settings.c',
  'tensor.c',
  'arrays.c',
  'attributes.c',
  'results.c',
  'program.c',
  'cast.c',
  'views.c',
  'key.c',
  'shortcut.c',
  'call.c',
  'op.c',
  'executable.c',
  'signature.c',
  'replay.c',
  'registry.c',
  'python_result.c',
  'python_operator.c',
  'module.c',
)

# The generators see the bundled plugins alone, whatever the builder's environment adds.
generator_environment = {'TENON_CONFIG': '', 'TENON_PLUGIN_PATH': ''}

extension_sources += custom_target(
  output: ['static_op_function.c', 'static_op_function.h'],
  command: [tenon_program, 'gen', 'python-c', '-o', '@OUTDIR@'],
  env: generator_environment,
  depends: plugins,
)
