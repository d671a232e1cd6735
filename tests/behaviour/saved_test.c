/* saved_test.c - sd3-report as its users meet it: stored, reformatted and damaged profiles. */
#include "shell.h"

#include "base/compiler.h"
#include "support/harness.h"

#include <stdarg.h>

#define SOLVER "--states --pure log \"$TESTS\"/profiles/solver.trace"
#define ADVICE "jq -c '[.loops[] | .verdict, .clauses, .pragma], .dependences'"

static void set_up(void)
{
    enter_scratch_directory();
    expect_success("sd3-replay --nests --cores 4 --format json -o p.json " SOLVER);
}

TestSuite(saved, .init = set_up, .fini = leave_scratch_directory);

__attribute__((format(printf, 1, 2))) static const char *command(const char *format, ...)
{
    static char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

Test(saved, every_format_is_as_if_the_trace_were_replayed)
{
    expect_success("for format in text json html dot sarif patch; do "
                   "sd3-replay --nests --cores 4 --format $format " SOLVER " >direct && "
                   "sd3-report --format $format - <p.json | cmp - direct || exit 1; done");
    cr_expect_str_eq(
        expect_success("sd3-report --cores 2 --format json p.json | jq .ranking.cores"), "2\n");
}

Test(saved, stored_profiles_keep_opening)
{
    expect_success("sd3-replay --format json " SOLVER " | " ADVICE " >advice");
    expect_success("sd3-report --format json \"$TESTS\"/profiles/0.1.0.json >again.json && "
                   "sd3-report --format json again.json | cmp - again.json && " ADVICE
                   " again.json | cmp - advice");
    cr_expect_str_eq(
        expect_success("jq -c '[.tree[].parent], [.loops[1].variables[].clauses]' again.json"),
        "[null,0]\n[null,[\"reduction\"]]\n");
    expect_success("for stored in \"$TESTS\"/profiles/*.json; do "
                   "sd3-report \"$stored\" | grep -qF 'reduction(+:total)' || exit 1; "
                   "for format in json html dot sarif; do "
                   "sd3-report --format $format -o report \"$stored\" || exit 1; done; done");
}

Test(saved, the_basic_fields_are_enough)
{
    expect_success(
        "jq '{format, complete, sites: [.sites[] | {id, name, file, line, column, variable}], "
        "loops: [.loops[] | {id, name, file, line, invocations, iterations, verdict, clauses, "
        "pragma, interchange}], dependences: [.dependences[] | {type, source, sink, loop, carried, "
        "bytes, count, distance}] | reverse}' p.json >basic.json");
    expect_part(expect_success("sd3-report basic.json"), "reduction(+:total)");
    expect_success("facts='[.loops[] | .verdict, .most_iterations, .interchange, "
                   "has(\"interchange\")], [.dependences[] | .source, "
                   ".sink, .count], [.sites[.dependences[].sink].narrowest]' && "
                   "jq \"$facts\" p.json >facts && "
                   "sd3-report --format json basic.json | jq \"$facts\" | cmp - facts");
    expect_success("for format in html dot sarif; do "
                   "sd3-report --format $format -o report basic.json || exit 1; done");
}

Test(saved, clauses_without_variables_do_not_hide_a_hazard_from_a_merge)
{
    expect_success("jq 'del(.loops[].variables) | .loops[1].hazards[0].site = 0' "
                   "\"$TESTS\"/profiles/0.1.0.json >a.json && cp a.json b.json");
    cr_expect_str_neq(
        expect_success("sd3-report --format json a.json b.json | sd3-report --format json - | "
                       "jq -r '.loops[1].verdict'"),
        "parallel\n");
}

Test(saved, reformatting_changes_nothing)
{
    static const char *const ways[] = {
        "jq -S . p.json",
        "jq -ac . p.json",
        "jq --tab . p.json | sed 's/$/\\r/'",
        "printf '\\357\\273\\277'; cat p.json",
        "jq '.later = [{a: [1.5e30]}] | .loops[].later = {} | .dependences[].later = 1' p.json",
        "sed 's/\"type\"/\"\\\\u0074ype\"/; s/\"bytes\": 16/\"bytes\": 1.6e1/' p.json",
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        expect_success(command("(%s) | sd3-report --format json - | cmp - p.json", ways[i]));
}

Test(saved, a_path_that_is_not_utf8_still_leads_to_its_file)
{
    write_file("caf\xE9.c", "x = x + found_it;\n");
    write_file("t", "site s file=e\"caf\\xe9.c\" line=1 column=1\n"
                    "begin l\niter\nwrite s 0 8\niter\nread s 0 8\nend\n");
    expect_part(expect_success("sd3-replay --format json t | iconv -f UTF-8 -t UTF-8 >odd.json && "
                               "jq . odd.json | sd3-report -"),
                "found_it");
    expect_part(expect_success("jq '.sites[0].file = \"\\ufffd.c\"' odd.json | "
                               "sd3-report --format json - | jq -a '.sites[0].file'"),
                "\"\\ufffd.c\"");
}

Test(saved, other_files_are_named_for_what_they_are)
{
    static const char *const cases[][2] = {
        {"true", "bad is empty"},
        {"head -c 200 p.json", "the profile is truncated"},
        {"cat p.json p.json", "more text follows"},
        {"printf '{\"format\": 1,\\n \"sites\": [}'", "bad:2:12: this is not JSON"},
        {"cat \"$TESTS\"/traces/format1.zst", "bad is a trace, not a profile"},
        {"cat \"$TESTS\"/traces/format1.trace", "bad is a trace, not a profile"},
        {"sd3-replay --survey --format json \"$TESTS\"/profiles/solver.trace", "bad is a survey"},
        {"sd3-report p.json", "bad is no profile"},
        {"echo '{}'", "it has no \"format\""},
        {"iconv -t UTF-16 p.json", "bad is in UTF-16"},
        {"echo '{\"format\": 2}'", "bad is in format 2, which is newer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_failure(command("%s >bad; sd3-report bad", cases[i][0]), 1, cases[i][1]);
    expect_failure("sd3-report absent", 1, "cannot read absent");
    expect_failure("sd3-report .", 1, "Is a directory");
}

Test(saved, damage_is_refused_with_its_place)
{
    static const char *const cases[][2] = {
        {".loops[0].verdict = \"parallel\"",
         "<stdin>: .loops[0].verdict: is \"parallel\", but the loop carries a dependence"},
        {"del(.loops[1].hazards[0] | .remedy, .assumption)", "the loop has a hazard"},
        {".complete = false", ".loops[1].verdict: is \"parallel\", but the profile is incomplete"},
        {".loops[1].most_iterations = 1", "never ran two iterations"},
        {".loops[0].contexts[0].verdict = \"parallel\"",
         ".loops[0].contexts[0].verdict: is \"parallel\", but the loop carries a dependence"},
        {".loops[1].contexts[0].most_iterations = 1", ".contexts[0].verdict: is \"parallel\""},
        {".loops[1].verdict = \"serial\"", ".loops[1]: has a pragma or clauses"},
        {".loops[0].verdict = \"fast\"", ".loops[0].verdict: must be one of \"parallel\", "},
        {".loops[0].parent = 1", ".parent: leads back to the loop itself"},
        {".loops[0].invocations = 0", ".loops[0].invocations: must be at least 1"},
        {".loops |= reverse", ".loops[0].id: must be 0"},
        {"del(.sites)", ".sites: is missing"},
        {".sites[1] = 7", ".sites[1]: must be an object"},
        {".sites[1].line = 1.5", ".sites[1].line: must be a whole number"},
        {".sites[1].file = \"a\\u0000\"", ".sites[1].file: holds a NUL"},
        {".dependences[2].sink = 99", ".dependences[2].sink: is 99, but there are"},
        {".dependences[0].distance.max = 0", ".dependences[0].distance: has a min above its max"},
        {".dependences |= reverse", ".dependences[1]: is out of order"},
        {".dependences[1] = .dependences[0]", ".dependences[1]: repeats another"},
        {".dependences[0].witness.sink.context = 1", ".dependences[0].witness.sink.context: is 1"},
        {".tree[1].parent = 1", ".tree[1].parent: is 1"},
        {".contexts += [{parent: 1, call: 0}]", ".contexts[1].parent: is 1"},
        {".loops[0].nest.tiling.depth = 7", ".loops[0].nest.tiling.depth: must be from 1 to"},
        {".ranking.cores = 1e7", ".ranking.cores: must be at most"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_failure(command("jq '%s' p.json | sd3-report -", cases[i][0]), 1, cases[i][1]);
}

Test(saved, files_survive_failures_and_gates_set_the_status)
{
    expect_failure("cp p.json kept && sd3-report -o p.json p.json", 1, "p.json");
    expect_failure("sd3-report -o kept \"$TESTS\"/traces/format1.zst", 1, "is a trace");
    expect_failure("sd3-report -o kept --loop solver.c:99 p.json", 2, "no such loop");
    expect_success("cmp p.json kept");
    expect_failure("sd3-report p.json >/dev/full", 1, "No space left");
    expect_failure("sd3-report", 2, "sd3-report");
    expect_success("sd3-report --require-parallel solver.c:11 p.json");
    expect_failure("sd3-report --require-parallel solver.c:10 p.json", 3, "solver.c:10");
    expect_failure("sd3-replay --format json \"$TESTS\"/traces/format1.zst 2>note | sd3-report -",
                   0, "the profile is incomplete");
}
