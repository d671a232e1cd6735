library_sources += files(
  'cells.c',
  'findings.c',
  'lineage.c',
  'pairs.c',
  'publish.c',
  'publish_dependences.c',
  'readers.c',
  'regions.c',
  'shapes.c',
  'vectors.c',
)
