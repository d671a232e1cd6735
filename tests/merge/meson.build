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
