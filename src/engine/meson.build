library_sources += files('records.c')
