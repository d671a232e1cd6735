test(
  'merge properties',
  executable(
    'properties_test',
    files('facts.c', 'program.c', 'properties_test.c'),
    dependencies: [support_dep, faults_dep, sd3_report_static_dep, cmocka],
  ),
  suite: 'unit',
  timeout: 120,
)

test(
  'merge commands',
  executable(
    'commands_test',
    files('../behaviour/shell.c', 'commands_test.c'),
    c_args: directory_args,
    dependencies: [support_dep, criterion],
  ),
  depends: [sd3_replay, sd3_report],
  suite: 'behaviour',
  timeout: 120,
)
