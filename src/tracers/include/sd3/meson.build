# The compilers find these wherever they are, as they do the runtime that has their hooks.
foreach name : ['control.f90', 'control.h', 'pool.h']
  configure_file(
    input: meson.project_source_root() / 'include/sd3' / name,
    output: name,
    copy: true,
    install_dir: support_dir / 'include/sd3',
  )
endforeach
