/* sarif_test.c - what a SARIF log holds. With $SD3_SARIF_SCHEMA, each must also fit that schema. */
#include "shell.h"

#include "support/harness.h"

#include <string.h>

TestSuite(sarif, .init = enter_scratch_directory, .fini = leave_scratch_directory);

#define RUN(loop) "strided " loop " 1000 work=100000\nwrite w 0 8 step=8\nend\n"
#define SHIFT(loop) \
    "strided " loop " 1000 work=100000\nread r 0 8 step=8\nwrite w 8 8 step=8\nend\n"

/* Writes the log, and checks that its parts refer to each other rightly. */
static void write_log(const char *trace)
{
    write_file("t", trace);
    shell("sd3-replay --format sarif t >s");
    expect_success(
        "iconv -f UTF-8 -t UTF-8 s >/dev/null && jq -e '.version == \"2.1.0\" and (.runs[0] | "
        ".tool.driver.rules as $rules | all($rules[]; .help.text) and "
        "all(.results[]; $rules[.ruleIndex].id == .ruleId and (.locations | length) == 1 and "
        "[.message.text | scan(\"[a-z]\\\\]\\\\(([0-9]+)\\\\)\")[] | tonumber] == "
        "[.relatedLocations[]?.id]) and "
        "([.results[].partialFingerprints] | length == (unique | length)))' s");
    if (getenv("SD3_SARIF_SCHEMA"))
        expect_success("/usr/bin/python3 -m jsonschema -i s \"$SD3_SARIF_SCHEMA\"");
}

static const char *query(const char *filter)
{
    REQUIRE(setenv("FILTER", filter, 1) == 0);
    return expect_success("jq -rc \".runs[0] | $FILTER\" s");
}

Test(sarif, a_parallel_loop_has_a_fix_and_the_one_inside_it_no_result)
{
    write_file("a.c", "{\r\n\tfor (;;)\r\n\t\tfor (;;) ;\r\n");
    write_log(
        "loop l form=for file=./a.c line=2 column=2\nloop m form=for file=a.c line=3 column=3\n"
        "begin l\niter\n" RUN("m") "free 0 8000\niter\nend\n");
    cr_expect_str_eq(
        query(".results[] | .ruleId, .fixes[].artifactChanges[]"),
        "parallel-loop\n"
        "{\"artifactLocation\":{\"uri\":\"a.c\",\"uriBaseId\":\"SRCROOT\"},\"replacements\":"
        "[{\"deletedRegion\":{\"startLine\":2,\"startColumn\":1,\"endColumn\":1},"
        "\"insertedContent\":{\"text\":\"\\t#pragma omp parallel for\\r\\n\"}}]}\n");
}

Test(sarif, a_blocked_loop_leads_from_source_to_sink_in_utf16_columns)
{
    write_file("a.c", "for (;;)\n/*\xC3\xA9\xF0\x9F\x98\x80*/ a[i] = a[i - 1];\n");
    write_log("loop l file=a.c line=1\nsite w file=a.c line=2 column=12 variable=a\n"
              "site r file=a.c line=2 column=19 variable=a\n" SHIFT("l"));
    expect_part(query(".results[].message.text"),
                "RAW on a: an iteration reads what an earlier one wrote; 999 times, distance 1 "
                "([write](1), [read](2)).");
    cr_expect_str_eq(
        query(".columnKind, (.results[].codeFlows[].threadFlows[].locations[].location | "
              ".message.text, .physicalLocation.region.startColumn)"),
        "utf16CodeUnits\nwrite\n9\nread\n16\n");
}

Test(sarif, a_refuted_pragma_is_an_error)
{
    write_log(
        "loop l file=a.c line=4 column=5\nvariable l name=s role=reduction op=+\n"
        "openmp id=0 kind=pragma name=\"#pragma omp parallel for\" file=a.c line=3 flags=threads\n"
        "openmp id=0 kind=loop file=a.c line=4 column=5 end-line=5 end-column=18\n" RUN("l"));
    cr_expect_str_eq(query(".results[] | .ruleId, .level, .locations[].physicalLocation.region"),
                     "refuted-pragma\nerror\n{\"startLine\":3}\n");
    expect_part(query(".results[].message.text"), "Remedy: use reduction(+:s).");
}

Test(sarif, names_and_paths_stay_text)
{
#define ODD "e\"[x](1){0}\\x22\\x5c\\x0a\\xff<b>\""
    write_log("loop l line=1 function=" ODD " file=e\"c:d/a b%#?\\xff.c\"\n"
              "site w variable=" ODD "\nsite r name=" ODD "\n" SHIFT("l"));
    expect_part(query(".results[].message.text"), "on \\[x\\](1){{0}}\"\\\\\\x0a\\xff<b>:");
    cr_expect_str_eq(query(".results[].locations[].physicalLocation.artifactLocation.uri"),
                     "c%3Ad/a%20b%25%23%3F%FF.c\n");
}

Test(sarif, fingerprints_outlast_lines_that_move)
{
    write_file("a.c", "for (;;) ;\nfor (;;) ;\n");
    write_log("loop l file=a.c line=1\nloop m file=a.c line=2\n" RUN("l") RUN("m"));
    char *before = strdup(query(".results[].partialFingerprints"));
    write_file("a.c", "\n  for (;;) ;\nwhile (x) ;\n  for (;;) ;\n");
    write_log("loop l file=a.c line=2\nloop m file=a.c line=4\nloop n file=a.c line=3\n" RUN("l")
                  RUN("m") "begin n\nend\n");
    cr_expect(strstr(before, ":2\"") != NULL);
    cr_expect_str_eq(query(".results[].partialFingerprints"), before);
    free(before);
}

Test(sarif, what_is_wrong_with_the_run_or_its_files_is_notified)
{
    write_file("b.c", "\n");
    write_log("loop l file=a.c line=1\nloop m file=b.c line=7 column=1\n" SHIFT("l") SHIFT("m")
                  SHIFT("bare") "begin l\n");
    cr_expect_str_eq(
        query(".invocations[].toolExecutionNotifications[].message.text"),
        "INCOMPLETE: the run or its trace was cut short, so no loop is called parallel.\n"
        "Left out for lack of a source file: 1 loop.\n"
        "The file a.c is missing.\n"
        "The file b.c has changed since the profiled program was built.\n");
    expect_part(query(".results[1].message.text"), "Its file has changed");
}

Test(sarif, missing_shards_are_notified)
{
    write_file("t", RUN("l"));
    expect_success("sd3-replay --shard 0/3 --format sarif t >s");
    expect_part(query(".invocations[].toolExecutionNotifications[].message.text"),
                "shards 1-2 of 3 are missing");
}

Test(sarif, a_trace_without_files_has_logical_locations)
{
    write_log(SHIFT("rows"));
    cr_expect_str_eq(query(".results[].locations[]"),
                     "{\"logicalLocations\":[{\"name\":\"rows\"}]}\n");
    write_log("read r 0 8\n");
    cr_expect_str_eq(query(".results"), "[]\n");
}
