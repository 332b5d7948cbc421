core_sources += files(
  'bound.c',
  'failure.c',
  'instance.c',
  'plan.c',
  'repeat.c',
  'runner.c',
  'steps.c',
)
