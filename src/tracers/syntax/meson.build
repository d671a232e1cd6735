# A module of its own, since only clang has the symbols that it needs.
syntax_plugin = shared_module(
  'sd3-syntax',
  files('unfit_loops.cpp'),
  name_prefix: '',
  cpp_args: llvm_flags,
  include_directories: private_include,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['b_sanitize=none', 'cpp_eh=none', 'debug=false', 'optimization=0'],
  install: true,
  install_dir: support_dir,
)
