# program.c and fractal.c are built by sd3-cc: see `./bootstrap run`.
examples = {}
foreach name : ['embed', 'tracer', 'unit_test']
  examples += {name: executable(name, name + '.c', dependencies: sd3_dep)}
endforeach
