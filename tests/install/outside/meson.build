project('outside', 'c')
executable('shared', 'main.c', dependencies: dependency('sd3-report', fallback: 'libsd3'))
executable('static', 'main.c', dependencies: dependency('sd3-report', static: true))
