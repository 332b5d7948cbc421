core_sources += files(
  'ir_table.c',
  'start.c',
  'tables.c',
)
