library_sources += files('footprints.c', 'shadow.c', 'states.c', 'sums.c')
