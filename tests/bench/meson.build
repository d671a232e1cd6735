# It links the shared library, as a user would.
bench = executable(
  'bench',
  files('bench.c', 'measure.c', 'workloads.c'),
  c_args: [
    '-DTOOLS_DIRECTORY="@0@"'.format(meson.project_build_root() / 'src/tools'),
    '-DTESTS_DIRECTORY="@0@"'.format(meson.project_source_root() / 'tests'),
  ],
  dependencies: [support_dep, sd3_dep],
)

if json_c.found() and have_tracer
  test(
    'every case works',
    bench,
    args: ['--smoke', '--runs', '1'],
    depends: [sd3_cc, sd3_run, sd3_replay],
    suite: 'bench',
    timeout: 300,
  )
endif
