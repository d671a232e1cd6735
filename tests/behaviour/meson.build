api_test = executable(
  'api_test',
  files('fixture.c', 'misuse_test.c', 'paper_test.c', 'profile_test.c', 'workers_test.c'),
  dependencies: [sd3_dep, criterion],
)
foreach suite : ['misuse', 'paper', 'profile', 'workers']
  test(suite, api_test, args: ['--filter', suite + '/*'], suite: 'behaviour', timeout: 120)
endforeach
