/* commands_test.c - merges, refusals and diffs through sd3-report, on small text traces. */
#include "behaviour/shell.h"

#include <stdio.h>

#define OLD_DIGEST "source file=a.c md5=11111111111111111111111111111111\n"
#define NEW_DIGEST "source file=a.c md5=22222222222222222222222222222222\n"
#define PLACES                                                       \
    "loop l file=a.c line=3 function=f form=for\n"                   \
    "site r file=a.c line=4 column=9 function=f variable=a loop=l\n" \
    "site w file=a.c line=4 column=2 function=f variable=a loop=l\n"
#define APART "begin l\niter\nread r 0 8\nwrite w 0 8\niter\nread r 8 8\nwrite w 8 8\nend\n"
#define CHAINED "begin l\niter\nread r 0 8\nwrite w 8 8\niter\nread r 8 8\nwrite w 16 8\nend\n"
#define ONCE "begin l\niter\nread r 0 8\nwrite w 0 8\nend\n"
#define SUM                                                   \
    "loop l form=for\nsite sum variable=sum flags=variable\n" \
    "site u variable=sum object=sum loop=l update=+\n"        \
    "variable l name=sum role=observed flags=exclusive,live-after object=sum\n"
#define SUMMING "begin l\niter\nread u 0 8\nwrite u 0 8\niter\nread u 0 8\nwrite u 0 8\nend\n"
#define BORN "alloc sum 0 8\n"
#define VERDICTS "[.loops[].verdict]"
#define BASIC_FIELDS                                                                           \
    "{format, complete, sites: [.sites[] | {id, name}], dependences: [.dependences[] | "       \
    "del(.remedy)], loops: [.loops[] | {id, name, invocations, iterations, verdict, clauses, " \
    "pragma}]}"

TestSuite(merge, .init = enter_scratch_directory, .fini = leave_scratch_directory);
TestSuite(diff, .init = enter_scratch_directory, .fini = leave_scratch_directory);

/* Saves the trace's profile as NAME.json. */
static void profile_with(const char *options, const char *name, const char *trace)
{
    char command[256];
    write_file("trace", trace);
    snprintf(command, sizeof command, "sd3-replay %s --format json -o %s.json trace", options,
             name);
    shell(command);
}

static void profile(const char *name, const char *trace)
{
    profile_with("", name, trace);
}

static void expect_json(const char *arguments, const char *query, const char *expected)
{
    char command[1024];
    snprintf(command, sizeof command, "sd3-report --format json %s | jq -cj '%s'", arguments,
             query);
    cr_assert_str_eq(shell(command).out, expected, "%s gives %s", command, shell(command).out);
}

Test(merge, names_the_input_that_blocked_a_loop_and_measures_their_similarity)
{
    profile("a", PLACES APART);
    profile("b", PLACES APART CHAINED);
    expect_json("a.json b.json", "[.loops[0] | .verdict, .iterations, [.runs[].verdict]]",
                "[\"serial\",6,[\"parallel\",\"serial\"]]");
    expect_json("a.json b.json", ".inputs[.dependences[0].input].name", "b.json");
    expect_json("a.json b.json", "[.similarity, .loops[0].similarity]", "[0.5,0.5]");
    expect_json("a.json a.json", "[.similarity, .dependences[0].count]", "[1,4]");
    expect_part(expect_success("sd3-report a.json b.json"), "Similarity of the inputs: 0.50.");
}

Test(merge, a_short_run_is_outvoted_but_not_one_that_was_cut_short_or_unwatched)
{
    profile("a", PLACES APART);
    profile("short", PLACES ONCE);
    profile("cut", PLACES "begin l\niter\n");
    profile("gaps", PLACES "gap\nwrite w 0 8\n");
    expect_json("short.json a.json", VERDICTS, "[\"parallel\"]");
    expect_json("a.json cut.json", "[.complete, .loops[0].verdict]", "[false,\"unknown\"]");
    expect_json("a.json gaps.json", "[.loops[0] | .verdict, .coverage]",
                "[\"unknown\",\"sometimes\"]");
}

Test(merge, a_birth_in_one_run_does_not_stand_in_for_that_of_another)
{
    profile("born", SUM BORN SUMMING);
    profile("unborn", SUM SUMMING);
    expect_json("born.json born.json", ".loops[0].clauses", "[\"reduction(+:sum)\"]");
    expect_json("born.json unborn.json", "[.loops[0] | .verdict, .variables[0].clauses]",
                "[\"serial\",null]");
}

Test(merge, profiles_with_only_the_basic_fields_keep_the_clauses_that_all_have)
{
    profile("full", SUM BORN SUMMING);
    profile("other", "loop l form=for\n" APART);
    profile("register", "loop l form=for\nvariable l name=n role=reduction op=+\n" APART);
    expect_success("for p in full register; do jq '" BASIC_FIELDS "' $p.json >basic-$p.json; done");
    expect_json("basic-full.json basic-full.json full.json", ".loops[0].pragma",
                "#pragma omp parallel for reduction(+:sum)");
    expect_json("basic-full.json other.json", VERDICTS, "[\"serial\"]");
    expect_json("basic-register.json other.json", VERDICTS, "[\"unknown\"]");
    expect_part(expect_success("sd3-report basic-register.json other.json"), "merged profiles");
}

Test(merge, an_unknown_loop_whose_cause_was_not_saved_stays_unknown)
{
    profile("a", "loop l form=for\n" APART);
    profile("hidden", "loop l form=for\nbegin l\niter\nhazard r untraced\nend\n");
    expect_success("jq '" BASIC_FIELDS "' hidden.json >basic.json && "
                   "sd3-report --format json -o again.json basic.json && "
                   "sd3-report --format json again.json | cmp - again.json && "
                   "sd3-report --format json -o twice.json basic.json basic.json");
    expect_json("a.json basic.json", VERDICTS, "[\"unknown\"]");
    expect_json("again.json a.json", VERDICTS, "[\"unknown\"]");
    expect_json("a.json twice.json", VERDICTS, "[\"unknown\"]");
    const char *text = expect_success("sd3-report --loop l a.json basic.json");
    expect_part(text, "blocked by input basic.json");
    expect_part(text, "does not say why");
    expect_failure("sd3-report --format json a.json basic.json | "
                   "jq '.loops[0].verdict = \"parallel\"' | sd3-report -",
                   1, "one of the merged runs does not allow it");
}

Test(merge, says_when_only_the_inputs_together_block_a_loop)
{
    profile("sum", SUM BORN SUMMING);
    expect_success("sed 's/update=+/update=*/' trace | sd3-replay --format json - >product.json");
    expect_json("sum.json product.json", "[.loops[0] | .verdict, .runs[].verdict]",
                "[\"serial\",\"parallel\",\"parallel\"]");
    expect_success("for format in text html sarif; do sd3-report --format $format --loop l "
                   "sum.json product.json >report && "
                   "grep -q 'no clauses suit them all' report || exit 1; done");
}

Test(merge, a_profile_of_an_earlier_release_merges_with_itself_as_it_was)
{
    expect_success("cp \"$TESTS\"/profiles/0.1.0.json old.json");
    expect_success("advice='[.loops[] | .verdict, .pragma], [.pragmas[]?.outcome]'; "
                   "sd3-report --format json old.json old.json | jq \"$advice\" >merged && "
                   "jq \"$advice\" old.json | cmp - merged");
}

#define TWINS "loop x name=m file=a.c line=3\nloop l name=m file=a.c line=3\n"
#define RUN_X "begin x\niter\niter\nend\n"

Test(merge, loops_at_one_place_are_told_apart_or_else_not_trusted)
{
    profile("both", TWINS RUN_X APART);
    profile("second", TWINS CHAINED);
    profile("alone", "loop l name=m file=a.c line=3\n" CHAINED);
    expect_json("both.json second.json", VERDICTS, "[\"parallel\",\"serial\"]");
    expect_json("both.json alone.json", VERDICTS, "[\"serial\",\"unknown\"]");
}

Test(merge, a_build_in_another_directory_is_matched_unless_its_source_differs)
{
    profile("a", OLD_DIGEST PLACES APART);
    profile("b", OLD_DIGEST PLACES CHAINED);
    profile("edited", NEW_DIGEST PLACES APART);
    expect_success("sed -i 's|a[.]c|../elsewhere/a.c|g' b.json && "
                   "sed 's|a[.]c|/copy/a.c|g' edited.json >copy.json");
    expect_json("a.json b.json", "[.loops[] | .file, .verdict]", "[\"a.c\",\"serial\"]");
    expect_failure("sd3-report a.json edited.json", 1, "different versions of a.c");
    expect_failure("sd3-report a.json copy.json", 1, "different versions of a.c");
}

Test(merge, a_text_that_is_not_known_does_not_hide_that_others_differ)
{
    profile("a", OLD_DIGEST PLACES APART);
    profile("edited", NEW_DIGEST PLACES APART);
    profile("zeros", "source file=a.c md5=00000000000000000000000000000000\n" PLACES APART);
    expect_json("a.json zeros.json a.json", ".sources[0].md5 | tonumber", "0");
    const char *cause = "a.json and edited.json were built from different versions of a.c";
    expect_failure("sd3-report zeros.json a.json edited.json", 1, cause);
    expect_failure("sd3-report a.json zeros.json edited.json", 1, cause);
}

Test(merge, names_in_messages_stay_text)
{
    profile("a", PLACES APART);
    profile("other", "loop k file=e\"\\x1b[2J\\xff.c\" line=1\nbegin k\nend\n");
    expect_success("mv other.json \"$(printf 'o\\033\\n\\377')\"");
    expect_failure("sd3-report a.json o*", 1, "o\\x1b\\x0a\\xff: they are profiles");
    expect_failure("sd3-replay o*", 1, "o\\x1b\\x0a\\xff");
    expect_part(shell("sd3-replay --loop b.c:1 trace").err, "  \\x1b[2J\\xff.c:1\n");
}

Test(merge, refuses_runs_that_do_not_belong_together)
{
    profile("a", PLACES APART);
    profile_with("--pure log", "pure", PLACES APART);
    profile("machine", "loop l file=a.c line=3 flags=machine-code\n" APART);
    profile("other", "loop k file=b.c line=1\nbegin k\nend\n");
    profile("openmp", PLACES "openmp id=0 kind=pragma name=for file=a.c line=2 flags=threads\n"
                             "openmp id=0 kind=loop file=a.c line=3 end-line=5\n" APART);
    expect_failure("sd3-report a.json pure.json", 1,
                   "pure.json was made with --pure log, and a.json was not");
    expect_failure("sd3-report a.json machine.json", 1, "optimized machine code");
    expect_failure("sd3-report a.json other.json", 1, "no file, loop or site in common");
    expect_failure("sd3-report a.json openmp.json", 1, "OpenMP");
    expect_json("openmp.json openmp.json", "[.pragmas[].outcome]", "[\"confirmed\"]");
}

Test(merge, refuses_shards_that_do_not_belong_together)
{
    profile("whole", PLACES APART);
    profile_with("--shard 0/2", "0", PLACES APART);
    profile_with("--shard 1/3", "of3", PLACES APART);
    profile_with("--shard 1/2", "other", PLACES CHAINED);
    profile_with("--shard 1/2 --nests", "nests", PLACES APART);
    profile_with("--shard 1/2 --without a", "without", PLACES APART);
    expect_failure("sd3-report 0.json 0.json", 1, "shard 0/2 is repeated");
    expect_failure("sd3-report 0.json of3.json", 1, "one of 3");
    expect_failure("sd3-report 0.json other.json", 1, "different events");
    expect_failure("sd3-report 0.json nests.json", 1, "--nests");
    expect_failure("sd3-report 0.json without.json", 1, "--without a");
    expect_failure("sd3-report 0.json whole.json", 1, "only 1 of its 2 shards");
}

Test(merge, details_are_kept_only_if_every_run_has_them)
{
    profile("plain", PLACES APART);
    profile_with("--nests --states", "full", PLACES CHAINED);
    const char *query = "[.loops[0] | has(\"nest\"), has(\"states\")]";
    expect_json("full.json full.json", query, "[true,true]");
    expect_json("full.json plain.json", query, "[false,false]");
}

Test(merge, damaged_evidence_is_refused_with_its_place)
{
    profile("a", SUM BORN SUMMING);
    expect_failure("jq '.evidence_births[0].from = 7' a.json | sd3-report -", 1,
                   ".evidence_births[0].from");
    expect_failure("jq '.evidence_loops[0].variables = []' a.json | sd3-report -", 1,
                   ".evidence_loops[0].variables");
    expect_failure("jq '.shards = {count: 2, present: [2]}' a.json | sd3-report -", 1,
                   ".shards.present[0]");
}

Test(diff, gives_verdicts_and_carried_dependences_that_changed)
{
    profile("a", PLACES APART);
    profile("b", PLACES CHAINED);
    expect_json("--diff a.json a.json", "[.unchanged, .loops]", "[1,[]]");
    expect_json("--diff a.json b.json", "[.loops[] | .changes, .appeared[].type, .vanished]",
                "[[\"verdict\",\"dependences\"],\"RAW\",[]]");
    const char *text = expect_success("sd3-report --diff b.json a.json");
    expect_part(text, "a.c:3: parallel, was serial");
    expect_part(text, "now: #pragma omp parallel for");
    expect_part(text, "gone: RAW on a");
}

Test(diff, gates_judge_the_new_profile_and_filters_are_refused)
{
    profile("a", PLACES APART);
    profile("b", PLACES CHAINED);
    expect_success("sd3-report --diff --require-parallel a.c:3 b.json a.json");
    expect_failure("sd3-report --diff --require-parallel a.c:3 a.json b.json", 3, "but is serial");
    expect_failure("sd3-report --diff --verdict serial a.json b.json", 2, "takes no filter");
}

Test(diff, follows_a_loop_that_an_edit_has_moved_past_a_new_one)
{
    profile("a", OLD_DIGEST PLACES CHAINED);
    profile("b", NEW_DIGEST
            "loop x name=l file=a.c line=3 function=f form=for\n"
            "loop l file=a.c line=13 function=f form=for\n"
            "site r file=a.c line=14 column=9 function=f variable=a loop=l\n"
            "site w file=a.c line=14 column=2 function=f variable=a loop=l\n" RUN_X CHAINED);
    expect_json("--diff a.json b.json",
                "[.edited_files, .unchanged, (.loops[] | .changes, .after.line)]",
                "[[\"a.c\"],1,[\"appeared\"],3]");
    expect_json("--diff b.json a.json", "[.loops[] | .changes, .after]", "[[\"vanished\"],null]");
    expect_part(expect_success("sd3-report --diff a.json b.json"), "Edited: a.c.");
}
