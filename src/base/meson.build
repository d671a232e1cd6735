base_sources = files(
  'array.c',
  'graph.c',
  'graph_loops.c',
  'id_set.c',
  'ledger.c',
  'loop_tree.c',
  'patterns.c',
)
