/*
 * The verdicts on programs that plain compilers built. With SD3_TEST_ALL=1, the cases are built in
 * every way; otherwise in three.
 */
#include "profiles.h"

#include "support/harness.h"

#include <glob.h>
#include <string.h>

SCRATCH_SUITE(values);

struct score {
    unsigned parallel;
    unsigned found;
};

/* Loops whose machine code carries nothing, though their source does. */
static const char *const freed_by_optimizers[] = {
    "callee_static_state.c:44",        /* The static array is stored once, afterwards. */
    "clauses_that_do_not_reach.c:20",  /* So is the static scalar. */
    "clauses_that_do_not_reach.c:24",  /* The local is in a register. */
    "clauses_that_do_not_reach.c:28",  /* So is the static total, which is a sum. */
    "cursor_reset_and_late_free.c:29", /* The block is read before, and freed after. */
    "scratch_buffers.c:31",            /* The block from malloc is gone. */
};

static bool may_be_freed(const char *path, int line)
{
    char place[256];
    snprintf(place, sizeof place, "%s:%d", strrchr(path, '/') + 1, line);
    for (size_t i = 0; i < sizeof freed_by_optimizers / sizeof *freed_by_optimizers; i++)
        if (strcmp(place, freed_by_optimizers[i]) == 0)
            return true;
    return false;
}

static json_object *parallel_loop_at(json_object *profile, const char *path, int line)
{
    json_object *loop;
    FOR_EACH(loop, member(profile, "loops"))
    {
        if (number_of(loop, "line") == line && strcmp(text_of(loop, "file"), path) == 0)
            return strcmp(text_of(loop, "verdict"), "parallel") == 0 ? loop : NULL;
    }
    return NULL;
}

static void check_program(const char *compiler, const char *path, struct score *score)
{
    succeed("%s -g -w '%s' -lm -o plain && ./plain >native.txt && " PROFILE
            "./plain >traced.txt 2>notice.txt && cmp native.txt traced.txt",
            compiler, path);
    json_object *profile = read_profile();
    bool is_optimized = !strstr(compiler, "-O0");
    char *source = read_file(path);
    int number = 1;
    for (char *lines = source, *line; (line = strsep(&lines, "\n")); number++) {
        if (!strstr(line, "// expect:"))
            continue;
        json_object *loop = parallel_loop_at(profile, path, number);
        bool is_parallel = strstr(line, "// expect: parallel");
        score->parallel += is_parallel;
        score->found += is_parallel && loop;
        if (!loop)
            continue;
        cr_expect(is_parallel || (is_optimized && may_be_freed(path, number)),
                  "%s:%d is not parallel, with %s", path, number, compiler);
        cr_expect(json_object_get_boolean(member(loop, "machine_code")) == is_optimized &&
                      !(is_optimized && *text_of(loop, "pragma")),
                  "%s:%d with %s: %s", path, number, compiler, json_object_to_json_string(loop));
    }
    free(source);
}

static void check_cases(const char *compiler)
{
    struct score score = {0};
    glob_t cases;
    REQUIRE(glob(TESTS_DIRECTORY "/cases/*.c", 0, NULL, &cases) == 0);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        check_program(compiler, cases.gl_pathv[i], &score);
    globfree(&cases);
    cr_log_info("%s: %u of %u parallel loops found", compiler, score.found, score.parallel);
    cr_expect(score.parallel > 0);
    cr_expect(strstr(compiler, "-O2") || score.found * 5 >= score.parallel * 4, "%s: %u of %u",
              compiler, score.found, score.parallel);
}

Test(values, cases_have_no_false_parallel_loop_and_most_true_ones)
{
    static const char *const compilers[] = {"gcc -O0",      "clang-19 -O1", "gcc -O2",
                                            "clang-19 -O0", "gcc -O1",      "clang-19 -O2"};
    size_t count = sizeof compilers / sizeof *compilers;
    for (size_t i = 0; i < (number_from_environment("SD3_TEST_ALL", 0) ? count : count / 2); i++)
        check_cases(compilers[i]);
}

Test(values, what_registers_carry_is_found)
{
    static const char *const compilers[] = {
        "gcc -O0",      "gcc -O1",      "gcc -O2",     "gcc -O3 -ffast-math",
        "clang-19 -O0", "clang-19 -O1", "clang-19 -O2"};
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        struct score score = {0};
        check_program(compilers[i], TESTS_DIRECTORY "/programs/subjects/registers.c", &score);
        bool is_plain = strstr(compilers[i], "-O0") || strstr(compilers[i], "-O1");
        cr_expect(is_plain ? score.found == score.parallel : score.found * 2 > score.parallel,
                  "%s: %u of %u", compilers[i], score.found, score.parallel);
    }
}

Test(values, optimizers_hide_no_dependence_and_no_exit)
{
    static const struct {
        const char *compiler;
        unsigned missed;
    } builds[] = {{"gcc -O0"},      {"gcc -O1"},      {"gcc -O3"},
                  {"clang-19 -O0"}, {"clang-19 -O1"}, {"clang-19 -O2", 1}};
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        struct score score = {0};
        check_program(builds[i].compiler, TESTS_DIRECTORY "/programs/subjects/plain/disguises.c",
                      &score);
        cr_expect_geq(score.found + builds[i].missed, score.parallel, "%s", builds[i].compiler);
    }
}
