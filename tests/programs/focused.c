#include "focused.h"

#include "support/harness.h"
#include "support/random.h"

#include <limits.h>
#include <string.h>

struct comparison {
    const char *path;
    json_object *full;
    new_pragma_check *check;
    char *options;
};

static json_object *same_loop(json_object *profile, json_object *loop)
{
    json_object *other, *found = NULL;
    FOR_EACH(other, member(profile, "loops"))
    {
        if (strcmp(text_of(other, "name"), text_of(loop, "name")) != 0)
            continue;
        if (found)
            return NULL; /* The loops of one macro cannot be told apart. */
        found = other;
    }
    return found;
}

static void print_site(FILE *text, json_object *profile, json_object *item, const char *key)
{
    json_object *site =
        json_object_array_get_idx(member(profile, "sites"), (size_t)number_of(item, key));
    fprintf(text, " %s %s", text_of(site, "name"), text_of(site, "variable"));
}

/* All that must not depend on the focus. The caller frees it. */
static char *describe(json_object *profile, json_object *loop)
{
    char *result;
    size_t size;
    FILE *text = open_memstream(&result, &size);
    if (!text)
        abort();
    fprintf(text, "%s invocations, %s iterations, %s work, %s accesses\n",
            text_of(loop, "invocations"), text_of(loop, "iterations"), text_of(loop, "work"),
            text_of(loop, "accesses"));
    json_object *item;
    FOR_EACH(item, member(loop, "hazards"))
    {
        print_site(text, profile, item, "site");
        fprintf(text, " %s\n", text_of(item, "kind"));
    }
    FOR_EACH(item, member(profile, "dependences"))
    {
        if (!member(item, "loop") || number_of(item, "loop") != number_of(loop, "id"))
            continue;
        print_site(text, profile, item, "source");
        print_site(text, profile, item, "sink");
        fprintf(text, " %s %s %s %s\n", text_of(item, "type"), text_of(item, "carried"),
                text_of(item, "bytes"), text_of(item, "distance"));
    }
    REQUIRE(fclose(text) == 0);
    return result;
}

static bool has_verdict(json_object *loop, const char *verdict)
{
    return strcmp(text_of(loop, "verdict"), verdict) == 0;
}

static void compare_loop(const struct comparison *comparison, json_object *focused,
                         json_object *loop, bool checks_pragma)
{
    json_object *whole = same_loop(comparison->full, loop);
    const char *name = text_of(loop, "name"), *pragma = text_of(loop, "pragma");
    if (!whole)
        return;
    cr_expect(!has_verdict(loop, "parallel") || has_verdict(whole, "parallel"),
              "%s is parallel only with %s", name, comparison->options);
    if (strcmp(text_of(loop, "coverage"), "sometimes") == 0) {
        cr_expect(!has_verdict(loop, "parallel"), "%s with %s", name, comparison->options);
        return;
    }
    char *expected = describe(comparison->full, whole), *found = describe(focused, loop);
    cr_expect_str_eq(found, expected, "%s with %s has\n%sfor\n%s", name, comparison->options, found,
                     expected);
    free(expected);
    free(found);
    if (checks_pragma && *pragma && strcmp(pragma, text_of(whole, "pragma")) != 0 &&
        strcmp(text_of(loop, "file"), comparison->path) == 0)
        comparison->check(comparison->path, (int)number_of(loop, "line"), pragma);
}

static void compare_profile(const struct comparison *comparison, const char *path,
                            bool checks_pragmas)
{
    json_object *focused = json_object_from_file(path), *loop;
    cr_expect(json_object_get_boolean(member(focused, "complete")), "%s", comparison->options);
    FOR_EACH(loop, member(comparison->full, "loops"))
    {
        char option[PATH_MAX];
        snprintf(option, sizeof option, "'%s'", text_of(loop, "name"));
        json_object *chosen = same_loop(focused, loop);
        if (strstr(comparison->options, option) && same_loop(comparison->full, loop))
            cr_expect(chosen && strcmp(text_of(chosen, "coverage"), "sometimes") != 0,
                      "%s was not watched", option);
    }
    FOR_EACH(loop, member(focused, "loops"))
    {
        compare_loop(comparison, focused, loop, checks_pragmas);
    }
    json_object_put(focused);
}

/* Chooses one loop in `rarity`, and at least one. */
static void compare_some(struct comparison *comparison, struct random *random, unsigned rarity)
{
    json_object *loops = member(comparison->full, "loops"), *loop;
    size_t size, certain = random_below(random, json_object_array_length(loops));
    FILE *options = open_memstream(&comparison->options, &size);
    REQUIRE(options != NULL);
    FOR_EACH(loop, loops)
    {
        if (loop_index == certain || random_one_in(random, rarity))
            fprintf(options, " --loop '%s'", text_of(loop, "name"));
    }
    REQUIRE(fclose(options) == 0);
    write_file("options", comparison->options);
    succeed("eval \"set -- $(cat options)\" && sd3-run \"$@\" -j1 --format json -o focused.json "
            "--record focused.zst ./traced | cmp - native.txt && "
            "sd3-replay -j1 --format json focused.zst | cmp - focused.json && "
            "sd3-replay \"$@\" -j1 --format json -o sieved.json events.zst # %s",
            comparison->path);
    compare_profile(comparison, "focused.json", rarity == 1);
    compare_profile(comparison, "sieved.json", false);
    free(comparison->options);
}

/* A jump or an exit loses the iterations of the invocations that it ends. */
static void compare_survey(const struct comparison *comparison, const char *command)
{
    json_object *survey = json_tokener_parse(succeed("%s", command)), *loop;
    cr_expect_eq(json_object_array_length(member(survey, "loops")),
                 json_object_array_length(member(comparison->full, "loops")), "%s: %s",
                 comparison->path, command);
    FOR_EACH(loop, member(survey, "loops"))
    {
        json_object *whole = same_loop(comparison->full, loop);
        if (!whole)
            continue;
        bool may_be_cut = has_hazard(comparison->full, whole, "early-exit", "throw") ||
                          has_hazard(comparison->full, whole, "early-exit", "longjmp") ||
                          has_hazard(comparison->full, whole, "early-exit", "goto") ||
                          has_hazard(comparison->full, whole, "early-exit", "exit");
        static const char *const keys[] = {"invocations", "iterations", "work"};
        for (size_t i = 0; i < (may_be_cut ? 1 : 3); i++)
            cr_expect_eq(number_of(loop, keys[i]), number_of(whole, keys[i]),
                         "%s: %s has %s %s, for %s", command, text_of(loop, "name"),
                         text_of(loop, keys[i]), keys[i], text_of(whole, keys[i]));
    }
    json_object_put(survey);
}

void compare_focused_runs(const char *path, json_object *full, new_pragma_check *check)
{
    struct comparison comparison = {path, full, check};
    const char *count = getenv("SD3_TEST_COUNT");
    struct random random = {strlen(strrchr(path, '/'))};
    for (unsigned round = 0; round < (count ? strtoul(count, NULL, 10) : 2); round++)
        compare_some(&comparison, &random, 1 + 2 * round);
    compare_survey(&comparison, "sd3-run --survey --format json -o survey.json ./traced | "
                                "cmp - native.txt && cat survey.json");
    compare_survey(&comparison, "sd3-replay --survey --format json events.zst");
}
