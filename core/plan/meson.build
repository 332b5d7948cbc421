core_sources += files(
  'instance.c',
  'plan.c',
  'runner.c',
  'steps.c',
)
