foreach name : ['embed', 'unit_test']
  test(
    'example ' + name,
    find_program('prints.sh'),
    args: [files(name + '.expected'), examples[name]],
    suite: 'examples',
  )
endforeach
