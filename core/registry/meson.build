core_sources += files(
  'devices.c',
  'environment.c',
  'kernels.c',
  'listing.c',
  'registry.c',
  'runtime.c',
)
