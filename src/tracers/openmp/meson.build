# A module of its own, since only clang has the symbols that it needs. Its files are compiled as
# one unit: nearly all the time goes to clang's headers.
openmp_plugin = shared_module(
  'sd3-openmp',
  files('copies.cpp', 'facts.cpp', 'frontend.cpp', 'rewrite.cpp', 'syntax.cpp'),
  name_prefix: '',
  cpp_args: llvm_flags,
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'inlineshidden',
  override_options: [
    'b_sanitize=none',
    'cpp_eh=none',
    'debug=false',
    'optimization=0',
    'unity=on',
    'unity_size=8',
  ],
  install: true,
  install_dir: support_dir,
)
