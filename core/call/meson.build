core_sources += files(
  'binding.c',
  'context.c',
  'eager.c',
  'frame.c',
  'invoke.c',
  'layout.c',
  'memory.c',
  'signature.c',
  'transfer.c',
)
