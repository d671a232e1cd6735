/*
 * No random loop that is called parallel may change its result when it runs backwards, or under its
 * pragma. SD3_TEST_SEED is the first seed and SD3_TEST_COUNT the number of programs.
 */
#include "loop_generator.h"
#include "profiles.h"

#include "support/harness.h"

#include <inttypes.h>
#include <string.h>

SCRATCH_SUITE(generated);

enum {
    LOOPS_PER_PROGRAM = 150
};

/* How many loops were changed, and how many might have been. */
struct share {
    unsigned changed;
    unsigned all;
};

/* Writes the line of a loop that has this pragma, changed or not. Returns which. */
typedef bool rewriter(FILE *file, const char *line, const char *pragma);

static bool paste_pragma(FILE *file, const char *line, const char *pragma)
{
    fprintf(file, "%s schedule(runtime)\n%s\n", pragma, line);
    return true;
}

/* With one thread, a shared variable serves as the copy. Only two clauses depend on the order. */
static bool run_backwards(FILE *file, const char *line, const char *pragma)
{
    char declaration[16], counter[16], bound[16];
    if (strstr(pragma, "lastprivate") || strstr(pragma, "linear")) {
        fprintf(file, "%s\n", line);
        return false;
    }
    REQUIRE(sscanf(line, " for (%15[^=]= 0; %15s < %15[^;]", declaration, counter, bound) == 3);
    fprintf(file, "for (%s= %s - 1; %s >= 0; %s--%s\n", declaration, bound, counter, counter,
            strchr(line, ')'));
    return true;
}

static const char *pragma_at(json_object *profile, int line)
{
    json_object *loop;
    FOR_EACH(loop, member(profile, "loops"))
    {
        if (number_of(loop, "line") == line)
            return text_of(loop, "pragma");
    }
    return "";
}

/* Copies loops.c to changed.c, rewriting the parallel loops that have this indent. */
static void rewrite_loops(json_object *profile, size_t indent, rewriter *rewrite,
                          struct share *share)
{
    char *source = read_file("loops.c");
    FILE *file = fopen("changed.c", "w");
    REQUIRE(file);
    int number = 1;
    for (char *lines = source, *line; (line = strsep(&lines, "\n")); number++) {
        bool is_loop =
            strspn(line, " ") == indent && strncmp(line + indent, "for (", strlen("for (")) == 0;
        const char *pragma = is_loop ? pragma_at(profile, number) : "";
        share->all += is_loop;
        if (*pragma)
            share->changed += rewrite(file, line, pragma);
        else
            fprintf(file, "%s\n", line);
    }
    REQUIRE(fclose(file) == 0);
    free(source);
}

static void profile_program(uint64_t seed, const char *compiler)
{
    FILE *source = fopen("loops.c", "w");
    REQUIRE(source);
    write_random_loops(source, seed, LOOPS_PER_PROGRAM);
    REQUIRE(fclose(source) == 0);
    succeed("%s -w loops.c -o traced && " PROFILE "./traced >expected.txt 2>notes.txt && "
            "! grep -v 'not built with sd3-cc' notes.txt >&2 # seed %" PRIu64,
            compiler, seed);
}

/* The source of each function whose line differs goes in the failure's message. */
static void compare_runs(uint64_t seed, const char *compiler, const char *settings)
{
    succeed("%s -w changed.c -o changed && for setting in %s; do "
            "env OMP_WAIT_POLICY=passive $setting ./changed >actual.txt || exit; "
            "for name in $(diff expected.txt actual.txt | awk '/^</ { print $2 }'); do "
            "sed -n \"/void $name(/,/^}/p\" changed.c >&2; done; "
            "cmp expected.txt actual.txt || exit; done # seed %" PRIu64,
            compiler, settings, seed);
}

static const size_t indents[] = {SUBJECT_INDENT, INNER_INDENT};
static const char schedules[] = "'OMP_NUM_THREADS=4 OMP_SCHEDULE=static' "
                                "'OMP_NUM_THREADS=3 OMP_SCHEDULE=static,1'";

static void try_parallel_loops(uint64_t seed, json_object *profile, struct share *pasted,
                               struct share *reversed)
{
    for (size_t i = 0; i < sizeof indents / sizeof *indents; i++) {
        rewrite_loops(profile, indents[i], paste_pragma, pasted);
        compare_runs(seed, "clang-19 -fopenmp", schedules);
        compare_runs(seed, "gcc -fopenmp", schedules);
        rewrite_loops(profile, indents[i], run_backwards, reversed);
        compare_runs(seed, "clang-19", "OMP_NUM_THREADS=1");
    }
}

Test(generated, parallel_loops_keep_their_results_in_any_order)
{
    struct share pasted = {0}, reversed = {0}, focused = {0};
    uint64_t first = first_seed();
    uint64_t count = case_count(2);
    for (uint64_t seed = first; seed - first < count; seed++) {
        profile_program(seed, "sd3-cc -fverify-intermediate-code");
        json_object *profile = read_profile();
        try_parallel_loops(seed, profile, &pasted, &reversed);
        /* A focused run knows less, so its clauses may differ. */
        size_t indent = indents[seed % 2];
        succeed(
            "sd3-run $(grep -n '^ \\{%zu\\}for (' loops.c | sed 's/:.*//; s/^/--loop=loops.c:/') "
            "--format json -o profile.json ./traced | cmp - expected.txt",
            indent);
        rewrite_loops(read_profile(), indent, paste_pragma, &focused);
        compare_runs(seed, "clang-19 -fopenmp", schedules);
    }
    cr_log_info("of %u loops, %u ran under a pragma and %u backwards", pasted.all, pasted.changed,
                reversed.changed);
    cr_expect(pasted.changed * 5 > pasted.all * 2 && pasted.changed * 5 < pasted.all * 4);
    cr_log_info("of %u loops in focus, %u ran under a pragma", focused.all, focused.changed);
    cr_expect(focused.changed * 4 > focused.all);
    cr_expect(reversed.changed * 4 > reversed.all);
}

SCRATCH_SUITE(generated_plain);

Test(generated_plain, so_do_those_of_programs_that_plain_compilers_built)
{
    struct share pasted = {0}, reversed = {0};
    uint64_t first = first_seed();
    uint64_t count = case_count(1);
    for (uint64_t seed = first; seed - first < count; seed++) {
        profile_program(seed, seed % 2 ? "gcc -g" : "clang-19 -g");
        try_parallel_loops(seed, read_profile(), &pasted, &reversed);
    }
    cr_log_info("of %u loops, %u ran under a pragma", pasted.all, pasted.changed);
    cr_expect(pasted.changed * 5 > pasted.all);
}
