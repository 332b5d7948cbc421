core_sources += files(
  'builder.c',
  'clone.c',
  'evaluate.c',
  'passes.c',
  'pipeline.c',
  'program.c',
  'regions.c',
  'verify.c',
)
