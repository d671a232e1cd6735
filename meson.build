project(
  'libsd3',
  'c',
  version: '0.1.0',
  license: ['MIT', 'GPL-2.0-or-later'],
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'optimization=2', 'debug=true', 'warning_level=3'],
)

cc = meson.get_compiler('c')
# Zero means "none" in every struct here, so an initializer may stop early.
add_project_arguments('-D_GNU_SOURCE', '-Wno-missing-field-initializers', language: 'c')
# GCC clears small structs with `rep stos`, which takes longer to start than a call takes to finish.
add_project_arguments(cc.get_supported_arguments('-mstringop-strategy=libcall'), language: 'c')

# For the product's own sources; `./bootstrap test` makes them errors.
strict_warnings = cc.get_supported_arguments(
  '-Wconversion',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wformat=2',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
)

public_include = include_directories('include')
private_include = include_directories('src')

subdir('src')
install_subdir('include/sd3', install_dir: get_option('includedir'))

subdir('examples')
if not get_option('tests').disabled()
  subdir('tests')
endif
