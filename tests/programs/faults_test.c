/* sd3-run when it is killed, has nowhere to write, or has its ring overwritten. */
#include "profiles.h"

#include "support/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCRIBBLER "-O2 -g -I\"$TESTS\"/../src -I\"$TESTS\"/../include " SUBJECTS "scribbler.c"

static void build_endings(void)
{
    enter_scratch_directory();
    succeed("sd3-cc -O2 " SUBJECTS "endings.c -o endings; printf kept >old");
}

TestSuite(run_faults, .init = build_endings, .fini = leave_scratch_directory, .timeout = 500);
SCRATCH_SUITE(scribbling);
SCRATCH_SUITE(plain_scribbling);

static void expect_nothing_new(void)
{
    cr_expect_str_eq(succeed("cat old; ls -A"), "keptendings\nold\n");
}

Test(run_faults, threads_and_children_go_on_if_the_analyzer_is_killed_with_their_streams_full)
{
    cr_expect_str_eq(shell("for how in thread fork; do sd3-run -o old --record new "
                           "./endings $how 0 stalled | cat; done")
                         .out,
                     "done\ndone\n");
    expect_nothing_new();
}

Test(run_faults, the_program_finishes_if_outputs_cannot_be_written)
{
    struct result result = shell("sd3-run --record /dev/full -o report ./endings errno");
    cr_expect_eq(result.status, 125);
    expect_part(result.err, "cannot write /dev/full: No space left");
    expect_failure("grep -q parallel report && rm report && sd3-run -o /dev/full ./endings", 125,
                   "No space left");
    result = shell("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe; sd3-run ./endings thread 2>&4");
    cr_expect_eq(result.status, 125);
    cr_expect_str_eq(result.out, "done\n");
    expect_failure("sd3-run -o old sh -c 'prlimit --pid $PPID --fsize=100; ./endings'", 125,
                   "cannot write old: File too large");
    expect_failure("ulimit -f 100; sd3-run -o old ./endings", 125, "ulimit -f is too low");
    expect_nothing_new();
}

/* It is stopped meanwhile, so that the signal finds the program gone and its events unread. */
Test(run_faults, a_signal_after_the_program_has_ended_stops_the_analysis)
{
    expect_failure(PROFILE "sh -c './endings; kill -STOP $PPID; (until grep -q zombie "
                           "/proc/$$/status; do sleep 0.05; done; kill $PPID; kill -CONT $PPID) &'"
                           "; exit $?",
                   128 + SIGTERM, "the profile is incomplete");
    cr_expect(!json_object_get_boolean(member(read_profile(), "complete")));
}

Test(run_faults, ctrl_c_gives_a_report_and_leaves_the_terminal_clean)
{
    write_file("job.sh",
               "stty rows 24 cols 80; exec " PROFILE "sh -c 'while ./endings; do :; done'");
    struct result result =
        shell("(until grep -qs events shown; do sleep 0.1; done; printf '\\003') | "
              "TERM=xterm env --default-signal script -qefc 'exec sh job.sh' shown");
    cr_expect_eq(result.status, 128 + SIGINT);
    const char *last_line = result.out;
    for (const char *line; (line = strstr(last_line + 1, " events, "));)
        last_line = line;
    expect_part(last_line, "\033[r"); /* The whole screen scrolls again. */
    expect_verdict(read_profile(), "fill", "unknown");
}

Test(run_faults, what_the_program_is_given_is_not_overwritten)
{
    expect_failure("sd3-run -o endings env ./endings", 125, "it is also the input");
    expect_failure("sd3-run --record old ./endings old", 125, "it is also the input");
    expect_failure("sd3-run -o old ./endings <old", 125, "it is also the input");
    expect_failure("sd3-run --hottest 1 --from-survey old -o old ./endings", 125, "also the input");
    expect_nothing_new();
}

/* Damage to an address or a name cannot be told from the truth, but some must be noticed. A program
   that has spoiled its own cursor crashes, and sd3-run then ends likewise, after its report. */
static void scribble(const char *command, unsigned usual_count)
{
    unsigned first = (unsigned)number_from_environment("SD3_TEST_SEED", 0), noticed = 0;
    unsigned count = (unsigned)case_count(usual_count);
    setenv("COMMAND", command, 1);
    for (unsigned seed = first; seed < first + count; seed++) {
        char line[256];
        snprintf(line, sizeof line,
                 "ulimit -c 0; rm -f profile.json; SEED=%u; eval timeout -s KILL 100 sd3-run "
                 "--memory-limit 300M --format json -o profile.json $COMMAND",
                 seed);
        struct result result = shell(line);
        bool is_noticed = strstr(result.err, "incomplete") || strstr(result.err, "stopped");
        noticed += is_noticed;
        if (strstr(result.err, "Valgrind") && result.status == 125)
            continue;
        cr_assert(result.status == 0 || is_noticed, "seed %u: %d: %s", seed, result.status,
                  result.err);
        cr_assert(access("profile.json", F_OK) == 0, "seed %u: %d: %s", seed, result.status,
                  result.err);
        json_object *profile = read_profile(), *loop;
        cr_expect(json_object_get_boolean(member(profile, "complete")) != is_noticed, "seed %u",
                  seed);
        FOR_EACH(loop, member(profile, "loops"))
        cr_expect(!is_noticed || strcmp(text_of(loop, "verdict"), "parallel") != 0, "seed %u",
                  seed);
    }
    cr_expect(noticed > 0 || count < usual_count);
}

Test(scribbling, on_counters_and_records_does_no_harm)
{
    succeed("sd3-cc " SCRIBBLER " -o traced");
    scribble("./traced $SEED", 25);
}

Test(scribbling, on_descriptions_does_no_harm)
{
    succeed("sd3-cc " SCRIBBLER " -o traced && gcc " SCRIBBLER " -o plain");
    scribble("--tracer compiled ./plain $SEED ./traced", 12);
}

Test(plain_scribbling, does_no_harm)
{
    succeed("gcc " SCRIBBLER " -o plain");
    scribble("--tracer binary ./plain $SEED", 5);
}
