random_problem_dep = declare_dependency(
  link_with: static_library('sd3-random-problem', 'random_problem.c', include_directories: test_include),
  include_directories: test_include,
  dependencies: solve_dep,
)

test(
  'static solvers',
  executable(
    'solve_test',
    files('emulated_gpu.c', 'solve_test.c'),
    link_args: ['-Wl,--wrap=malloc', '-Wl,--wrap=calloc'],
    dependencies: [random_problem_dep, cmocka],
  ),
  suite: 'unit',
  timeout: 120,
)

# The check needs a GPU and the benchmark is timed, so neither is a test.
foreach name : ['gpu_check', 'solve_bench']
  executable(name, name + '.c', dependencies: random_problem_dep)
endforeach
