foreach name : ['embed', 'unit_test']
  test(
    'example ' + name,
    find_program('prints.sh'),
    args: [files(name + '.expected'), examples[name]],
    suite: 'examples',
  )
endforeach

if json_c.found() and find_program('jq', required: get_option('tests')).found()
  test(
    'example tracer',
    find_program('tracer.sh'),
    args: [examples['tracer'], sd3_replay],
    suite: 'examples',
  )
  if have_tracer
    test('example program', find_program('program.sh'), args: [sd3_cc, sd3_run], suite: 'examples')
  endif
endif
