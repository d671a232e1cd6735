cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)
criterion = dependency('criterion', required: get_option('tests'), disabler: true)

subdir('unit')
subdir('behaviour')
subdir('programs')
subdir('bench')
