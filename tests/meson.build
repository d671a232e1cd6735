cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)
criterion = dependency('criterion', required: get_option('tests'), disabler: true)
# Criterion cannot run under ThreadSanitizer, so whatever tests the workers uses CMocka.
if get_option('b_sanitize') == 'thread'
  criterion = disabler()
endif

mpiexec_args = []
if json_c.found() and mpich.found()
  mpiexec = find_program('mpiexec.mpich', 'mpiexec.hydra', required: get_option('mpi'))
  mpiexec_args += mpiexec.found() ? ['-DMPIEXEC="@0@"'.format(mpiexec.full_path())] : []
endif

directory_args = [
  '-DTESTS_DIRECTORY="@0@"'.format(meson.current_source_dir()),
  '-DTOOLS_DIRECTORY="@0@"'.format(meson.project_build_root() / 'src/tools'),
]

subdir('support')
subdir('unit')
subdir('solve')
subdir('behaviour')
if json_c.found()
  subdir('html')
  subdir('merge')
endif
subdir('programs')
subdir('examples')
subdir('bench')
if json_c.found()
  subdir('fuzz')
endif
