random_problem_dep = declare_dependency(
  link_with: static_library('sd3-random-problem', 'random_problem.c', include_directories: test_include),
  include_directories: test_include,
  dependencies: solve_dep,
)

test(
  'static solvers',
  executable(
    'solve_test',
    'solve_test.c',
    link_args: ['-Wl,--wrap=malloc', '-Wl,--wrap=calloc'],
    dependencies: [random_problem_dep, cmocka],
  ),
  suite: 'unit',
  timeout: 120,
)
