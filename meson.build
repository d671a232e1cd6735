project(
  'libsd3',
  'c',
  version: '0.2.0',
  license: ['MIT', 'GPL-2.0-or-later'],
  meson_version: '>= 1.0.0',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17',
    'optimization=2',
    'debug=true',
    'warning_level=3',
    'pkgconfig.relocatable=true',
  ],
)

# Its first number is the soname's, and rises when programs must be compiled again.
abi_version = '1.0.0'

# A project that embeds this one wants the libraries, unless it asks for more.
wanted = {}
foreach feature : ['llvm', 'valgrind', 'cuda', 'tests']
  wanted += {feature: get_option(feature).disable_auto_if(meson.is_subproject())}
endforeach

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

# A command that takes two folders, and prints the way from the first to the second.
relative_path = ['realpath', '--canonicalize-missing', '--relative-to']

public_include = include_directories('include')
private_include = include_directories('src')

subdir('src')
subdir('packaging')
if json_c.found()
  subdir('src/tools')
endif

if not meson.is_subproject() or wanted['tests'].allowed()
  subdir('examples')
endif
if wanted['tests'].allowed()
  subdir('tests')
endif
