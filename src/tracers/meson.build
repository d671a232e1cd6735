reader_sources = files(
  'reader/block.c',
  'reader/cadence.c',
  'reader/catalog.c',
  'reader/decoder.c',
  'reader/files.c',
  'reader/gated.c',
  'reader/hold.c',
  'reader/loans.c',
  'reader/modules.c',
  'reader/nests.c',
  'reader/ring_reader.c',
  'reader/sweep.c',
)

support_dir = get_option('libdir') / 'sd3'

llvm_config = find_program('llvm-config-19', required: wanted['llvm'])
clang = find_program('clang-19', required: wanted['llvm'])
have_tracer = (
  llvm_config.found()
  and clang.found()
  and add_languages('cpp', native: false, required: wanted['llvm'])
)
if have_tracer
  llvm_include = run_command(llvm_config, '--includedir', check: true).stdout().strip()
  foreach header : ['llvm/Passes/PassPlugin.h', 'clang/Frontend/FrontendPluginRegistry.h']
    have_tracer = have_tracer and meson.get_compiler('cpp').has_header(
      header,
      args: ['-isystem', llvm_include],
      required: wanted['llvm'],
    )
  endforeach
endif
if have_tracer
  subdir('llvm')
  subdir('openmp')
  subdir('runtime')
  subdir('syntax')
  subdir('include/bits')
  subdir('include/sd3')
endif

wants_valgrind = wanted['valgrind'].require(
  host_machine.cpu_family() == 'x86_64',
  error_message: 'the binary tracer is for x86-64',
)
valgrind = dependency('valgrind', required: wants_valgrind)
binary_dependencies = [
  dependency('libdw', required: wants_valgrind),
  dependency('libelf', required: wants_valgrind),
  libmd,
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: wants_valgrind),
]
have_binary_tracer = valgrind.found()
foreach found : binary_dependencies
  have_binary_tracer = have_binary_tracer and found.found()
endforeach
if have_binary_tracer
  subdir('binary')
  subdir('valgrind')
endif
