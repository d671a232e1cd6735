library_sources += files('records.c')
library_sources += files('pairwise.c', 'pairwise_cell.c', 'pairwise_table.c')
