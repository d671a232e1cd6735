/* calls_test.c - what the reports say of callers, witnesses and tasks. */
#include "shell.h"

#include "support/harness.h"

#include <string.h>

TestSuite(calls, .init = enter_scratch_directory, .fini = leave_scratch_directory);

/* Invocations of one loop. */
#define APART "strided l 10\nread r 0 8 step=8\nwrite w 1000 8 step=8\nend\n"
#define IN_PLACE "strided l 10\nread r 0 8 step=8\nwrite w 8 8 step=8\nend\n"
#define SHIFTING "strided l 10\nread r 8 8 step=8\nwrite w 0 8 step=8\nend\n"
#define ONCE "strided l 1\nread r 0 8 step=8\nend\n"
#define FROM(call, events) "call " call "\n" events "return " call "\n"

/* A call that is heavy enough to be a task. */
#define FILL(call, address) FROM(call, "bare 100\nwrite w " address " 8 step=8\nend\n")

static const char *report_of(const char *trace)
{
    write_file("t", trace);
    return expect_success("sd3-replay --nests t");
}

static void expect_json(const char *options, const char *trace, const char *query,
                        const char *expected)
{
    char command[400];
    write_file("t", trace);
    (void)snprintf(command, sizeof command, "sd3-replay --nests --format json %s t", options);
    /* An incomplete trace has a profile too, but the command fails. */
    write_file("profile.json", shell(command).out);
    (void)snprintf(command, sizeof command, "jq -jc '%s' profile.json", query);
    const char *found = expect_success(command);
    cr_expect_str_eq(found, expected, "%s gives %s for:\n%s", query, found, trace);
}

static void expect_contexts(const char *options, const char *trace, const char *verdicts)
{
    expect_json(options, trace, "[.loops[0].contexts[].verdict] | join(\" \")", verdicts);
}

static void expect_pairs(const char *options, const char *trace, const char *verdicts)
{
    expect_json(options, trace, "[.call_pairs[].verdict] | join(\" \")", verdicts);
}

Test(calls, each_context_has_its_own_verdict)
{
    expect_contexts("",
                    FROM("a", APART) FROM("b", IN_PLACE) FROM("c", SHIFTING) FROM("d", ONCE)
                        FROM("e", "begin l\niter\niter\nhazard p ordered-io\nend\n")
                            FROM("f", "begin l\niter\nread r 0 8\niter\nfree 0 8\nend\n"),
                    "parallel serial renamable unknown serial serial");
}

Test(calls, a_context_is_not_parallel_on_too_little_evidence)
{
    expect_contexts("", FROM("a", APART) FROM("b", IN_PLACE) "cut-short\n", "unknown serial");
    expect_contexts("", FROM("a", APART) "gap\n" FROM("b", IN_PLACE), "parallel serial");
    expect_contexts("", FROM("a", "begin l\niter\ngap\niter\nend\n") FROM("b", IN_PLACE),
                    "unknown serial");
    expect_contexts("", FROM("a", APART) "unwatched l\n", "unknown");
}

Test(calls, variables_in_registers_count_in_every_context)
{
    expect_contexts("", FROM("a", APART) FROM("b", ONCE) "variable l name=x role=recurrence\n",
                    "serial unknown");
    expect_part(report_of(FROM("a", APART) "variable l name=x role=recurrence\n"),
                "witness: the loop's text, as a register has no address\n"
                "          it ran 10 iterations, called from a\n");
    expect_part(report_of("loop l form=for\nvariable l name=s role=reduction op=+\n" FROM(
                    "a", APART) FROM("b", IN_PLACE)),
                "      = parallel when called from a (10 iterations)\n"
                "      = only a copy of the function for those callers may run in parallel\n"
                "          #pragma omp parallel for reduction(+:s)\n"
                "      = serial when called from b (10 iterations)\n");
}

#define SCRATCH                                                                     \
    "loop l form=for\nsite t variable=t flags=variable\nsite set object=t loop=l\n" \
    "variable l name=t role=observed object=t\nalloc t 5000 8\n"
#define SETS "strided l 10\nwrite set 5000 8\nend\n"

Test(calls, a_variable_in_memory_has_a_clause_only_if_it_suits_every_context)
{
    expect_json("", SCRATCH FROM("a", SETS) FROM("b", IN_PLACE), ".loops[0].contexts[0].pragma",
                "#pragma omp parallel for private(t)");
    expect_contexts("",
                    SCRATCH FROM("a", SETS)
                        FROM("b", "strided l 9\nwrite set 5000 8\nread alias 5000 8\nend\n"),
                    "renamable renamable");
}

Test(calls, an_assumption_touches_only_the_contexts_that_need_it)
{
    expect_json("--without x",
                "loop l form=for\nsite w variable=x\n" FROM("a", APART) FROM("b", IN_PLACE),
                "[.loops[0].contexts[] | [.verdict, .conditional, .no_pragma]]",
                "[[\"parallel\",false,null],[\"parallel\",true,\"assumption\"]]");
}

Test(calls, callers_are_told_apart_by_the_shortest_suffix)
{
    const char *text = report_of(FROM("x", FROM("a", APART) FROM("m", FROM("b", APART))) FROM(
        "y", FROM("a", APART) FROM("n", FROM("b", IN_PLACE))) IN_PLACE);
    expect_part(text, "parallel when called from a (20 iterations)\n"
                      "      = parallel when called from m > b (10 iterations)\n");
    expect_part(text, "serial outside every call (10 iterations)\n"
                      "      = serial when called from n > b (10 iterations)\n");
}

/* The serial invocation also ends in `a > b`, but recursion files it under `b`. */
Test(calls, no_suffix_is_called_parallel_that_a_recursion_could_also_have)
{
    const char *text =
        report_of(FROM("a", FROM("b", APART)) FROM("b", FROM("a", FROM("b", IN_PLACE))));
    expect_part(text, "parallel when called from a > b as the whole path (10");
    expect_part(text, "serial when called from b (recursive) as the whole path (10");
}

Test(calls, copies_of_one_call_are_one_caller)
{
    const char *text = report_of(
        "site a name=\"\" file=h.h line=3\nsite b name=\"\" file=h.h line=3\n" FROM("a", APART)
            FROM("b", IN_PLACE));
    expect_part(text, "serial when called from h.h:3 as the whole path (20");
    cr_expect(!strstr(text, "parallel when"));
}

Test(calls, thousands_of_contexts_and_long_paths_take_a_few_lines)
{
    const char *text = expect_success(
        "awk 'BEGIN { for (i = 0; i < 3000; i++) print \"call c\" i \"\\nstrided l 3\\nread r 0 8 "
        "step=8\\nwrite w \" (i ? 800 : 80000) \" 8 step=8\\nend\\nreturn c\" i\n"
        "print \"call z\"; for (i = 0; i < 100; i++) print \"call d\" i\n"
        "print \"strided l 3\\nread r 0 8\\nwrite w 0 8\\nend\" }' | sd3-replay --nests -");
    expect_part(text, "... and 2,997 more such callers\n");
    expect_part(text, "called from z > d0 > (95 calls) > d96 > d97 > d98 > d99\n");
    cr_expect_lt(strlen(text), 4000);
}

Test(calls, a_context_past_the_limit_has_the_worst_of_what_it_stands_for)
{
    const char *text = expect_success(
        "awk 'BEGIN { print \"call e\\nstrided l 3\\nend\\nreturn e\"\n"
        "for (i = 0; i < 256; i++) print \"call d\" i\n"
        "print \"strided l 3\\nend\\ncall e\\nstrided l 3\\nread r 0 8\\nwrite w 0 8\\nend\" }' | "
        "sd3-replay --nests -");
    expect_part(text, "parallel when called from e as the whole path");
    expect_part(text, "d255 (or deeper) as the whole path (6 iterations)");
}

Test(calls, a_recursion_from_many_sites_leaves_room_for_later_contexts)
{
    const char *found = expect_success(
        "awk 'function visit(depth, i) { for (i = 0; depth && i < 12; i++) {\n"
        "print \"call s\" i; visit(depth - 1); print \"return s\" i } }\n"
        "BEGIN { print \"call r\\ncall r\"; visit(4); print \"return r\\nreturn r\\ncall z\" }' | "
        "sd3-replay --nests --format json - | jq -j '.contexts | length, \" \", .[0].cut'");
    cr_expect_str_eq(found, "1003 false");
}

Test(calls, a_dependence_is_shown_at_the_calls_and_with_its_witness)
{
    static const char trace[] =
        "site put name=\"\" file=a.c line=2\nsite get name=\"\" file=a.c line=1\n"
        "variable l name=i role=counter\ncall top\nnest l\nindex 9 -1\niter 5\n"
        "call get\nread r 0x148 8 steps=-8\nreturn get\n"
        "call put\ncall f\ncall f\nwrite w 0x140 8 steps=-8\nreturn f\nreturn f\nreturn put\nend\n";
    write_file("a.c", "x = get(i + 1);\nput(i, x);\n");
    expect_part(report_of(trace),
                "    1 | x = get(i + 1);\n"
                "      | ~~~~~~~~~~~~~~~ call that leads to the later read\n"
                "    2 | put(i, x);\n"
                "      | ~~~~~~~~~~ call that leads to the earlier write\n"
                "      = 4 times, distance 1\n"
                "      = witness: address 0x140\n"
                "          write at i = 9, called from top > a.c:2 > f (recursive)\n"
                "          read  at i = 8, called from top > a.c:1\n");
    expect_json("", trace,
                ". as $p | .dependences[0] | [$p.calls[.passages[0][]].line, .witness.address, "
                ".witness.source.index, $p.calls[$p.contexts[.witness.source.context].call].name]",
                "[2,1,320,9,\"f\"]");
}

Test(calls, a_pair_is_independent_only_if_nothing_stands_against_it)
{
    expect_pairs("", FILL("a", "0") FILL("b", "800"), "independent");
    expect_pairs("", FILL("a", "0") FILL("b", "792"), "conflicting");
    expect_pairs("", FILL("a", "0") "read r 8 1\n" FILL("b", "800"), "conflicting");
    expect_pairs("", FILL("a", "0") FILL("b", "800") "cut-short\n", "unknown");
    expect_pairs("", FILL("a", "0") FILL("b", "800") "gap\n", "independent-where-watched");
    expect_pairs("", FILL("a", "0") "gap\n" FILL("b", "800"), "unknown");
    expect_pairs("", FROM("a", "gap\n") FILL("b", "800"), "unknown");
    expect_pairs("", FILL("a", "0") FROM("b", "access-gap\n"), "unknown");
    expect_pairs("", FROM("f", FILL("a", "0") FILL("b", "800")) "call f\ncall a\n", "unknown");
    expect_pairs("", FILL("a", "0") FILL("b", "800") "begin l\ncall a\nend\n", "unknown");
    expect_pairs("--pure u", "site u variable=u\n" FILL("a", "0") FROM("b", "hazard u untraced\n"),
                 "unknown");
    expect_pairs("", "site a needed-by=2\n" FILL("a", "0") FILL("b", "800") FILL("c", "1600"),
                 "independent result-needed independent");
    expect_pairs(
        "",
        "site a needed-by=2\n" FILL("a", "0") "begin l\n" FROM("c", "") "end\n" FILL("b", "800"),
        "result-needed");
}

Test(calls, a_focus_judges_the_pairs_that_it_watched_whole)
{
    static const char trace[] =
        "loop l file=a.c line=1\n" FILL("x", "0") "begin l\niter\n" FILL("a", "0")
            FILL("b", "800") "end\n";
    expect_pairs("--loop a.c:1", trace, "independent-where-watched");
    expect_part(expect_success("sd3-replay --nests --loop a.c:1 t"),
                "#pragma omp taskwait\n"
                "      = note: only where they were watched");
    expect_pairs("--loop a.c:1",
                 "loop l file=a.c line=1\nsite a needed-by=2\n" FROM("a", ONCE) FROM("empty", "")
                     FROM("b", ONCE),
                 "unknown");
}

Test(calls, independent_calls_form_a_group_and_trivial_ones_are_left_out)
{
    const char *text = report_of("site c needed-by=9\n" FILL("b", "0") FROM("tiny", "")
                                     FILL("c", "800") FILL("a", "1600") FILL("late", "1600"));
    expect_part(text, "b: tasks: 3 independent calls, run 1 time, with 75.0% of the accesses\n"
                      "  +++ | #pragma omp task default(shared)\n"
                      "      = call at b\n"
                      "  +++ | #pragma omp task default(shared)\n"
                      "      = call at c\n"
                      "      = call at a\n"
                      "  +++ | #pragma omp taskwait\n"
                      "      = note: a task must be a statement of its own");
    expect_part(text, "      = call at late\n"
                      "      = WAW: what the first call wrote is overwritten before the second");
    cr_expect(!strstr(text, "tiny") && !strstr(text, "sometimes not made"));
}

Test(calls, a_path_without_the_second_call_is_noted_and_fortran_has_its_own_form)
{
    const char *text = report_of("site a file=m.F90 line=1\n" FROM(
        "f", FILL("a", "0") FILL("b", "800")) FROM("f", FILL("a", "0")));
    expect_part(text, "!$omp task default(shared)\n"
                      "      = call at m.F90:1 (a)\n"
                      "      = source not shown: m.F90 is missing\n"
                      "  +++ | !$omp end task\n");
    expect_part(text, "a later call was sometimes not made");
}

Test(calls, a_hazard_outside_loops_is_among_the_calls_and_not_the_sites)
{
    static const char trace[] =
        FROM("a", "hazard p ordered-io\nread r 0 1\n") FROM("b", "hazard q ordered-io\n");
    expect_json("", trace,
                "[.sites[].name, .calls[.call_pairs[0].conflict | .source_call, .sink_call].name]",
                "[\"r\",\"p\",\"q\"]");
}
