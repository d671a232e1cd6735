api_test = executable(
  'api_test',
  files('advice_test.c', 'fixture.c', 'legality_test.c', 'misuse_test.c', 'paper_test.c', 'profile_test.c', 'reordering_test.c', 'workers_test.c'),
  dependencies: [support_dep, sd3_dep, criterion],
)
foreach suite : ['advice', 'legality', 'reordering', 'misuse', 'paper', 'profile', 'workers']
  test(suite, api_test, args: ['--filter', suite + '/*'], suite: 'behaviour', timeout: 120)
endforeach

if json_c.found()
  foreach name, program : {'saved profiles': 'saved_test', 'faults': 'faults_test'}
    test(
      name,
      executable(
        program,
        files(program + '.c', 'shell.c'),
        c_args: directory_args,
        dependencies: [support_dep, criterion],
      ),
      depends: [sd3_replay, sd3_report],
      suite: 'behaviour',
      timeout: 120,
    )
  endforeach
  test(
    'replay',
    executable(
      'replay_test',
      files('calls_test.c', 'replay_test.c', 'report_test.c', 'shell.c', 'source_files_test.c', 'terminal_test.c', 'text_test.c'),
      c_args: directory_args,
      dependencies: [support_dep, criterion, json_c],
    ),
    depends: [sd3_replay, sd3_report, manual_pages],
    suite: 'behaviour',
    timeout: 120,
  )

  test(
    'exports',
    executable(
      'exports_test',
      files('dot_test.c', 'patch_test.c', 'sarif_test.c', 'shell.c'),
      c_args: directory_args,
      dependencies: [support_dep, criterion],
    ),
    depends: sd3_replay,
    suite: 'behaviour',
    timeout: 120,
  )

  test(
    'shards',
    executable(
      'shards_test',
      files('shards_test.c', 'shell.c'),
      c_args: [
        directory_args,
        mpiexec_args,
      ],
      dependencies: [support_dep, criterion],
    ),
    depends: [sd3_replay, sd3_report],
    suite: 'behaviour',
    timeout: 300,
  )
endif

# A sanitizer needs terabytes of address space.
if json_c.found() and get_option('b_sanitize') == 'none'
  test(
    'limits',
    executable(
      'limits_test',
      files('limits_test.c', 'shell.c'),
      c_args: directory_args,
      dependencies: [support_dep, criterion],
    ),
    depends: [sd3_replay, sd3_report],
    suite: 'behaviour',
    timeout: 300,
  )
endif

if json_c.found() and have_tracer
  test(
    'ir_command',
    executable(
      'ir_command_test',
      files('ir_command_test.c', 'shell.c'),
      c_args: [
        '-DCLANG="@0@"'.format(clang.full_path()),
        directory_args,
      ],
      dependencies: [support_dep, criterion],
    ),
    depends: [sd3_ir, sd3_cc, sd3_run, sd3_replay],
    suite: 'programs',
    timeout: 300,
  )
endif
