core_sources += files(
  'definitions.c',
  'devices.c',
  'environment.c',
  'gradient.c',
  'kernels.c',
  'library.c',
  'listing.c',
  'loader.c',
  'registrar.c',
  'registry.c',
  'runtime.c',
  'scope.c',
)
