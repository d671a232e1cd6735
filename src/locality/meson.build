library_sources += files('groups.c', 'patterns.c', 'tracker.c', 'trails.c')
