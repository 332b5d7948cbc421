core_sources += files(
  'blocks.c',
  'copy.c',
  'tensor.c',
  'view.c',
)
