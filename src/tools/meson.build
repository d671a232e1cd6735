command_library = static_library(
  'sd3-command',
  files('analysis.c', 'complain.c', 'options.c', 'output.c'),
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
  'replay.c',
  c_args: strict_warnings,
  dependencies: command_dep,
  install: true,
)
