library_sources += files(
  'band.c',
  'doacross.c',
  'headings.c',
  'legality.c',
  'orders.c',
  'pragmas.c',
  'steps.c',
  'variables.c',
  'wavefronts.c',
  'wording.c',
)
