gpu_sources = files('absent.c')
gpu_dependencies = []
