/* sd3-run, and the ways in which a program can end or escape it. */
#include "profiles.h"

#include <signal.h>

static void build_endings(void)
{
    enter_scratch_directory();
    succeed("sd3-cc -O2 " SUBJECTS "endings.c -o endings");
}

TestSuite(run, .init = build_endings, .fini = leave_scratch_directory);

static void expect_fills(int64_t fills, bool complete)
{
    json_object *loop = take_fills(fills, complete);
    cr_expect_str_eq(text_of(loop, "verdict"), complete ? "parallel" : "unknown");
}

Test(run, reports_to_stderr_and_leaves_the_rest_to_the_program)
{
    struct result result = shell("printf x | sd3-run ./endings echo 7");
    cr_expect_eq(result.status, 7);
    cr_expect_str_eq(result.out, "xdone\n");
    expect_part(result.err, "#pragma omp parallel for");
}

Test(run, keeps_errno_while_the_ring_fills)
{
    succeed(PROFILE "./endings errno");
    expect_fills(2001, true);
}

Test(run, passes_on_descriptors_and_signal_settings_unchanged)
{
    write_file("state.sh", "ls /proc/$$/fd; env --list-signal-handling true 2>&1; ./endings\n");
    succeed("trap '' HUP; sh state.sh >plain.txt; " PROFILE
            "sh state.sh >traced.txt; diff plain.txt traced.txt");
}

Test(run, reports_on_a_program_that_is_cut_short)
{
    static const struct {
        const char *command;
        int status;
    } endings[] = {
        {"ulimit -c 0; " PROFILE "./endings crash; exit $?", 128 + SIGSEGV},
        {PROFILE "./endings killed; exit $?", 128 + SIGKILL},
        {PROFILE "./endings terminated; exit $?", 128 + SIGTERM},
        {PROFILE "./endings _exit", 3},
        {PROFILE "sh -c './endings killed; exit 0'", 0},
    };
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        expect_failure(endings[i].command, endings[i].status, "the profile is incomplete");
        cr_expect_eq(number_of(loop_in(read_profile(), "end_in_loop"), "iterations"), 11);
        expect_fills(1, false);
    }
}

Test(run, is_complete_after_an_immediate_exit_outside_loops)
{
    succeed(PROFILE "./endings _exit-outside");
    expect_fills(1, true);
}

Test(run, says_that_handlers_were_not_traced)
{
    struct result result = shell(PROFILE "./endings handler");
    cr_expect_eq(result.status, 0);
    cr_expect_str_eq(result.err, "sd3-run: the profile is incomplete: a signal handler ran, and "
                                 "handlers are not traced\n");
    expect_fills(1, false);
}

Test(run, follows_shells_and_exec)
{
    succeed(PROFILE "sh -c './endings; ./endings; ./endings'");
    expect_fills(3, true);
    succeed(PROFILE "./endings exec");
    expect_fills(2, true);
}

Test(run, says_that_a_program_had_no_room_for_the_ring)
{
    expect_failure(PROFILE "sh -c './endings; ulimit -v 100000; ./endings'", 0, "ulimit -v");
    expect_fills(1, false);
}

Test(run, lets_the_program_finish_if_the_analyzer_dies)
{
    cr_expect_str_eq(shell("sd3-run ./endings orphan | cat").out, "done\n");
}

Test(run, survives_a_program_that_overwrites_the_ring)
{
    expect_failure(PROFILE "./endings scribble", 0, "stopped making sense");
    expect_fills(1, false);
}

Test(run, fails_as_env_does)
{
    expect_failure("sd3-run ./absent", 127, "cannot run './absent'");
    expect_failure("touch plain; sd3-run ./plain", 126, "cannot run './plain'");
    expect_failure("sd3-run sh -c true", 125, "with sd3-cc");
    expect_failure("sd3-run -o absent/report ./endings", 125, "absent/report");
    expect_failure("sd3-run", 125, "sd3-run");
}

Test(run, never_writes_over_the_program)
{
    succeed("mkdir bin && cp endings bin/tool");
    expect_failure("sd3-run -o bin/tool ./bin/tool", 125, "it is also the input");
    expect_failure("PATH=$PATH:bin sd3-run -o bin/tool tool", 125, "it is also the input");
    expect_failure("cd bin; PATH=$PATH: sd3-run --record tool tool", 125, "it is also the input");
    succeed("cmp endings bin/tool");
}

Test(run, has_no_effect_on_a_program_that_it_did_not_start)
{
    succeed("./endings thread && ./endings fork && ./endings handler && ./endings errno");
    succeed("echo text >file; SD3_RING=file ./endings errno && SD3_RING=absent ./endings errno");
}
