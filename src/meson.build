library_sources = files(
  'advice/advice.c',
  'advice/assumptions.c',
  'advice/calls.c',
  'advice/cautions.c',
  'advice/clauses.c',
  'advice/evidence.c',
  'advice/memory_variables.c',
  'advice/openmp.c',
  'advice/openmp_conflicts.c',
  'advice/openmp_copies.c',
  'advice/openmp_guards.c',
  'advice/openmp_trial.c',
  'advice/ranking.c',
  'advice/remedies.c',
  'advice/reorderings.c',
  'advice/verdict.c',
  'followers/expand.c',
  'followers/follower.c',
  'followers/methods.c',
  'followers/relay.c',
  'profile/build.c',
  'profile/code_graph.c',
  'profile/code_places.c',
  'profile/declarations.c',
  'profile/evidence.c',
  'profile/objects.c',
  'profile/ordinals.c',
  'profile/profile.c',
  'profile/sources.c',
  'profile/tally.c',
  'profile/tree.c',
  'profile/unexecuted.c',
  'resources/account.c',
  'resources/placement.c',
  'resources/threads.c',
  'resources/workers.c',
  'session/bare_loops.c',
  'session/binding.c',
  'session/dispatch.c',
  'session/fingerprint.c',
  'session/gaps.c',
  'session/lane.c',
  'session/nests.c',
  'session/packed.c',
  'session/repeats.c',
  'session/session.c',
  'session/steady.c',
  'session/steps.c',
  'session/submit.c',
  'session/watch.c',
  'vocabulary/outline.c',
  'vocabulary/validate.c',
  'vocabulary/words.c',
)
subdir('base')
library_sources += base_sources
subdir('locality')
subdir('merge')
subdir('regions')
subdir('advice/legality')
subdir('states')
subdir('trace')
subdir('engine')

zstd = dependency('libzstd')
library_dependencies = [zstd, dependency('hwloc'), dependency('threads')]

libsd3 = shared_library(
  'sd3',
  library_sources,
  objects: library_objects,
  # Every x86-64 processor accepts a prefetch for writing.
  c_args: [strict_warnings, cc.get_supported_arguments('-mprfchw'), '-DSD3_VERSION="@0@"'.format(meson.project_version())],
  include_directories: [public_include, private_include],
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  version: abi_version,
  install: true,
)
libsd3_internal = static_library('sd3-internal', objects: libsd3.extract_all_objects(recursive: true))
# base/ for all but libsd3.
base_library = static_library(
  'sd3-base',
  'base/plain_heap.c',
  objects: libsd3.extract_objects(base_sources),
  c_args: strict_warnings,
  include_directories: private_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

sd3_dep = declare_dependency(
  link_with: libsd3,
  include_directories: public_include,
)
# With its private names, for tests and for libsd3-ir's workers.
sd3_static_dep = declare_dependency(
  link_with: libsd3_internal,
  include_directories: public_include,
  dependencies: library_dependencies,
)

subdir('static/gpu')
subdir('static/solve')

json_c = dependency('json-c', required: get_option('tools'))
if json_c.found()
  subdir('writing')
  subdir('report')
  subdir('tracers')
  if have_tracer
    subdir('static')
  endif
endif
