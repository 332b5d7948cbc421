core_sources += files(
  'attr.c',
  'coerce.c',
  'edition.c',
  'element.c',
  'literal.c',
  'parse.c',
  'schema.c',
  'scope.c',
)
