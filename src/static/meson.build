llvm_c = declare_dependency(
  compile_args: ['-isystem', llvm_include],
  link_args: run_command(llvm_config, '--link-shared', '--ldflags', '--libs', check: true).stdout().split(),
)
ir_sources = files(
  'describe.c',
  'module.c',
  'query.c',
  'slice.c',
  'solved.c',
  'read/body.c',
  'read/effects.c',
  'read/index.c',
  'read/listing.c',
  'read/load.c',
  'read/names.c',
  'read/offsets.c',
  'read/pointers.c',
  'read/reentry.c',
  'read/sets.c',
  'read/trial.c',
  'read/values.c',
)

libsd3_ir = shared_library(
  'sd3-ir',
  ir_sources,
  c_args: strict_warnings,
  dependencies: [solve_dep, llvm_c],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  gnu_symbol_visibility: 'hidden',
  version: abi_version,
  install_rpath: '$ORIGIN',
  install: true,
)
libsd3_ir_internal = static_library(
  'sd3-ir-internal',
  objects: [libsd3_ir.extract_all_objects(recursive: false), solve_library.extract_all_objects(recursive: true)],
)

sd3_ir_dep = declare_dependency(link_with: libsd3_ir, dependencies: sd3_dep)
