llvm_flags = ['-isystem', llvm_include]
if run_command(llvm_config, '--has-rtti', check: true).stdout().strip() != 'YES'
  llvm_flags += '-fno-rtti'
endif

# LLVM's symbols come from the compiler that loads the plugin.
plugin = shared_module(
  'sd3-plugin',
  files(
    'addresses.cpp',
    'description.cpp',
    'flow.cpp',
    'inductions.cpp',
    'library_model.cpp',
    'loop_form.cpp',
    'loop_shape.cpp',
    'lowering.cpp',
    'mark_accesses.cpp',
    'mark_calls.cpp',
    'mark_library.cpp',
    'mark_loops.cpp',
    'mark_stack.cpp',
    'markers.cpp',
    'memory_variables.cpp',
    'names.cpp',
    'objects.cpp',
    'plugin.cpp',
    'prepare.cpp',
    'reductions.cpp',
    'scalars.cpp',
    'sections.cpp',
    'strided_loops.cpp',
    'variables.cpp',
    'work.cpp',
  ),
  name_prefix: '',
  cpp_args: [llvm_flags, '-Wconversion', '-DSD3_VERSION="@0@"'.format(meson.project_version())],
  cpp_pch: 'pch/llvm.h',
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['b_sanitize=none', 'cpp_eh=none', 'debug=false', 'optimization=1'],
  install: true,
  install_dir: support_dir,
)
