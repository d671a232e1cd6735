solve_library = static_library(
  'sd3-solve',
  files('baseline.c', 'buckets.c', 'closure.c', 'cpu.c', 'direct.c', 'matrix.c', 'order.c', 'solve.c'),
  gpu_sources,
  c_args: [strict_warnings, '-ftree-vectorize'],
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
# The solvers, and the graphs and workers that they take from libsd3. It needs no LLVM.
solve_dep = declare_dependency(
  link_with: solve_library,
  include_directories: private_include,
  dependencies: [sd3_static_dep, gpu_dependencies],
)
