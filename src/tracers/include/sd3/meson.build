# The compilers find this header wherever they are, as they do the runtime that has its hooks.
configure_file(
  input: meson.project_source_root() / 'include/sd3/pool.h',
  output: 'pool.h',
  copy: true,
  install_dir: support_dir / 'include/sd3',
)
