library_sources += files(
  'band.c',
  'legality.c',
  'orders.c',
  'pipelines.c',
  'pragmas.c',
  'variables.c',
  'wording.c',
)
