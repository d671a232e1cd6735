/* report_test.c - what the reports say. */
#include "shell.h"

#include "support/harness.h"

#include <string.h>

TestSuite(report, .init = enter_scratch_directory, .fini = leave_scratch_directory);

static const char *report_of(const char *trace)
{
    write_file("t", trace);
    return expect_success("sd3-replay t");
}

Test(report, a_blocked_loop_shows_variable_lines_count_and_distance)
{
    write_file("a.c", "for (;;) {\r\n\ta[i] = 1;\r\n  x = a[i - 1];\r\n");
    cr_expect_str_eq(
        report_of("loop l name=\"\" file=a.c line=1 column=1 function=main\n"
                  "site w name=\"\" file=a.c line=2 column=2 variable=a\n"
                  "site r name=\"\" file=a.c line=3 column=7 variable=a\n"
                  "site r2 name=\"\" file=a.c line=3 column=9 variable=a\n"
                  "work 100\nstrided l 2000 work=300\nwrite w 16 8 step=8\nread r 8 8 step=8\n"
                  "read r2 0 8 step=8\nwrite tmp 0x100000 8\nend\n"),
        "1 loop: 1 serial. 8,000 accesses from 4 sites.\n"
        "\n"
        " share  verdict    loop           speed-up, or what blocks it\n"
        " 75.0%  serial     a.c:1 in main  RAW on a (2.91x)\n"
        "\n"
        "Shares of the work include inner loops. Speed-ups are estimates for 8 cores.\n"
        "In brackets: the speed-up if that loop were made parallel.\n"
        "\n"
        "a.c:1:1: serial: loop in main with 75.0% of the work\n"
        "    1 | for (;;) {\n"
        "      | ^~~ 2,000 iterations\n"
        "      = note: its invocations are too short for threads to pay\n"
        "a.c:3:7: note: RAW on a: an iteration reads what an earlier one wrote\n"
        "    2 |         a[i] = 1;\n"
        "      |         ^ write\n"
        "    3 |   x = a[i - 1];\n"
        "      |       ^ read\n"
        "      = 3,997 times, distance 1 to 2\n"
        "a.c:1:1: note: WAW: an iteration overwrites what an earlier one wrote\n"
        "      = earlier write at tmp\n"
        "      = later write at tmp\n"
        "      = 1,999 times, distance 1\n"
        "\n"
        "Verdicts hold for the inputs that were run; others may show more dependences.\n"
        "Profiling with --nests adds vectors, legal loop orders, callers and tasks.\n"
        "Profiling with --states adds how each loop uses each variable's bytes.\n");
}

Test(report, one_line_with_both_accesses_is_quoted_once)
{
    write_file("a.c", "  a[i] = a[i - 1];\n");
    expect_part(report_of("site w name=\"\" file=a.c line=1 column=8\n"
                          "site r name=\"\" file=a.c line=1 column=10\n"
                          "strided l 2\nread r 0 8 step=8\nwrite w 8 8 step=8\nend\n"),
                "    1 |   a[i] = a[i - 1];\n"
                "      |        ^ ^ read\n"
                "      |        write\n");
}

Test(report, a_parallel_loop_shows_its_pragma_and_warns_of_rounding)
{
    const char *text = report_of("loop l file=a.c line=1 form=for\nstrided l 9\nend\n"
                                 "variable l name=sum role=reduction op=+ flags=floating\n"
                                 "variable l name=top role=reduction op=max flags=floating\n");
    expect_part(text, "#pragma omp parallel for reduction(+:sum) reduction(max:top)\n");
    expect_part(text, "sum is a floating-point reduction");
    cr_expect(!strstr(text, "top is a floating-point"));
    expect_part(
        expect_success("sd3-replay --format json t"),
        "\"clauses\": [\"reduction(+:sum)\", \"reduction(max:top)\"], \"pragma\": \"#pragma");
}

Test(report, every_other_reason_is_in_words)
{
    expect_part(report_of("begin l\niter\nend\n"), "it never ran two iterations");
    expect_part(report_of("site s variable=dgemm\nbegin l\niter\niter\nhazard s untraced\nend\n"),
                "it runs code that was not traced: dgemm\n");
    expect_part(report_of("begin l\nhazard s early-exit\nend\n"), "it stopped on a condition");
    expect_part(report_of("begin l\nwrite w 0 8\niter\nfree 0 8\nend\n"),
                "it frees memory that an earlier iteration used\n"
                "      = used at w\n");
    expect_part(report_of("loop l file=a.c\nvariable l name=x role=recurrence write-line=4 "
                          "read-line=3\nstrided l 2\nend\n"),
                "a.c:3: note: RAW: x carries a value from one iteration to a later one\n"
                "      = write at a.c:4\n"
                "      = read at a.c:3\n");

    const char *text = shell("printf 'strided l 2\\nend\\ncut-short' | sd3-replay -").out;
    cr_expect(strstr(text, "INCOMPLETE") == text);
    expect_part(text, "the run is incomplete");
}

Test(report, a_thread_local_variable_gets_no_remedy_for_sharing)
{
    const char *text =
        report_of("site own variable=own update=+\nsite all variable=owners update=+\n"
                  "begin l\nhazard own thread-local\niter\n"
                  "read own 0 8\nwrite own 0 8\niter\n"
                  "read own 0 8\nwrite own 0 8\nread all 8 8\nwrite all 8 8\niter\n"
                  "read all 8 8\nwrite all 8 8\nend\n");
    expect_part(text, "it uses a thread-local variable, which other threads would not see: own\n");
    expect_part(text, "make each update of owners atomic");
    cr_expect(!strstr(text, "update of own atomic"), "%s", text);
}

Test(report, the_loop_that_a_crash_left_open_keeps_its_rank)
{
    write_file("t", "strided small 2 work=10\nread r 0 1\nend\n"
                    "begin hot\nread r 0 1\nread r 0 1\niter\nread r 0 1\ncut-short\n");
    expect_part(shell("sd3-replay t").out, "\n"
                                           "hot: unknown: loop with 60.0% of the accesses\n");
}

Test(report, a_repeated_call_leaves_room_for_another)
{
    const char *text =
        report_of("site a variable=puts\nsite b variable=puts\nsite c variable=getc\n"
                  "begin l\nhazard a ordered-io\nhazard b ordered-io\n"
                  "hazard c ordered-io\nend\n");
    expect_part(text, "matters: puts\n"
                      "      = call at a\n");
    expect_part(text, "matters: getc\n"
                      "      = call at c\n");
    expect_part(text, "... and 1 more such place\n");
}

Test(report, control_characters_never_reach_the_terminal)
{
    write_file("a.c", "x\x1b[2J\xc2\x9b\xff caf\xc3\xa9\n");
    const char *text = report_of("loop l name=e\"a\\x0ab\" function=%s\x07\n"
                                 "site w file=a.c line=1\nstrided l 2\nwrite w 0 1\nend\n");
    expect_part(text, "\na\\x0ab: renamable: loop in %s\\x07 with");
    expect_part(text, "| x\\x1b[2J\\xc2\\x9b\\xff caf\xc3\xa9\n");
}

Test(report, a_pipe_named_as_source_is_not_opened)
{
    expect_success("mkfifo a.c");
    expect_part(report_of("site w file=a.c line=1\nstrided l 2\nwrite w 0 1\nend\n"),
                "write at a.c:1 (w)\n");
}

Test(report, many_loops_are_ranked_and_capped)
{
    FILE *trace = fopen("t", "w");
    REQUIRE(trace != NULL);
    for (int loop = 1; loop <= 300; loop++) {
        fprintf(trace, "strided l%d 2 work=%d\n", loop, loop);
        for (int site = 0; site < 10; site++)
            fprintf(trace, "write s%d %d 1\n", site, site);
        fputs("end\n", trace);
    }
    fclose(trace);
    const char *text = expect_success("sd3-replay t");
    expect_part(text, "what blocks it\n"
                      "  0.7%  renamable  l300  WAW");
    expect_part(text, "... and 6 more carried dependences\n");
    expect_part(text, "l261  WAW\n"
                      "... and 260 more: 260 renamable\n");
}

Test(report, a_remedy_is_said_once_and_what_a_clause_removes_is_not_said)
{
    const char *text = report_of(
        "loop l\nsite t variable=tmp flags=variable\nsite w variable=tmp[] object=t loop=l\n"
        "variable l name=tmp role=observed object=t\nsite u variable=hits[] update=+\n"
        "alloc t 0 8\nstrided l 3\nwrite w 0 8\nread u 64 8\nwrite u 64 8\nend\n");
    expect_part(text, "      = read at u\n"
                      "      = 2 times, distance 1\n"
                      "      = remedy: make each update of hits[] atomic (omp atomic)\n"
                      "\n");
    cr_expect(!strstr(text, "tmp"));
    expect_part(expect_success("sd3-replay --format json t"), "\"remedy\": \"clause\"");
}

Test(report, a_large_copy_is_flagged)
{
    expect_part(report_of("loop l form=for\nsite t flags=variable\nsite w object=t loop=l\n"
                          "variable l name=tmp role=observed object=t\nalloc t 0 2000000\n"
                          "strided l 3\nwrite w 0 8\nend\n"),
                "note: each thread's copy of tmp takes 2,000,000 bytes of stack");
    expect_part(expect_success("sd3-replay --format json t"), "\"cautions\": [\"stack\"]");
}

Test(report, assumptions_are_offered_marked_and_checked)
{
    expect_part(report_of("loop l form=for\nsite s variable=\"f(it's)\"\n"
                          "begin l\niter\niter\nhazard s untraced\nend\n"),
                "or pass --pure 'f(it'\\''s)' if it has no effects\n");
    expect_part(expect_success("sd3-replay --pure 'f(it'\\''s)' t"),
                "l: parallel (conditional): loop with 0.0% of the accesses\n"
                "  +++ | #pragma omp parallel for\n"
                "      = 2 iterations\n"
                "      = assuming that f(it's) is pure\n");
    const char *json = expect_success("sd3-replay --pure f --format json t");
    expect_part(json, "\"conditional\": true");
    expect_part(json, "\"remedy\": \"assumed\", \"assumption\": 0");
    expect_failure("sd3-replay --pure f --without seed t", 0, "--without seed matched nothing");
    expect_failure("sd3-replay --pure '' t", 2, "--pure needs a name");
    expect_failure("sd3-replay --dump --states t", 2, "no option of the analysis");
}

Test(report, threads_are_counted_and_can_be_picked)
{
    expect_part(report_of("strided l 2\nend\nthread 3\nstrided l 5\nend\n"),
                "5 in the longest, on 2 threads\n");
    expect_part(expect_success("sd3-replay --thread 3 t"), "= 5 iterations\n");
    expect_failure("sd3-replay --thread 1 t", 0, "thread 1 did nothing");
    expect_failure("sd3-replay --thread -1 t", 2, "--thread takes a number from 0 to 999999");
}

Test(report, byte_states_name_variables_blocks_and_the_rest)
{
    write_file("t", "site m name=\"\" variable=malloc file=a.c line=4\nsite r variable=p[]\n"
                    "site g variable=total flags=static\nalloc m 0 8000\nalloc g 0x10000 8\n"
                    "strided l 100\nread r 0 8 step=8\nread u 0x10000 8\nwrite u 0x10000 8\n"
                    "write w 0x20000 1 step=1\nend\n");
    expect_part(
        expect_success("sd3-replay --states t"),
        "           no access    read only  write first   read/write  (bytes)\n"
        "               7,200          800            0            0  p[] (malloc at a.c:4)\n"
        "                   -            0          100            0  other\n"
        "                   0            0            0            8  total\n");
    expect_part(expect_success("sd3-replay --states --format json t"),
                "\"states\": [{\"name\": \"p[]\", \"object\": 0, \"site\": 0, \"blocks\": 1, "
                "\"no_access\": 7200, \"read_only\": 800, \"write_first\": 0, \"read_write\": 0}");
    cr_expect(!strstr(expect_success("sd3-replay --format json t"), "\"states\""));
}

Test(report, the_opening_estimates_speed_ups_for_the_chosen_cores)
{
    expect_part(report_of("strided big 100 work=600000\nend\nstrided pair 2 work=200000\nend\n"
                          "strided stuck 9 work=200000\nwrite w 0 8\nend\n"),
                " 60.0%  parallel   big    2.11x\n"
                " 20.0%  parallel   pair   1.11x, only 2 at a time\n"
                " 20.0%  renamable  stuck  WAW (5.00x)\n"
                "\n"
                "Shares of the work include inner loops. Speed-ups are estimates for 8 cores.\n"
                "All parallel loops together: 2.67x, from 80.0% of the work.\n"
                "In brackets: the speed-up if that loop were made parallel too.\n");
    expect_part(expect_success("sd3-replay --cores 2 t"), "together: 1.67x, from 80.0%");
    expect_part(expect_success("sd3-replay --cores 2 --format json t"),
                "\"ranking\": {\"cores\": 2, \"by\": \"work\", \"share\": 0.800000, "
                "\"estimated_speedup\": 1.666667, ");
    expect_failure("sd3-replay --cores 0 t", 2, "--cores takes a number from 1 to");
}
