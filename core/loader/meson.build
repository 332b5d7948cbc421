core_sources += files(
  'definitions.c',
  'gradient.c',
  'library.c',
  'loader.c',
  'registrar.c',
)
