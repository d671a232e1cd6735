# What other projects use: headers, static libraries, and descriptions for pkg-config, CMake and Meson.
install_subdir('../include/sd3', install_dir: get_option('includedir'))
doc_dir = get_option('datadir') / 'doc/libsd3'
install_subdir('../docs', install_dir: doc_dir)
install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: doc_dir)

# `needs` is what a static link takes besides.
packages = {
  'sd3': {
    'description': 'An exact data-dependence profiler',
    'shared': sd3_dep,
    'internal': [libsd3_internal],
    'needs': library_dependencies,
  },
}
if json_c.found()
  packages += {
    'sd3-report': {
      'description': 'Reports and saved profiles of libsd3',
      'shared': sd3_report_dep,
      'internal': [libsd3_report_internal, base_library],
      'needs': [json_c, libmd],
    },
  }
endif
if json_c.found() and have_tracer
  packages += {
    'sd3-ir': {
      'description': 'Static dependences of LLVM IR',
      'shared': sd3_ir_dep,
      'internal': [libsd3_ir_internal, libsd3_internal],
      'prefix': 'sd3_ir_',
      'needs': [llvm_c.partial_dependency(link_args: true), gpu_dependencies],
    },
  }
endif

seal = find_program('seal.sh')
binary_tools = {'CC': ' '.join(cc.cmd_array()), 'OBJCOPY': find_program('objcopy').full_path()}
archives = {}
foreach name, package : packages
  sealed = custom_target(
    input: package['internal'],
    output: name + '.o',
    command: [seal, '@OUTPUT@', package.get('prefix', 'sd3_'), '@INPUT@'],
    env: binary_tools,
  )
  archives += {
    name: declare_dependency(
      # Meson would guess C++, whose linker takes division and popcount from a shared libgcc.
      link_with: static_library(name, sealed, link_language: 'c', install: true),
      include_directories: public_include,
      dependencies: [package['needs'], archives.get('sd3', [])],
    ),
  }
  meson.override_dependency(name, package['shared'], static: false)
  meson.override_dependency(name, archives[name], static: true)
  import('pkgconfig').generate(
    name: name,
    description: package['description'],
    libraries: ['-L${libdir}', '-l' + name],
    libraries_private: package['needs'],
    requires: name == 'sd3' ? [] : ['sd3'],
  )
endforeach

# CMake searches the data folder on every system, but only some of the names that libdir may have.
cmake_dir = get_option('datadir') / 'cmake/sd3'
cmake_values = {'VERSION': meson.project_version()}
foreach folder : ['libdir', 'includedir']
  way = run_command(relative_path, get_option('prefix') / cmake_dir, get_option('prefix') / get_option(folder), check: true)
  cmake_values += {folder.to_upper(): way.stdout().strip()}
endforeach
foreach name : ['sd3Config.cmake', 'sd3ConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: cmake_values,
    install_dir: cmake_dir,
  )
endforeach
