command_library = static_library(
  'sd3-command',
  files('analysis.c', 'complain.c', 'focus.c', 'gate.c', 'hottest.c', 'loop_place.c', 'options.c', 'output.c'),
  dependencies: json_c,
  c_args: strict_warnings,
  include_directories: [public_include, private_include],
)
# All that a command needs: options.h, analysis.h, complain.h and both libraries.
command_dep = declare_dependency(
  link_with: command_library,
  include_directories: private_include,
  dependencies: [sd3_report_static_dep, sd3_static_dep],
)

sd3_replay = executable(
  'sd3-replay',
  ['replay.c', 'sieve.c'],
  c_args: strict_warnings,
  dependencies: command_dep,
  install: true,
)

if have_tracer
  sd3_run = executable(
    'sd3-run',
    ['run.c', 'program.c', 'rerun.c', reader_sources],
    c_args: strict_warnings,
    dependencies: command_dep,
    install: true,
  )
  installed_support = run_command(
    'realpath',
    '--canonicalize-missing',
    '--relative-to', get_option('prefix') / get_option('bindir'),
    get_option('prefix') / support_dir,
    check: true,
  )
  # Flang need not be installed until sd3-fc is used.
  flang = run_command(llvm_config, '--bindir', check: true).stdout().strip() / 'flang-new'
  wrappers = []
  foreach wrapper : [
    ['sd3-cc', 'C', clang.full_path()],
    ['sd3-c++', 'CXX', clang.full_path()],
    ['sd3-fc', 'FORTRAN', flang],
  ]
    wrappers += executable(
      wrapper[0],
      ['cc.c', 'compiler_line.c'],
      c_args: [
        strict_warnings,
        '-DSD3_LANGUAGE=' + wrapper[1],
        '-DSD3_COMPILER="@0@"'.format(wrapper[2]),
        '-DSD3_INSTALLED_SUPPORT="@0@"'.format(installed_support.stdout().strip()),
      ],
      dependencies: command_dep,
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
