/* Profiles of real programs: merged across inputs and builds, and compared across an edit. */
#include "profiles.h"

SCRATCH_SUITE(merge);

#define RUN "sd3-run --format json "

Test(merge, two_builds_on_two_inputs_get_the_verdicts_and_clauses_that_suit_both)
{
    succeed("cp " SUBJECTS "inputs.c . && mkdir far && cp inputs.c far && "
            "sd3-cc -O0 inputs.c -o slow && sd3-cc -O2 \"$PWD\"/far/inputs.c -o fast");
    succeed(RUN "--nests -o a.json ./slow && " RUN "--nests -o b.json ./fast x");
    succeed("cp a.json profile.json");
    json_object *profile = read_profile();
    size_t loops = json_object_array_length(member(profile, "loops"));
    expect_verdict(profile, "scatter", "parallel");
    cr_assert_str_eq(text_of(loop_in(profile, "smooth"), "pragma"),
                     "#pragma omp parallel for private(pair)");

    succeed("sd3-report --format json -o profile.json a.json b.json");
    profile = read_profile();
    cr_assert_eq(json_object_array_length(member(profile, "loops")), loops);
    expect_verdict(profile, "scatter", "serial");
    cr_assert_str_eq(text_of(loop_in(profile, "smooth"), "pragma"),
                     "#pragma omp parallel for lastprivate(pair)");
    cr_assert_str_eq(text_of(loop_in(profile, "sum"), "pragma"),
                     "#pragma omp parallel for reduction(+:total)");
    expect_part(succeed("sd3-report a.json b.json"), "blocked by input b.json");
}

Test(merge, an_edited_program_is_refused_but_can_be_compared)
{
    succeed("cp " SUBJECTS "inputs.c . && sd3-cc -O1 inputs.c && " RUN "-o old.json ./a.out x");
    succeed("sed -i '1G; s|i / argc|i|' inputs.c && sd3-cc -O1 inputs.c && " RUN
            "-o new.json ./a.out x");
    expect_failure("sd3-report old.json new.json", 1, "different versions of inputs.c");
    const char *diff = succeed("sd3-report --diff old.json new.json");
    expect_part(diff, "1 loop changed");
    expect_part(diff, "inputs.c:15:5: parallel, was serial: loop in scatter");
    expect_part(diff, "gone: RAW on data");
}
