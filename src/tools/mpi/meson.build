mpich = dependency('mpich', required: get_option('mpi'), include_type: 'system')
mpi_module = []
if mpich.found()
  mpi_module = shared_module(
    'sd3-mpi',
    'transport.c',
    name_prefix: '',
    c_args: strict_warnings,
    include_directories: private_include,
    dependencies: mpich,
    install: true,
    install_dir: support_dir,
  )
endif
