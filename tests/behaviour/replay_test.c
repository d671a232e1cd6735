/* replay_test.c - sd3-replay as its users meet it: results, conversions, failures and files. */
#include "shell.h"

#include "base/compiler.h"
#include "support/harness.h"

#include <glob.h>
#include <json.h>
#include <string.h>

static void set_up(void)
{
    enter_scratch_directory();
    write_file("t", "begin l\niter\nwrite w 0 8\niter\nread r 0 8\nend\n");
}

TestSuite(replay, .init = set_up, .fini = leave_scratch_directory);

static json_object *member(json_object *object, const char *key)
{
    json_object *value;
    cr_assert(json_object_object_get_ex(object, key, &value), "no \"%s\"", key);
    return value;
}

static const char *text_of(json_object *object, const char *key)
{
    return json_object_get_string(member(object, key));
}

static const char *name_at(json_object *array, json_object *id)
{
    if (!id)
        return "-";
    json_object *item = json_object_array_get_idx(array, (size_t)json_object_get_int(id));
    cr_assert(json_object_equal(member(item, "id"), id));
    return text_of(item, "name");
}

/* Writes a JSON profile to "actual" in the words of the .expected files. */
static void write_actual(const char *json)
{
    json_object *profile = json_tokener_parse(json);
    cr_assert_str_eq(text_of(profile, "complete"), "true");
    json_object *sites = member(profile, "sites");
    json_object *loops = member(profile, "loops");
    json_object *dependences = member(profile, "dependences");
    FILE *out = fopen("actual", "w");
    REQUIRE(out != NULL);
    for (size_t i = 0; i < json_object_array_length(loops); i++) {
        json_object *loop = json_object_array_get_idx(loops, i);
        fprintf(out, "loop %s invocations=%s iterations=%s verdict=%s\n", text_of(loop, "name"),
                text_of(loop, "invocations"), text_of(loop, "iterations"),
                text_of(loop, "verdict"));
    }
    for (size_t i = 0; i < json_object_array_length(dependences); i++) {
        json_object *record = json_object_array_get_idx(dependences, i);
        json_object *distance = member(record, "distance");
        fprintf(out, "%s %s -> %s loop=%s %s bytes=%s count=%s distance=%s..%s\n",
                text_of(record, "type"), name_at(sites, member(record, "source")),
                name_at(sites, member(record, "sink")), name_at(loops, member(record, "loop")),
                json_object_get_boolean(member(record, "carried")) ? "carried" : "independent",
                text_of(record, "bytes"), text_of(record, "count"), text_of(distance, "min"),
                text_of(distance, "max"));
    }
    fclose(out);
    json_object_put(profile);
}

Test(replay, conformance_traces_give_their_results_by_every_route)
{
    static const char *const routes[] = {
        "sd3-replay --format json --engine pairwise \"$T\"",
        "sd3-replay --format json --jobs 2 --record t.zst \"$T\"",
        "sd3-replay --format json --jobs 3 t.zst",
        "sd3-replay --format json --jobs 8 - <t.zst",
        "sd3-replay --dump t.zst | sd3-replay --format json -",
    };
    glob_t traces;
    cr_assert(glob(TESTS_DIRECTORY "/conformance/*.trace", 0, NULL, &traces) == 0);
    for (size_t i = 0; i < traces.gl_pathc; i++) {
        setenv("T", traces.gl_pathv[i], 1);
        char *json = strdup(expect_success("sd3-replay --format json --jobs 1 \"$T\""));
        write_actual(json);
        expect_success("sort \"${T%.trace}.expected\" >want; sort actual | diff want - >&2");
        for (size_t k = 0; k < COUNT_OF(routes); k++)
            cr_expect(strcmp(expect_success(routes[k]), json) == 0, "%s: %s", traces.gl_pathv[i],
                      routes[k]);
        free(json);
    }
    globfree(&traces);
}

Test(replay, a_dump_keeps_ids_order_and_odd_names)
{
    write_file("odd", "site x id=9 name=same\nsite y id=2 name=same\nsite z id=5 name=\"\"\n"
                      "loop b id=7 name=\"two words\"\nloop a id=3 name=e\"\\x0a\\xff\\x22\"\n"
                      "begin b\nbegin a\nwrite x 0 8\niter\nread y 0 8\nread z 0 8\nend\nend\n");
    char *json = strdup(expect_success("sd3-replay --format json --record odd.zst odd"));
    expect_part(json, "{\"id\": 1, \"name\": \"site5\"");
    expect_part(json, "{\"id\": 0, \"name\": \"\\n\xef\xbf\xbd\\\"\"");
    expect_part(json, "\"source\": 2, \"sink\": 0, \"loop\": 0");
    cr_expect_str_eq(expect_success("sd3-replay --dump odd.zst | sd3-replay --format json -"),
                     json);
    free(json);
}

Test(replay, a_chosen_loop_keeps_the_calls_that_lead_to_it)
{
    write_file("calls", "loop in file=a.c line=5\ncall main\ncall done\nreturn done\n"
                        "begin out\nindex 0 1\niter\ncall left\nreturn main\n"
                        "begin in\nindex 3 1\ncall inside\nend\n"
                        "iter\ncall outer\ncall inner\nnest in\niter 2\nend\nreturn outer\n"
                        "call idle\nend\nreturn main\n");
    cr_expect_str_eq(expect_success("sd3-replay --loop a.c:5 -o report --record f.zst calls && "
                                    "sd3-replay --dump f.zst | grep -v '^ *[#sl]' | xargs"),
                     "access-gap unwatched out call main call left access-gap "
                     "begin in index 3 1 call inside end access-gap return left unwound "
                     "call outer call inner access-gap nest in iter 2 end "
                     "return inner unwound return outer access-gap return main\n");
}

Test(replay, what_could_be_read_is_reported_and_stays_incomplete)
{
    expect_success("sd3-replay --record whole.zst t && "
                   "head -c -30 whole.zst >cut.zst && head -n 5 t >open && (cat t; echo x) >bad");
    static const char *const cases[][2] = {
        {"cut.zst", "cut.zst: the trace is truncated"},
        {"open", "open:1: loop 'l' begins here and is still open"},
        {"bad", "bad:7: unknown word 'x'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("T", cases[i][0], 1);
        expect_failure("sd3-replay --format json -o p --record again.zst $T", 1, cases[i][1]);
        expect_part(expect_success("cat p"), "\"complete\": false");
        expect_part(expect_success("cat p"), "\"type\": \"RAW\"");
        expect_failure("sd3-replay --format json -o q again.zst", 1, "profile is incomplete");
        expect_failure("sd3-replay --dump -o dump $T", 1, cases[i][1]);
        expect_failure("sd3-replay --format json -o r dump", 1, "");
        expect_success("cmp p q && cmp p r");
    }
}

Test(replay, mistakes_on_the_command_line_are_named)
{
    expect_failure("sd3-replay", 2, "no trace was named");
    expect_failure("sd3-replay t t", 2, "one trace at a time");
    expect_failure("sd3-replay --format yaml t", 2, "sarif or patch, not 'yaml'");
    expect_failure("sd3-replay --engine x t", 2, "sd3 or pairwise, not 'x'");
    expect_failure("sd3-replay --jobs 0 t", 2, "--jobs takes a number from 1 to 255");
    expect_failure("sd3-replay --jobs 4294967297 t", 2, "--jobs takes a number");
    expect_failure("sd3-replay --dump --format json t", 2, "--dump prints a text trace");
    expect_failure("sd3-replay --bogus t", 2, "--bogus");
    expect_failure("sd3-replay missing", 1, "cannot read missing: No such file");
    expect_failure("sd3-replay .", 1, ".: Is a directory");
    expect_part(expect_success("sd3-replay --help"), "Examples:");
    expect_part(expect_success("sd3-replay --version"), "sd3-replay 0.");
}

Test(replay, an_input_is_never_overwritten)
{
    expect_success("cp t copy && ln -s t soft && ln t hard");
    expect_failure("sd3-replay -o t t", 1, "it is also the input");
    expect_failure("sd3-replay --record soft t", 1, "it is also the input");
    expect_failure("sd3-replay --dump -o hard - <t", 1, "it is also the input");
    expect_failure("sd3-replay t >>t", 1, "it is also the input");
    expect_success("cmp t copy");
}

Test(replay, two_outputs_cannot_be_one_file)
{
    expect_failure("sd3-replay -o new --record ./new t", 1, "would both go to");
    expect_failure("ln -s new soft; sd3-replay -o new --record soft t", 1, "would both go to");
    expect_failure("sd3-replay --record - t", 1, "would both go to");
    expect_success("sd3-replay -o /dev/null --record /dev/null t");
    expect_part(expect_success("sd3-replay -o /dev/null --record - t | sd3-replay -"), "serial");
    cr_expect_str_eq(expect_success("ls -A"), "soft\nt\n");
}

Test(replay, a_failure_leaves_the_old_file_and_no_litter)
{
    write_file("old", "kept");
    write_file("junk", "not a trace");
    expect_failure("sd3-replay -o old junk", 1, "junk:1: unknown word 'not'");
    expect_failure("sd3-replay -o old --record no/where t", 1, "cannot write no/where: No such");
    expect_failure("(ulimit -f 1; sd3-replay --dump -o old \"$TESTS\"/conformance/random_0.trace)",
                   1, "cannot write old: File too large");
    cr_expect_str_eq(expect_success("cat old; ls -A"), "keptjunk\nold\nt\n");
}

Test(replay, links_pipes_and_descriptors_are_written_through)
{
    expect_success("sd3-replay t >want");
    expect_success("ln -s real soft && sd3-replay -o soft t && test -L soft && cmp real want");
    expect_success("chmod 600 real && sd3-replay -o soft t && test $(stat -c %a real) = 600");
    expect_success("mkfifo f; cat f >got & sd3-replay -o f t && wait && test -p f && cmp got want");
    expect_success("sd3-replay -o - t | cmp - want");
    expect_success("sd3-replay -o /dev/stdout t >>got && sd3-replay -o /dev/fd/3 t 3>>got && "
                   "cat want want want | cmp - got");
}

Test(replay, write_errors_fail)
{
    expect_failure("sd3-replay t >/dev/full", 1, "cannot write standard output: No space left");
    expect_failure("sd3-replay --record /dev/full -o report t", 1, "cannot write /dev/full: No");
    expect_part(expect_success("cat report"), "serial");
    expect_failure(
        "(sd3-replay --dump \"$TESTS\"/conformance/random_sweeps.trace; echo $? >&2) | :", 0,
        "Broken pipe\n1\n");
}
