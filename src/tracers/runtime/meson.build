# Shared, so that all of a program's modules have one state; the archive serves -static.
runtime = both_libraries(
  'sd3-runtime',
  files('callees.c', 'claim.c', 'cxx.c', 'details.c', 'extents.c', 'focus.c', 'formats.c', 'fortran.c', 'gates.c', 'jumps.c', 'modules.c', 'notes.c', 'process.c', 'rows.c', 'signals.c', 'survey.c', 'writer.c'),
  c_args: strict_warnings,
  link_args: ['-Wl,-z,nodelete', '-Wl,-z,now'],
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'hidden',
  override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false'],
  install: true,
  install_dir: support_dir,
)
