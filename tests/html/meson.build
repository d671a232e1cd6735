executable('page_time', files('browser.c', 'page_time.c'), dependencies: [support_dep, json_c])

page_test = executable(
  'page_test',
  files('../behaviour/shell.c', 'browser.c', 'page_test.c'),
  c_args: directory_args,
  dependencies: [support_dep, criterion, json_c],
)
page_tools = [sd3_replay, sd3_report]
test('text', page_test, args: ['--filter', 'text/*'], depends: page_tools, suite: 'html', timeout: 120)
# The sanitizers have nothing to find in the browser.
if get_option('b_sanitize') == 'none' and find_program('chromium', required: get_option('tests')).found()
  test('browser', page_test, args: ['--filter', 'browser/*'], depends: page_tools, suite: 'html', timeout: 300)
endif
