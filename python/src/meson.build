extension_include = include_directories('.')
extension_sources = files(
  'arrays.c',
  'attributes.c',
  'call.c',
  'call_key.c',
  'cast.c',
  'dlpack.c',
  'dtypes.c',
  'errors.c',
  'executable.c',
  'interrupts.c',
  'module.c',
  'objects.c',
  'op.c',
  'program.c',
  'python_operator.c',
  'python_result.c',
  'registry.c',
  'replay.c',
  'results.c',
  'settings.c',
  'shortcut.c',
  'signature.c',
  'tensor.c',
  'torch.c',
  'trace.c',
  'variables.c',
  'views.c',
)

# The generators see the bundled plugins alone, whatever the builder's environment adds.
generator_environment = {'TENON_CONFIG': '', 'TENON_PLUGIN_PATH': ''}

extension_sources += custom_target(
  output: ['static_op_function.c', 'static_op_function.h'],
  command: [tenon_program, 'gen', 'python-c', '-o', '@OUTDIR@'],
  env: generator_environment,
  depends: plugins,
)
