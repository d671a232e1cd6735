/* sd3-run at its memory limit. */
#include "profiles.h"

#define LIMITED "sd3-run -j1 --memory-limit 8M --format json -o profile.json "

SCRATCH_SUITE(memory);
SCRATCH_SUITE(memory_plain);

static void expect_program_to_finish(void)
{
    expect_failure(LIMITED "./hungry >traced.txt 2>errors.txt", 3, "");
    succeed("./hungry >plain.txt; cmp plain.txt traced.txt");
    cr_expect_str_eq(succeed("grep -c incomplete errors.txt"), "1\n");
    expect_part(succeed("cat errors.txt"), "--memory-limit of 8 MiB: use --record");
    cr_expect_not(json_object_get_boolean(member(read_profile(), "complete")));
}

static void expect_whole_recording(const char *arguments)
{
    succeed("sd3-run --format json -o whole.json ./hungry %s >out 2>&1; " LIMITED
            "--record run.zst ./hungry %s >out 2>errors.txt; test $? = 3",
            arguments, arguments);
    expect_part(succeed("cat errors.txt"), "the recording goes on");
    succeed("sd3-replay --format json -o replayed.json run.zst && for p in whole replayed; do "
            "jq '.complete, .dependences' $p.json >$p.txt; done && cmp whole.txt replayed.txt");
}

Test(memory, the_program_finishes_and_the_profile_is_incomplete)
{
    succeed("sd3-cc -O2 " SUBJECTS "hungry.c -o hungry");
    expect_program_to_finish();
    expect_verdict(read_profile(), "fill", "unknown");
    expect_verdict(read_profile(), "scatter", "serial");
}

Test(memory, the_recording_goes_on)
{
    succeed("sd3-cc -O2 " SUBJECTS "hungry.c -o hungry");
    expect_whole_recording("");
    expect_whole_recording("short-steps");
}

Test(memory_plain, the_binary_tracer_does_the_same)
{
    succeed("gcc -O1 -g " SUBJECTS "hungry.c -o hungry");
    expect_program_to_finish();
    expect_whole_recording("short-steps");
}
