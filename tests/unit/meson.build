test(
  'agreement',
  executable('agreement_test', 'agreement_test.c', dependencies: [support_dep, churn_dep, sd3_static_dep, cmocka]),
  suite: 'unit',
  timeout: 300,
)

foreach name : ['mixture', 'packed', 'reclaim']
  test(
    name,
    executable(name + '_test', name + '_test.c', dependencies: [support_dep, churn_dep, sd3_static_dep, cmocka]),
    suite: 'unit',
    timeout: 120,
  )
endforeach

test(
  'side by side',
  executable(
    'side_by_side_test',
    'side_by_side_test.c',
    dependencies: [support_dep, sd3_static_dep, cmocka],
  ),
  suite: 'unit',
)

if json_c.found()
  foreach name : ['abi', 'round_trip', 'scanner']
    test(
      name.replace('_', ' '),
      executable(name + '_test', name + '_test.c', dependencies: [support_dep, sd3_report_static_dep, cmocka]),
      suite: 'unit',
      timeout: 120,
    )
  endforeach

  test(
    'divided',
    executable('divided_test', 'divided_test.c', dependencies: [support_dep, sd3_report_static_dep, cmocka]),
    suite: 'unit',
    timeout: 120,
  )

  test(
    'followers',
    executable('followers_test', 'followers_test.c', dependencies: [support_dep, sd3_report_static_dep, cmocka]),
    suite: 'unit',
    timeout: 120,
  )

  test(
    'failing calls',
    executable('failing_calls_test', 'failing_calls_test.c', dependencies: [support_dep, faults_dep, sd3_report_static_dep, cmocka]),
    suite: 'unit',
    timeout: 120,
  )
  test(
    'memory limit',
    executable('memory_limit_test', 'memory_limit_test.c', dependencies: [support_dep, command_dep, cmocka]),
    suite: 'unit',
  )
  test(
    'out of memory',
    executable(
      'out_of_memory_test',
      'out_of_memory_test.c',
      dependencies: [support_dep, churn_dep, faults_dep, sd3_report_static_dep, cmocka],
    ),
    suite: 'unit',
    timeout: 120,
  )
endif

test(
  'trace',
  executable(
    'trace_test',
    'trace_test.c',
    c_args: [
      '-DSTORED_TRACES="@0@"'.format(meson.project_source_root() / 'tests/traces'),
    ],
    dependencies: [support_dep, sd3_static_dep, cmocka],
  ),
  suite: 'unit',
  timeout: 120,
)

foreach name : ['bare_loops', 'graph', 'interval_tree', 'locality', 'memory', 'nests', 'placement', 'ranking', 'records', 'repeats', 'scale', 'shard', 'share', 'states', 'stopping', 'stride', 'table', 'threads', 'timeline', 'upkeep']
  test(
    name.replace('_', ' '),
    executable(name + '_test', name + '_test.c', dependencies: [support_dep, sd3_static_dep, cmocka]),
    suite: 'unit',
    timeout: 120,
  )
endforeach

test(
  'regions',
  executable('regions_test', 'regions_test.c', dependencies: [regions_oracle_dep, support_dep, sd3_static_dep, cmocka]),
  suite: 'unit',
  timeout: 120,
)
