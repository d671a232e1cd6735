/* calls_test.c - callers, witnesses and tasks in compiled programs. */
#include "profiles.h"

#include "base/compiler.h"

#include <string.h>

SCRATCH_SUITE(calls);

/* Puts the directives that report.txt has for a function into its source, as a reader would. */
static const char paste_tasks[] =
    "FILENAME == \"report.txt\" {\n"
    "    if (/^[^ ]/) wanted = index($0, \"calls in \" name \",\")\n"
    "    else if (wanted && $1 ~ /^[0-9]+$/) { line = $1; above[line] = task; task = \"\" }\n"
    "    else if (wanted && /#pragma omp task /) task = substr($0, 9)\n"
    "    else if (wanted && /#pragma omp taskwait/) below[line] = substr($0, 9)\n"
    "    next\n"
    "}\n"
    "/team/ { print \"#pragma omp parallel\\n#pragma omp single\" }\n"
    "{ print above[FNR] \"\\n\" $0 \"\\n\" below[FNR] }\n";

static void build(const char *name)
{
    succeed("cp " SUBJECTS "%s.c . && sd3-cc -O1 %s.c -lm -o traced", name, name);
}

static const char *report_on(const char *example)
{
    return succeed("sd3-run --nests -o report.txt -- ./traced %s >native.txt && cat report.txt",
                   example);
}

Test(calls, suggested_tasks_keep_the_output)
{
    static const struct {
        const char *name, *heading;
    } examples[] = {
        {"quicksort", "2 independent recursive calls in quicksort,"},
        {"mergesort", "2 independent recursive calls in mergesort,"},
        {"fft", "2 independent recursive calls in fft,"},
        {"fib", "2 independent recursive calls in fib,"},
        {"walk", "2 independent recursive calls in walk,"},
        {"chain", "4 independent calls in chain,"},
    };
    build("tasks");
    write_file("paste.awk", paste_tasks);
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *name = examples[i].name;
        expect_part(report_on(name), examples[i].heading);
        succeed("awk -v name=%s -f paste.awk report.txt tasks.c >pasted.c && "
                "grep -q 'task default' pasted.c && grep -q taskwait pasted.c && "
                "cc -fopenmp pasted.c -lm -o pasted && "
                "OMP_WAIT_POLICY=passive OMP_NUM_THREADS=4 ./pasted %s | cmp - native.txt",
                name, name);
    }
}

/* The verdicts of a function's pairs whose calls are to these two functions. */
static void expect_refusal(const char *function, const char *first, const char *second,
                           const char *verdict)
{
    succeed("sd3-run --nests --format json -o profile.json -- ./traced %s >native.txt", function);
    json_object *profile = read_profile(), *calls = member(profile, "calls"), *pair;
    size_t count = 0;
    FOR_EACH(pair, member(profile, "call_pairs"))
    {
        json_object *a = json_object_array_get_idx(calls, (size_t)number_of(pair, "first"));
        json_object *b = json_object_array_get_idx(calls, (size_t)number_of(pair, "second"));
        if (strcmp(text_of(a, "function"), function) == 0 &&
            strcmp(text_of(a, "variable"), first) == 0 &&
            strcmp(text_of(b, "variable"), second) == 0) {
            cr_expect_str_eq(text_of(pair, "verdict"), verdict, "in %s", function);
            count++;
        }
    }
    cr_expect_eq(count, 1, "%s has %zu such pairs", function, count);
}

Test(calls, spoiled_tasks_are_refused_with_the_reason)
{
    static const struct {
        const char *name, *first, *second, *verdict, *reason;
    } examples[] = {
        {"counted", "counted", "counted", "conflicting", "RAW on steps: what the first call wrote"},
        {"overlapping", "overlapping", "overlapping", "conflicting", "first call read is overwr"},
        {"printing", "printing", "printing", "conflicting", "whose order matters: printf"},
        {"drawing", "drawing", "drawing", "conflicting", "keeps state between calls: rand"},
        {"freeing", "sum_into", "fill", "conflicting", "the first call used is freed"},
        {"between", "fill", "fill", "conflicting", " total = b[5];\n"},
        {"passing", "sum", "fill", "result-needed", "result may be used"},
        {"storing", "sum", "sum", "result-needed", "result may be used"},
        {"after_a_loop", "sum", "fill", "result-needed", "result may be used"},
    };
    build("tasks");
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *report = report_on(examples[i].name);
        expect_part(report, examples[i].reason);
        cr_expect(!strstr(report, "omp task"), "%s", report);
        expect_refusal(examples[i].name, examples[i].first, examples[i].second,
                       examples[i].verdict);
    }
}

/* Each function that is named for a verdict must have one pair, with that verdict. */
static void expect_named_verdicts(const char *compiler, const char *file, const char *count)
{
    write_file("verdicts.jq",
               ".calls as $calls | [.call_pairs[] | (.verdict | sub(\"-\"; \"_\")) as $verdict |\n"
               " $calls[.first].function | select(test(\"independent_|conflicting_|needed_\")) |\n"
               " if contains($verdict) then 1 else error(. + \" is \" + $verdict) end] | length\n");
    cr_expect_str_eq(succeed("%s -O1 " SUBJECTS "details/%s -o traced && "
                             "sd3-run --nests --format json -o profile.json -- ./traced && "
                             "jq -j -f verdicts.jq profile.json",
                             compiler, file),
                     count);
}

Test(calls, a_task_is_judged_with_its_arguments_and_the_rest_of_its_statement)
{
    expect_named_verdicts("sd3-cc -fverify-intermediate-code", "task_statements.c", "19");
    expect_named_verdicts("sd3-c++ -fverify-intermediate-code", "task_statements.cpp", "4");
    expect_named_verdicts("sd3-fc", "task_statements.f90", "6");
}

Test(calls, a_chosen_loop_keeps_its_verdicts_by_caller)
{
    build("helper");
    write_file("callers.jq", ". as $p | def path: if . == 0 then [] else $p.contexts[.] |\n"
                             " (.parent | path) + [$p.calls[.call].name] end;\n"
                             ".loops[] | select(.contexts | length > 1) | .line,\n"
                             " [.contexts[] | [(.context | path), .verdict]]\n");
    succeed("sd3-run --nests --format json -o whole.json --record t.zst -- ./traced && "
            "jq -c -f callers.jq whole.json >whole.txt && grep -q parallel whole.txt && "
            "focus=\"--nests --format json -o part.json --loop helper.c:$(head -1 whole.txt)\" && "
            "sd3-run $focus -- ./traced && jq -c -f callers.jq part.json | cmp - whole.txt && "
            "sd3-replay $focus t.zst && jq -c -f callers.jq part.json | cmp - whole.txt");
}

Test(calls, a_helper_is_judged_by_caller_and_a_dependence_is_shown_at_its_calls)
{
    build("helper");
    const char *report = report_on("");
    expect_part(report, "parallel when called from helper.c:34:21 > helper.c:19:12 (200 iter");
    expect_part(report, "#pragma omp parallel for reduction(+:sum)\n");
    expect_part(report, "serial when called from helper.c:35:21 > helper.c:19:12 (200 iter");
    expect_part(report, "   38 |         put(k, value + 1);\n"
                        "      |         ^~~ call that leads to the earlier write\n");
    expect_part(report, "write at k = 10, called from helper.c:38:9\n");
    expect_part(report, "read  at k = 9, called from helper.c:37:22\n");
}

Test(calls, the_rest_of_the_profile_is_the_same_without_nests)
{
    static const char *const examples[] = {"fft", "printing", "freeing"};
    static const char *const options[] = {"--jobs=1", "--nests"};
    write_file(
        "contract.jq",
        "[.sites[] | {id, name, variable, object, loop, narrowest}], .objects,\n"
        "[.loops[] | {id, name, invocations, iterations, verdict, clauses, pragma, hazards}],\n"
        "[.dependences[] | {type, source, sink, loop, carried, bytes, count, distance}]\n");
    build("tasks");
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        for (size_t k = 0; k < COUNT_OF(options); k++)
            succeed("sd3-run %s --format json -o profile.json -- ./traced %s >native.txt && "
                    "jq -f contract.jq profile.json >%zu.json",
                    options[k], examples[i], k);
        succeed("cmp 0.json 1.json");
    }
}

Test(calls, witnesses_are_the_same_with_any_number_of_workers)
{
    build("tasks");
    succeed("sd3-run --nests --jobs 1 --format json -o 1.json --record t.zst -- ./traced quicksort "
            ">native.txt && grep -q witness 1.json && "
            "sd3-replay --nests --jobs 4 --format json t.zst | cmp - 1.json");
}
