/* dot_test.c - what the dependence graph shows, once Graphviz has drawn it. */
#include "shell.h"

#include "support/harness.h"

#include <string.h>

TestSuite(dot, .init = enter_scratch_directory, .fini = leave_scratch_directory);

/* The lines of text in the picture. */
static const char *drawn(const char *options)
{
    REQUIRE(setenv("OPTIONS", options, 1) == 0);
    return expect_success(
        "sd3-replay --format json t >j && sd3-report --format dot $OPTIONS j >d && "
        "dot -Tjson d >g && jq -r '.. | .text? // empty' g");
}

static void expect_no_part(const char *text, const char *part)
{
    cr_expect(!strstr(text, part), "\n%s\nin\n%s", part, text);
}

static void write_nest(void)
{
    write_file("a.c", "for (;;)\n  for (;;)\n    a[i] = a[i - 2];\nfor (;;) b = 1;\nx = b;\n");
    write_file("t",
               "loop outer file=a.c line=1 function=f\nloop inner file=a.c line=2 function=f\n"
               "loop other file=a.c line=4 function=g\n"
               "site w file=a.c line=3 column=10 variable=a function=f\n"
               "site r file=a.c line=3 column=12 variable=a function=f\n"
               "site b file=a.c line=4 variable=b function=g\n"
               "site x file=a.c line=5 variable=b function=g\n"
               "begin outer\niter\nstrided inner 1002\nread r 0 8 step=8\nwrite w 16 8 step=8\n"
               "end\nend\nstrided other 3\nwrite b 90000 8\nend\nread x 90000 8\n");
}

Test(dot, accesses_and_edges_are_labelled_in_nested_loops)
{
    write_nest();
    const char *text = drawn("");
    expect_part(text, "write a\na.c:3:10 in f\na[i] = a[i - 2];\n");
    expect_part(text, " RAW \u00D71,000\n carried, distance 2\n");
    expect_part(text, "renamable, 0.1%: a.c:4 in g\n");
    expect_no_part(text, "ABRIDGED");
    cr_expect_str_eq(expect_success("jq -r '.edges[] | \"\\(.style) \\(.penwidth)\"' g | sort"),
                     "dotted 2.5\nsolid 2.5\nsolid null\n");
    cr_expect_str_eq(expect_success("jq -r '.objects | .[.[] | select(.name == \"cluster_0\") | "
                                    ".subgraphs[]] | \"\\(.name) \\(.nodes | length)\"' g"),
                     "cluster_1 2\n");
}

Test(dot, a_loop_has_its_inner_loops_and_a_function_what_is_outside_loops)
{
    write_nest();
    const char *text = drawn("--loop a.c:1");
    expect_part(text, "carried, distance 2");
    expect_no_part(text, "write b");
    text = drawn("--function g");
    expect_part(text, "x = b;");
    expect_no_part(text, "write a");
}

Test(dot, an_access_with_no_dependence_in_its_loop_is_placed_by_its_indentation)
{
    write_file("a.c", "for (;;)\n{\n\n  *p = 1;\n}\nx = *p;\n");
    write_file("t",
               "loop l form=for file=a.c line=1\nsite w file=a.c line=4\nsite r file=a.c line=6\n"
               "strided l 2\nwrite w 0 8 step=8\nend\nread r 0 8\n");
    drawn("");
    cr_expect_str_eq(expect_success("jq -r '.objects | .[.[0].nodes[]].name' g"), "s0\n");
}

Test(dot, what_blocks_a_loop_without_an_access_is_drawn)
{
    write_file("t", "site call variable=puts\nvariable l name=seed role=recurrence\n"
                    "variable l name=sum role=reduction op=+\n"
                    "begin l\niter\nhazard call ordered-io\niter\nend\n");
    const char *text = drawn("");
    expect_part(text, "RAW: seed carries a value");
    expect_part(text, "whose order matters: puts");
    expect_part(text, "reduction sum");
    expect_part(text, "removed by a clause");
}

Test(dot, a_large_graph_is_abridged_and_says_so)
{
    expect_success("for l in $(seq 60); do echo \"loop l$l file=a.c line=$l\nstrided l$l 2\"; "
                   "for s in $(seq 12); do echo write s$l.$s $((l * 100 + s)) 1; done; "
                   "echo end; done >t");
    const char *text = drawn("");
    expect_part(text, "ABRIDGED: 40 of the loops and 520 of the dependences are not drawn. --loop");
    expect_part(text, "not drawn: 2 of its dependences");
    expect_no_part(drawn("--loop a.c:60"), "not drawn");
    cr_expect_str_eq(expect_success("jq '.edges | length' g"), "12\n");
}

Test(dot, names_and_source_stay_text)
{
#define ODD "e\"<b>\\x22];&lt;\\x5cN\\x0a\\x1b\\xff\\xef\\xbf\\xbf\""
#define SHOWN "<b>\"];&lt;\\N\\x0a\\x1b\\xff\\xef\\xbf\\xbf"
    write_file("a.c", "\"]; \\l &amp; \x01\xFE\n");
    write_file("t", "loop l line=1 file=" ODD "\nsite w file=a.c line=1 variable=" ODD "\n"
                    "strided l 2\nwrite w 0 8\nend\n");
    const char *text = drawn("");
    expect_part(text, SHOWN ":1\n(the file is missing)\n");
    expect_part(text, "write " SHOWN "\na.c:1\n\"]; \\l &amp; \\x01\\xfe\n");
}

Test(dot, a_changed_file_is_not_quoted)
{
    write_nest();
    write_file("a.c", "something else\n");
    const char *text = drawn("");
    expect_part(text, "(the file has changed");
    expect_no_part(text, "something else");
}

Test(dot, an_empty_profile_says_so)
{
    write_file("t", "read r 0 8\n");
    expect_part(drawn(""), "There is no loop or dependence to draw.");
}
