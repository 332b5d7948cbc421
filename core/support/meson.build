core_sources += files(
  'arena.c',
  'buffer.c',
  'error.c',
  'file.c',
  'map.c',
  'number.c',
  'quota.c',
  'scanner.c',
  'sized.c',
  'suggest.c',
  'workers.c',
)
