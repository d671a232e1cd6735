# Without libFuzzer they are only compiled, so that they cannot go stale.
has_fuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz_dependencies = [support_dep, sd3_report_static_dep]
exercises = static_library('sd3-exercises', files('exercise_profile.c', 'exercise_trace.c'), dependencies: fuzz_dependencies)
fuzzers = []
mutate_text_dep = declare_dependency(sources: 'mutate_text.c')
extras = {'binary_trace': [], 'engines': churn_dep, 'profile': mutate_text_dep, 'text_trace': mutate_text_dep}
foreach name, extra : extras
  fuzzers += build_target(
    name,
    name + '.c',
    target_type: has_fuzzer ? 'executable' : 'static_library',
    link_args: has_fuzzer ? '-fsanitize=fuzzer' : [],
    link_with: exercises,
    dependencies: [extra, fuzz_dependencies],
  )
endforeach
alias_target('fuzzers', fuzzers)
