if json_c.found() and have_tracer
  programs_test = executable(
    'programs_test',
    files(
      '../behaviour/shell.c',
      'build_test.c',
      'calls_test.c',
      'details_test.c',
      'faults_test.c',
      'flow_test.c',
      'focus_test.c',
      'focused.c',
      'languages_test.c',
      'generated_test.c',
      'legality_test.c',
      'loans_test.c',
      'locality_test.c',
      'loop_generator.c',
      'memory_test.c',
      'merge_test.c',
      'nest_generator.c',
      'nests_test.c',
      'openmp_test.c',
      'patch_test.c',
      'plain_runs_test.c',
      'plain_source_test.c',
      'profiles.c',
      'repeats_test.c',
      'run_test.c',
      'shards_test.c',
      'sources_test.c',
      'states_test.c',
      'static_api_test.c',
      'static_test.c',
      'systems_test.c',
      'threads_test.c',
      'tool_test.c',
      'values_test.c',
      'verdicts_test.c',
    ),
    c_args: [
      '-DTESTS_DIRECTORY="@0@"'.format(meson.project_source_root() / 'tests'),
      '-DTOOLS_DIRECTORY="@0@"'.format(meson.project_build_root() / 'src/tools'),
    ],
    dependencies: [support_dep, sd3_dep, sd3_ir_dep, criterion, json_c],
  )
  binary_suites = have_binary_tracer ? ['flow', 'memory_plain', 'plain_runs', 'plain_scribbling', 'plain_shards', 'plain_source', 'generated_plain', 'tool', 'values'] : []
  foreach suite : binary_suites + ['build', 'calls', 'details', 'focus', 'languages', 'generated', 'legality', 'loans', 'locality', 'memory', 'merge', 'nests', 'openmp', 'patch', 'repeats', 'run', 'run_faults', 'scribbling', 'shards', 'sources', 'states', 'static_api', 'static_cases', 'static_pairs', 'systems', 'threads', 'verdicts']
    test(
      suite,
      programs_test,
      args: ['--filter', suite + '/*'],
      depends: [wrappers, sd3_run, sd3_replay, sd3_report],
      suite: 'programs',
      timeout: 600,
    )
  endforeach
endif
