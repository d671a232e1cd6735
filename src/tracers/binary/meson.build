binary_sources = files(
  'atlas.c',
  'edges.c',
  'machine.c',
  'outlet.c',
  'plans.c',
  'values/appraiser.c',
  'walker.c',
)
