# SPDX-License-Identifier: GPL-2.0-or-later
# Valgrind's core is linked in, and finds the preloads beside the tool.
valgrind_libraries = []
foreach name : ['coregrind', 'vex', 'gcc-sup']
  valgrind_libraries += cc.find_library(
    name + '-amd64-linux',
    dirs: valgrind.get_variable('libdir') / 'valgrind',
    static: true,
  )
endforeach
valgrind_args = [
  strict_warnings,
  '-isystem' + valgrind.get_variable('includedir'),
  '-DVGA_amd64=1',
  '-DVGO_linux=1',
  '-DVGP_amd64_linux=1',
  '-DVGPV_amd64_linux_vanilla=1',
  '-U_FORTIFY_SOURCE',
  '-fno-builtin',
  '-fno-stack-protector',
  '-fno-strict-aliasing',
]
freestanding = ['b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'b_lundef=false', 'optimization=2']

valgrind_link_args = [
  '-static',
  '-no-pie',
  '-nodefaultlibs',
  '-nostartfiles',
  '-Wl,-u,_start',
  '-Wl,-Ttext-segment=' + valgrind.get_variable('valt_load_address'),
  '-Wl,--start-group',
  '-lgcc',
  '-Wl,--end-group',
]
foreach name : [
  'vgPlain_di_notify_mmap',
  'vgPlain_getenv',
  'vgModuleLocal_img_from_local_file',
  'vgModuleLocal_new_dwarf3_reader',
  'vgModuleLocal_read_callframe_info_dwarf3',
  'vgModuleLocal_read_debuginfo_dwarf3',
]
  valgrind_link_args += '-Wl,--wrap=' + name
endforeach

valgrind_tool = [
  executable(
    'sd3-amd64-linux',
    files('addresses.c', 'debug_data.c', 'heap.c', 'instrument.c', 'main.c', 'requests.c', 'stream.c', 'stretches.c', 'system_calls.c', 'threads.c'),
    c_args: [valgrind_args, '-fno-pie'],
    link_args: valgrind_link_args,
    dependencies: valgrind_libraries,
    include_directories: [public_include, private_include],
    override_options: freestanding + ['b_pie=false'],
    install: true,
    install_dir: support_dir,
  ),
  shared_module(
    'vgpreload_sd3-amd64-linux',
    files('preload_heap.c', 'preload_strings.c', 'preload_wide.c'),
    name_prefix: '',
    c_args: [valgrind_args, cc.get_supported_arguments('-fno-tree-loop-distribute-patterns', '-fno-ipa-icf')],
    link_args: ['-nostdlib', '-Wl,-z,now'],
    override_options: freestanding,
    install: true,
    install_dir: support_dir,
  ),
  configure_file(
    input: valgrind.get_variable('prefix') / 'libexec/valgrind/vgpreload_core-amd64-linux.so',
    output: '@PLAINNAME@',
    copy: true,
    install_dir: support_dir,
  ),
]
install_data('COPYING', install_dir: support_dir, rename: 'COPYING.sd3-amd64-linux')
