/* sd3-run --shard: runs in different environments see the same events, with either tracer. */
#include "profiles.h"

SCRATCH_SUITE(shards);
SCRATCH_SUITE(plain_shards);

#define RUN "LD_LIBRARY_PATH= SCATTER_SIZE=20000 sd3-run --format json "

/* The last shard comes from the second's recording, and the others from runs of their own. */
static void expect_shards_to_merge(const char *options, const char *program, const char *alias)
{
    succeed("exec >/dev/null; ulimit -c 0; " RUN "%s -o whole.json %s x", options, program);
    succeed("exec >/dev/null; " RUN "%s --shard 0/4 -o 0.json %s x", options, program);
    succeed("exec >/dev/null; env $(seq -f 'SCHEDULER_%%g=node17' 40) " RUN
            "%s --shard 1/4 --jobs 1 --record run.zst -o 1.json %s x",
            options, program);
    succeed("exec >/dev/null; env -i PATH=\"$PATH\" NODES=$(printf %%050001d 1) " RUN
            "%s --shard 2/4 --engine pairwise -o 2.json %s x",
            options, alias);
    succeed("sd3-replay --format json --shard 3/4 -o 3.json run.zst");
    succeed("sd3-report --format json 0.json 1.json 2.json 3.json | cmp - whole.json");
}

static void expect_other_events_to_be_refused(const char *options)
{
    succeed("for i in 0 1; do " RUN "%s --shard $i/2 -o $i.json ./scatter pid; done", options);
    expect_failure("sd3-report 0.json 1.json", 1, "events");
}

/* Shards that are run live need a system that lets addresses stay put. */
static void need_fixed_addresses(void)
{
    if (shell("setarch -R true").status != 0)
        cr_skip_test("this system insists on random addresses");
}

Test(shards, agree_in_any_environment_unless_the_program_is_random)
{
    need_fixed_addresses();
    succeed("sd3-cc -O1 " SUBJECTS "scatter.c -o scatter && cp scatter scatter-by-a-longer-name");
    expect_shards_to_merge("", "./scatter", "\"$PWD/scatter-by-a-longer-name\"");
    expect_other_events_to_be_refused("");
}

Test(shards, agree_whatever_the_reader_makes_of_nests_and_repeats)
{
    need_fixed_addresses();
    succeed("sd3-cc -O2 " SUBJECTS "affine.c -o affine");
    expect_shards_to_merge("", "./affine", "./affine");
}

Test(shards, say_so_if_addresses_cannot_be_fixed)
{
    if (shell("grep -q 0 /proc/sys/kernel/randomize_va_space").status == 0)
        cr_skip_test("this system never has random addresses");
    succeed("sd3-cc " SUBJECTS "scatter.c -o scatter && gcc " SUBJECTS "sandbox.c -o sandbox");
    expect_failure("./sandbox sd3-run --shard 0/2 ./scatter", 125, "refuses to stop randomizing");
}

Test(plain_shards, agree_in_any_environment_unless_the_program_is_random)
{
    succeed("gcc -O1 -g " SUBJECTS "scatter.c -o scatter");
    expect_shards_to_merge("--tracer binary", "./scatter", "./scatter");
    expect_other_events_to_be_refused("--tracer binary");
}
