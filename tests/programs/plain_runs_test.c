/* Whole runs of plain programs: other people's, their calls to libraries, and the options. */
#include "profiles.h"

#include <string.h>

#define BINARY "sd3-run --tracer binary --format json "
#define PLAIN SUBJECTS "plain/"

SCRATCH_SUITE(plain_runs);

static json_object *read_complete_profile(void)
{
    json_object *profile = read_profile();
    cr_expect(json_object_get_boolean(member(profile, "complete")));
    cr_expect_gt(json_object_array_length(member(profile, "loops")), 0);
    cr_expect_gt(json_object_array_length(member(profile, "dependences")), 0);
    return profile;
}

static void expect_unchanged_output(const char *command)
{
    succeed("seq 3000 | %s >native.txt && seq 3000 | " BINARY "-o profile.json %s | "
            "cmp - native.txt",
            command, command);
    read_complete_profile();
}

Test(plain_runs, leaves_the_output_unchanged)
{
    expect_unchanged_output("gzip");
    expect_unchanged_output("sort -r");
    succeed("gfortran -O2 -g " PLAIN "memory.f90 -o fortran");
    expect_unchanged_output("./fortran");
}

static json_object *expect_verdicts_by_name(void)
{
    json_object *profile = read_complete_profile(), *loop;
    FOR_EACH(loop, member(profile, "loops"))
    {
        const char *name = text_of(loop, "function");
        cr_expect_str_eq(text_of(loop, "verdict"),
                         strncmp(name, "serial", 6) == 0 ? "serial" : "parallel", "in %s", name);
    }
    return profile;
}

Test(plain_runs, sees_through_the_c_library)
{
    succeed("gcc -g -fno-builtin " PLAIN "library.c -o library -lm && " BINARY
            "-o profile.json --record run.zst ./library");
    json_object *profile = expect_verdicts_by_name();
    cr_expect(
        has_hazard(profile, loop_in(profile, "serial_buffered_output"), "ordered-io", "printf"));
    cr_expect(has_hazard(profile, loop_in(profile, "serial_random"), "hidden-state", "rand"));
    const char *report = succeed("sd3-replay run.zst");
    expect_part(report, "input or output, whose order matters: printf");
    cr_expect_null(strstr(report, "RAW on printf"));

    succeed(BINARY "-o profile.json ./library reads-errno");
    profile = read_profile();
    expect_verdict(profile, "sets_errno", "unknown");
    expect_verdict(profile, "searches", "parallel");
}

Test(plain_runs, sees_through_the_cpp_library)
{
    for (int level = 0; level < 2; level++) {
        succeed("g++ -O%d -g " PLAIN "library.cpp -o library && " BINARY
                "-o profile.json ./library",
                level);
        json_object *profile = expect_verdicts_by_name();
        cr_expect(has_hazard(profile, loop_in(profile, "serial_output"), "ordered-io", NULL));
    }
}

Test(plain_runs, gives_one_profile_live_and_replayed)
{
    static const char *const options[] = {"--jobs 3", "--engine pairwise", "--nests --states",
                                          "--loop library.c:50", "--hottest 2"};
    succeed("gcc -g -fno-builtin " PLAIN "library.c -o library -lm && " BINARY
            "-o profile.json --record run.zst ./library && "
            "sd3-replay --format json run.zst | cmp - profile.json");
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        succeed(BINARY "%s -o profile.json ./library 2>notes.txt && "
                       "sd3-replay --format json %s run.zst | cmp - profile.json",
                options[i], options[i]);
}

Test(plain_runs, names_a_loop_by_its_line_or_its_offset)
{
    succeed("gcc -g -fno-builtin " PLAIN "library.c -o library -lm && " BINARY
            "-o profile.json --loop library.c:50 ./library");
    cr_expect_eq(json_object_array_length(member(read_profile(), "loops")), 1);
    expect_verdict(read_profile(), "searches", "parallel");

    succeed("strip -g library && " BINARY "-o profile.json --record run.zst ./library");
    const char *name = text_of(loop_in(read_profile(), "searches"), "name");
    succeed("sd3-replay --require-parallel %s run.zst && " BINARY
            "-o profile.json --loop %s ./library",
            name, name);
    cr_expect_eq(json_object_array_length(member(read_profile(), "loops")), 1);
    expect_verdict(read_profile(), "searches", "parallel");
    expect_part(succeed("sd3-replay run.zst"), "build with -g");
    expect_failure("sd3-replay --loop library+0x1 run.zst", 2, "nearest are:\n  library+0x");
}

/* As a task, the first call would read `row` too late. */
Test(plain_runs, gives_independent_calls_no_pragma)
{
    write_file("calls.c", "int a[2][99];\n"
                          "void fill(int row) { for (int i = 0; i < 99; i++) a[row][i] = i; }\n"
                          "int main(void) { int row = 0; fill(row); row++; fill(row); }\n");
    const char *report = succeed("gcc -g calls.c && sd3-run --tracer binary --nests -o - ./a.out");
    expect_part(report, "2 independent calls");
    cr_expect_null(strstr(report, "omp task"));
}
