/* faults_test.c - sd3-replay and sd3-report under signals, and with nowhere to write. */
#include "shell.h"

#include <signal.h>

/* "stop SIGNAL COMMAND..." feeds it more than a pipe holds, and signals it as it waits for more. */
#define STOP                                                                                    \
    "stop() { signal=$1; shift; mkfifo pipe; env --default-signal \"$@\" <pipe & exec 3>pipe; " \
    "rm pipe; cat t >&3; kill -$signal $!; wait $!; }; "
#define EACH_FORMAT "for format in text json html dot sarif; do "

/* The trace is whole at the end of every eighth line, and too large for 2 MB. */
static void set_up(void)
{
    enter_scratch_directory();
    write_file("old", "kept");
    expect_success(
        "awk 'BEGIN { for (i = 0; i < 20000; i++) printf \"begin l\\niter\\nwrite w %d 8"
        "\\niter\\nwrite w %d 8\\niter\\niter\\nend\\n\", i * 4168, i * 4168 + 512 }' >t");
}

TestSuite(faults, .init = set_up, .fini = leave_scratch_directory, .timeout = 100);

static void expect_nothing_new(void)
{
    cr_expect_str_eq(expect_success("cat old; ls -A"), "keptold\nt\n");
}

Test(faults, an_interrupted_replay_reports_what_it_has_as_incomplete)
{
    expect_failure(STOP "stop INT sd3-replay --format json -o p --record r.zst -", 128 + SIGINT,
                   "the replay was cut short: Interrupt");
    cr_expect_str_eq(expect_success("jq -r '.complete, .loops[].verdict' p"), "false\nunknown\n");
    expect_failure("sd3-replay r.zst", 1, "the recorded run was cut short");
    expect_failure(STOP "stop TERM sd3-replay --dump - >dump", 128 + SIGTERM, "Terminated");
    expect_failure("tail -n 1 dump >&2", 0, "cut-short");
}

Test(faults, no_signal_replaces_a_file_or_leaves_one)
{
    expect_failure(STOP "stop INT sd3-replay -o old -", 128 + SIGINT, "old is left as it was");
    expect_failure(STOP "stop TERM sd3-replay --record old -", 128 + SIGTERM, "old is left");
    expect_failure(STOP "stop KILL sd3-replay -o old --record new -", 128 + SIGKILL, "");
    expect_failure(STOP "echo '{\"format\": 1,' >head; tr -c ' ' ' ' <t >>head; mv head t; "
                        "stop INT sd3-report -o old -",
                   128 + SIGINT, "");
    expect_nothing_new();
}

Test(faults, a_signal_stops_a_long_call)
{
    expect_failure(
        "printf 'begin l\\nrepeat 1000000000000\\niter\\nwrite w 0 8\\nend-repeat\\nend\\n' >u; "
        "mkfifo report; env --default-signal sd3-replay --engine pairwise -o report u & "
        "exec 3<report; sleep 0.3; kill -INT $!; wait $!",
        128 + SIGINT, "");
}

Test(faults, a_signal_stops_the_passes_and_leaves_no_spool)
{
    expect_failure(STOP "TMPDIR=. stop INT sd3-replay --jobs 1 --memory-limit 4M --format json - "
                        ">../p",
                   128 + SIGINT, "the replay was cut short");
    cr_expect_str_eq(expect_success("jq -r '.complete, .shards' ../p"), "false\nnull\n");
    expect_nothing_new();
}

/* Nothing reads the dump, so the first signal cannot be acted on. */
Test(faults, a_second_signal_ends_it_at_once)
{
    expect_failure("mkfifo dump; env --default-signal sd3-replay --dump -o dump --record old t & "
                   "exec 3<dump; rm dump; read -r line <&3; sleep 0.1; "
                   "while kill -INT $! 2>/dev/null; do sleep 0.1; done; wait $!",
                   128 + SIGINT, "");
    expect_nothing_new();
}

Test(faults, a_full_disk_leaves_the_old_file_in_every_format)
{
    expect_success("head -n 800 t >u; sd3-replay --format json -o p u");
    expect_success(EACH_FORMAT "for command in 'sd3-replay u' 'sd3-report p'; do "
                               "(ulimit -f 0; $command --format $format -o old 2>&1; echo $?) | "
                               "xargs | grep -q 'cannot write old: File too large.* 1$' && "
                               "! $command --format $format -o /dev/full 2>error && "
                               "grep -q 'No space left' error || exit; done; done; rm p u error");
    expect_failure("(ulimit -f 0; sd3-replay --record old t 2>&1; echo status $?) | cat >&2", 0,
                   "status 1");
    expect_nothing_new();
}

Test(faults, a_full_disk_for_the_spool_leaves_the_profile_incomplete)
{
    const char *said =
        expect_success("cat t | (ulimit -f 8; TMPDIR=. sd3-replay --jobs 1 "
                       "--memory-limit 4M --format json - 2>&1; echo status $?) | cat");
    expect_part(said, "cannot be kept in $TMPDIR for further passes: File too large");
    expect_part(said, "\"complete\": false");
    expect_part(said, "status 1");
    expect_nothing_new();
}

Test(faults, a_closed_pipe_is_an_error_in_every_format)
{
    expect_success("sd3-replay --format json -o p t; mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; " //
                   EACH_FORMAT "for command in 'sd3-replay t' 'sd3-report p'; do "
                   "$command --format $format >&4 2>error; [ $? = 1 ] && "
                   "grep -q 'Broken pipe' error || exit; done; done; "
                   "! sd3-replay --record - -o report t >&4 2>error && grep -q parallel report");
}

Test(faults, messages_do_not_stray_into_a_file_if_standard_error_is_closed)
{
    expect_success("echo nonsense >>t; sd3-replay --format json -o p - <t 2>&-; jq . p");
    expect_failure("sd3-replay t >&-", 1, "cannot write standard output");
}

Test(faults, no_kind_of_input_is_overwritten)
{
    write_file("a.c", "source");
    write_file("u", "loop l file=a.c line=1\nbegin l\niter\niter\nend\n");
    expect_success("sd3-replay --format json -o p u; cp p copy; ln p hard; ln -s p soft");
    expect_failure("sd3-replay --hottest 1 --from-survey p -o hard u", 1, "it is also the input");
    expect_failure("sd3-replay --hottest 1 --from-survey soft --record p u", 1, "also the input");
    expect_failure("sd3-report -o soft copy hard", 1, "it is also the input");
    expect_failure("sd3-report --diff -o p copy - <p", 1, "it is also the input");
    expect_failure("sd3-report --format patch -o a.c p", 1, "it is a source file");
    cr_expect_str_eq(expect_success("cmp p copy && cat a.c"), "source");
}
