installed_support = run_command(
  relative_path,
  get_option('prefix') / get_option('bindir'),
  get_option('prefix') / support_dir,
  check: true,
)
command_library = static_library(
  'sd3-command',
  files(
    'analysis.c',
    'combinations.c',
    'commands.c',
    'complain.c',
    'focus.c',
    'gate.c',
    'help.c',
    'hottest.c',
    'interruption.c',
    'launcher.c',
    'loop_place.c',
    'memory_limit.c',
    'option_values.c',
    'options.c',
    'output.c',
    'progress.c',
    'recording.c',
    'rendering.c',
    'saved_profile.c',
    'support.c',
  ),
  c_args: [strict_warnings, '-DSD3_INSTALLED_SUPPORT="@0@"'.format(installed_support.stdout().strip())],
  include_directories: [public_include, private_include],
)
# All that a command needs. The libraries are static, so that it runs wherever it is installed, and
# sealed, so that it can call nothing but their API.
command_dep = declare_dependency(
  link_with: [command_library, base_library],
  include_directories: private_include,
  dependencies: archives['sd3-report'],
)

subdir('mpi')
sd3_replay = executable(
  'sd3-replay',
  ['replay.c', 'passes.c', 'ranks.c', 'shards.c', 'sieve.c', 'trace_input.c'],
  link_depends: mpi_module,
  c_args: strict_warnings,
  dependencies: command_dep,
  install: true,
)

sd3_report = executable(
  'sd3-report',
  'report.c',
  c_args: strict_warnings,
  dependencies: command_dep,
  install: true,
)

if have_tracer or have_binary_tracer
  run_sources = ['run.c', 'addresses.c', 'executable.c', 'launch.c', 'missing_events.c', 'program.c', 'rerun.c', reader_sources]
  sd3_run = executable(
    'sd3-run',
    run_sources + (have_binary_tracer ? ['sieve.c', binary_sources] : []),
    c_args: [strict_warnings, have_binary_tracer ? '-DSD3_HAS_BINARY_TRACER' : []],
    dependencies: [command_dep, have_binary_tracer ? binary_dependencies : []],
    link_depends: have_binary_tracer ? valgrind_tool : [],
    install: true,
  )
endif

if have_tracer
  sd3_ir = executable(
    'sd3-ir',
    files('ir/body.c', 'ir/dot.c', 'ir/json.c', 'ir/listing.c', 'ir/main.c', 'ir/run.c', 'ir/sightings.c', 'ir/slice.c', 'ir/text.c'),
    c_args: strict_warnings,
    link_with: writing_library,
    dependencies: [command_dep, archives['sd3-ir']],
    install: true,
  )

  # Flang need not be installed until sd3-fc is used.
  flang = run_command(llvm_config, '--bindir', check: true).stdout().strip() / 'flang-new'
  wrappers = []
  foreach wrapper : [
    ['sd3-cc', 'COMMAND_CC', clang.full_path()],
    ['sd3-c++', 'COMMAND_CXX', clang.full_path()],
    ['sd3-fc', 'COMMAND_FC', flang],
  ]
    wrappers += executable(
      wrapper[0],
      ['cc.c', 'compiler_line.c'],
      c_args: [
        strict_warnings,
        '-DSD3_COMMAND=' + wrapper[1],
        '-DSD3_COMPILER="@0@"'.format(wrapper[2]),
      ],
      # A sealed library comes whole, so every compilation would load hwloc, zstd and json-c.
      link_with: command_library,
      include_directories: private_include,
      dependencies: sd3_report_static_dep,
      link_depends: [
        plugin,
        openmp_plugin,
        syntax_plugin,
        runtime.get_shared_lib(),
        runtime.get_static_lib(),
      ],
      install: true,
    )
  endforeach
  sd3_cc = wrappers[0]
endif

manual = executable(
  'manual',
  'manual.c',
  c_args: [strict_warnings, '-DSD3_VERSION="@0@"'.format(meson.project_version())],
  link_with: command_library,
  include_directories: private_include,
)
documented = ['sd3-replay', 'sd3-report']
documented += have_tracer or have_binary_tracer ? ['sd3-run'] : []
documented += have_tracer ? ['sd3-ir', 'sd3-cc', 'sd3-c++', 'sd3-fc'] : []
manual_pages = []
foreach name : documented
  manual_pages += custom_target(
    output: name + '.1',
    command: [manual, name],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach
