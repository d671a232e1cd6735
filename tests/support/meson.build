test_include = [public_include, private_include, include_directories('..')]

support_library = static_library(
  'sd3-test-support',
  files('feed.c', 'model_nest.c', 'oracle.c', 'pack.c', 'probe.c', 'profile_text.c', 'scenario.c', 'states_oracle.c', '../../src/base/account.c', '../../src/base/array.c'),
  include_directories: test_include,
)
# Goes before sd3_dep or sd3_static_dep.
support_dep = declare_dependency(link_with: support_library, include_directories: test_include)
# Goes with sd3_static_dep.
churn_dep = declare_dependency(sources: files('churn.c'), link_args: '-Wl,--wrap=sd3i_shard_run')
regions_oracle_dep = declare_dependency(
  sources: files('history.c', 'regions_oracle_dependences.c', 'regions_oracle_loops.c', 'regions_oracle_pairs.c'),
)
churning_heap_dep = declare_dependency(sources: files('churning_heap.c'))
