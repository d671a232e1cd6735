agreement_test = executable(
  'agreement_test',
  'agreement_test.c',
  dependencies: [support_dep, sd3_static_dep, cmocka],
  build_by_default: false,
)

test(
  'trace',
  executable(
    'trace_test',
    'trace_test.c',
    c_args: [
      '-DSTORED_TRACES="@0@"'.format(meson.project_source_root() / 'tests/traces'),
      cc.get_supported_arguments('-Wno-missing-field-initializers'),
    ],
    dependencies: [support_dep, sd3_static_dep, cmocka],
  ),
  suite: 'unit',
  timeout: 120,
)
