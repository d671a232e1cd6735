/* The check of existing OpenMP code, and the options that fail a CI job. */
#include "profiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(openmp);

static bool has_finding(json_object *pragma, const char *part)
{
    json_object *finding;
    FOR_EACH(finding, member(pragma, "findings"))
    {
        if (strstr(text_of(finding, "reason"), part) || strstr(text_of(finding, "clause"), part))
            return true;
    }
    return !*part;
}

/* `expected` is an outcome, then perhaps a blank and part of a finding. */
static void expect_pragma(json_object *pragma, const char *expected)
{
    const char *outcome = text_of(pragma, "outcome");
    size_t length = strlen(outcome);
    cr_expect(strncmp(expected, outcome, length) == 0 &&
                  has_finding(pragma, expected + length + (expected[length] == ' ')),
              "expected %s: %s", expected, json_object_to_json_string(pragma));
}

/* The pragmas are in the order of the comments. */
static void expect_commented_outcomes(const char *source)
{
    json_object *pragmas = member(read_profile(), "pragmas");
    cr_assert(pragmas != NULL);
    char *comments = strdup(succeed("sed -n 's|^ *// expect ||p' %s", source));
    size_t count = 0;
    for (char *rest, *line = strtok_r(comments, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        if (count++ < json_object_array_length(pragmas))
            expect_pragma(json_object_array_get_idx(pragmas, count - 1), line);
    cr_expect_eq(count, json_object_array_length(pragmas));
    free(comments);
}

static void check_subject(const char *compiler, const char *source)
{
    succeed("clang++-19 %s -fopenmp -w %s -o real && OMP_NUM_THREADS=1 ./real >real.txt",
            strcmp(compiler, "sd3-cc") == 0 ? "-x c" : "", source);
    for (int level = 0; level <= 2; level += 2) {
        succeed("%s -O%d -fopenmp -w %s -o serial && ./serial | diff real.txt -", compiler, level,
                source);
        succeed(PROFILE "./serial everything");
        expect_commented_outcomes(source);
    }
}

Test(openmp, judges_pragmas_in_c_and_keeps_the_output)
{
    check_subject("sd3-cc", SUBJECTS "openmp/pragmas.c");
}

Test(openmp, judges_pragmas_in_cxx_and_keeps_the_output)
{
    check_subject("sd3-c++", SUBJECTS "openmp/classes.cpp");
}

Test(openmp, carries_facts_through_both_forms_of_trace)
{
    succeed("sd3-cc -fopenmp -w " SUBJECTS "openmp/pragmas.c -o serial && "
            "sd3-run --record run.zst --format json -o live.json ./serial everything && "
            "sd3-replay --format json run.zst | diff live.json - && "
            "sd3-replay --dump run.zst | sd3-replay --format json - | diff live.json -");
    const char *report = succeed("sd3-replay --min-share 0.0001 run.zst");
    expect_part(report, ": use reduction(+:sum)");
    expect_part(report, "it has a pragma already, which is confirmed\n");
}

Test(openmp, refuses_a_fact_that_makes_no_sense)
{
    expect_failure("echo openmp id=0 kind=private | sd3-replay -", 1, "needs a name");
    expect_failure("echo openmp id=0 name=x kind=reduction value=99 | sd3-replay -", 1, "operator");
}

static void build_gated_program(void)
{
    write_file("gated.c", "int a[16];\n"
                          "int main(int argc, char **argv) {\n"
                          "#pragma omp parallel for\n"
                          "    for (int i = 0; i < 8; i++)\n"
                          "        a[i + (argc > 1)] = a[i] + 1;\n"
                          "    return argc > 2 ? 9 : 0;\n"
                          "}\n");
    succeed("sd3-cc -fopenmp \"$PWD\"/gated.c -o gated");
}

Test(openmp, fails_a_job_for_a_refuted_pragma)
{
    build_gated_program();
    succeed("sd3-run -o report --fail-on-refuted ./gated");
    succeed("sd3-run -o report --record racy.zst ./gated racy");
    expect_failure("sd3-run --fail-on-refuted ./gated racy", 3, "1 of 1 OpenMP pragmas is refuted");
    expect_failure("sd3-replay --fail-on-refuted racy.zst", 3, "is refuted");
    expect_failure("sd3-run --fail-on-refuted ./gated racy fails", 9, "is refuted");
}

Test(openmp, fails_a_job_for_a_loop_that_is_not_parallel)
{
    build_gated_program();
    succeed("sd3-run -o report --record run.zst --require-parallel ./gated.c:4 ./gated");
    expect_failure("sd3-run --require-parallel gated.c:4 ./gated racy", 3, "but is serial");
    expect_failure("sd3-replay --require-parallel gated.c:4 --require-parallel gated.c:5 run.zst",
                   3, "gated.c:5: no loop there ran");
    expect_failure("sd3-replay --require-parallel ated.c:4 run.zst", 3, "no loop there ran");
    expect_failure("sd3-replay --require-parallel gated.c run.zst", 2, "takes FILE:LINE");
    expect_failure("sd3-run --require-parallel gated.c:4x ./gated", 125, "takes FILE:LINE");
}
