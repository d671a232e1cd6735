test_include = [public_include, private_include, include_directories('..')]

support_library = static_library(
  'sd3-test-support',
  files('divided.c', 'feed.c', 'lender.c', 'model_nest.c', 'oracle.c', 'pack.c', 'probe.c', 'profile_text.c', 'scenario.c', 'states_oracle.c', '../../src/resources/account.c', '../../src/base/array.c'),
  include_directories: test_include,
)
# Goes before sd3_dep or sd3_static_dep.
support_dep = declare_dependency(link_with: support_library, include_directories: test_include)
# Goes with sd3_static_dep.
churn_dep = declare_dependency(sources: files('churn.c'), link_args: '-Wl,--wrap=sd3i_shard_run')
regions_oracle_dep = declare_dependency(
  sources: files('history.c', 'regions_oracle_dependences.c', 'regions_oracle_loops.c', 'regions_oracle_pairs.c'),
)

wrapped_calls = []
foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc', 'strdup', 'strndup', 'vasprintf', 'open_memstream', 'mmap64', 'ZSTD_createCCtx', 'ZSTD_createDCtx', 'pthread_create']
  wrapped_calls += '-Wl,--wrap=' + name
endforeach
# Goes with the static libraries.
faults_dep = declare_dependency(sources: files('faults.c'), link_args: wrapped_calls)
