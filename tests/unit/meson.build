agreement_test = executable(
  'agreement_test',
  'agreement_test.c',
  dependencies: [support_dep, sd3_static_dep, cmocka],
  build_by_default: false,
)
