reader_sources = files(
  'reader/block.c',
  'reader/cadence.c',
  'reader/catalog.c',
  'reader/decoder.c',
  'reader/gated.c',
  'reader/hold.c',
  'reader/loans.c',
  'reader/modules.c',
  'reader/nests.c',
  'reader/ring_reader.c',
  'reader/sweep.c',
)

llvm_config = find_program('llvm-config-19', required: get_option('llvm'))
clang = find_program('clang-19', required: get_option('llvm'))
have_tracer = (
  llvm_config.found()
  and clang.found()
  and add_languages('cpp', native: false, required: get_option('llvm'))
)
if have_tracer
  llvm_include = run_command(llvm_config, '--includedir', check: true).stdout().strip()
  foreach header : ['llvm/Passes/PassPlugin.h', 'clang/Frontend/FrontendPluginRegistry.h']
    have_tracer = have_tracer and meson.get_compiler('cpp').has_header(
      header,
      args: ['-isystem', llvm_include],
      required: get_option('llvm'),
    )
  endforeach
endif
if have_tracer
  support_dir = get_option('libdir') / 'sd3'
  subdir('llvm')
  subdir('openmp')
  subdir('runtime')
  subdir('syntax')
  subdir('include/bits')
  subdir('include/sd3')
endif
