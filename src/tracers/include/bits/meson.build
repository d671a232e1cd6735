configure_file(
  input: 'c++config.h',
  output: 'c++config.h',
  copy: true,
  install_dir: support_dir / 'include/bits',
)
