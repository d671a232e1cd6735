if json_c.found() and have_tracer
  # It links the shared library, as a user would.
  bench = executable(
    'bench',
    files(
      'bench.c',
      'events_case.c',
      'ir_case.c',
      'large_profile.c',
      'matrix_case.c',
      'measure.c',
      'process.c',
      'program_list.c',
      'program_runs.c',
      'program_tables.c',
      'ranks_case.c',
      'report_case.c',
      'scratch.c',
      'table.c',
      'workloads.c',
    ),
    c_args: [
      mpiexec_args,
      '-DCLANG="@0@"'.format(clang.full_path()),
      directory_args,
    ],
    dependencies: [support_dep, sd3_report_dep, sd3_ir_dep, json_c, meson.get_compiler('c').find_library('m')],
  )
  test(
    'every interface gives the same profile',
    bench,
    args: ['--smoke'],
    depends: [wrappers, sd3_run, sd3_replay, sd3_report],
    suite: 'bench',
    timeout: 600,
  )
endif

if json_c.found()
  executable(
    'large_profile',
    files('large_profile.c', 'large_profile_main.c'),
    dependencies: [support_dep, sd3_report_dep],
  )
endif

run_target('long-run', command: executable('long_run', 'long_run.c', dependencies: [support_dep, sd3_static_dep]))
if json_c.found() and have_tracer
  run_target('patch-speedup', command: [find_program('patch_speedup.sh'), sd3_cc, sd3_run])
endif

soak = executable('soak', files('churning_heap.c', 'soak.c'), dependencies: [support_dep, sd3_static_dep])
