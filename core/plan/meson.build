core_sources += files(
  'bound.c',
  'instance.c',
  'plan.c',
  'repeat.c',
  'runner.c',
  'steps.c',
)
