library_sources += files(
  'cells.c',
  'findings.c',
  'lineage.c',
  'pairs.c',
  'publish.c',
  'readers.c',
  'regions.c',
  'shapes.c',
  'vectors.c',
)
