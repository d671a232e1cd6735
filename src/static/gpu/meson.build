gpu_sources = files('pipeline.c')
gpu_dependencies = []

# Compute capability 7.5, with PTX for the driver to compile for anything newer.
nvcc_arguments = ['-std=c++17', '-arch=sm_75']
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: wanted['cuda'])
have_cuda = nvcc.found()
if have_cuda
  # An nvcc refuses a host compiler newer than itself.
  have_cuda = run_command(nvcc, nvcc_arguments, '-E', '-x', 'cu', '/dev/null', '-o', '/dev/null', check: wanted['cuda'].enabled()).returncode() == 0
endif
if have_cuda
  # The command may be a link or a wrapper, so it is asked where its libraries are.
  cuda_directories = []
  foreach word : run_command(nvcc, '--dryrun', '-x', 'cu', '/dev/null', check: true).stderr().split('"')
    if word.startswith('-L/') and word.substring(2) not in cuda_directories
      cuda_directories += word.substring(2)
    endif
  endforeach
  # The static runtime looks for the driver at its first call, so programs start without one.
  cuda_runtime = cc.find_library('cudart_static', dirs: cuda_directories, required: wanted['cuda'])
  have_cuda = cuda_runtime.found()
endif

if have_cuda
  gpu_sources += custom_target(
    input: 'cuda_device.cu',
    output: 'cuda_device.o',
    depfile: 'cuda_device.d',
    command: [
      nvcc,
      nvcc_arguments,
      get_option('werror') ? ['-Werror', 'all-warnings'] : [],
      # Nothing is needed from the C++ library.
      '-Xcompiler=-O2,-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics,-Wall',
      '-I' + meson.project_source_root() / 'include',
      '-I' + meson.project_source_root() / 'src',
      ['-MMD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  gpu_dependencies += [cuda_runtime, cc.find_library('dl'), cc.find_library('rt')]
else
  gpu_sources += files('absent.c')
endif
