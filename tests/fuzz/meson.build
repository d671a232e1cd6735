# Without libFuzzer they are only compiled, so that they cannot go stale.
has_fuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz_dependencies = [support_dep, sd3_report_static_dep]
exercises = static_library('sd3-exercises', files('exercise_profile.c', 'exercise_trace.c'), dependencies: fuzz_dependencies)
fuzzers = []
foreach name : ['binary_trace', 'engines', 'profile', 'text_trace']
  fuzzers += build_target(
    name,
    name + '.c',
    target_type: has_fuzzer ? 'executable' : 'static_library',
    link_args: has_fuzzer ? '-fsanitize=fuzzer' : [],
    link_with: exercises,
    dependencies: [name == 'engines' ? churn_dep : [], fuzz_dependencies],
  )
endforeach
alias_target('fuzzers', fuzzers)
