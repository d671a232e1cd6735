/*
 * A profile is the same whether loops travel as nests or access by access. verdicts_test.c checks
 * that too, for its own programs. SD3_TEST_SEED and SD3_TEST_COUNT choose the random programs.
 */
#include "nest_generator.h"
#include "profiles.h"

#include "support/harness.h"

#include <inttypes.h>
#include <string.h>

SCRATCH_SUITE(nests);

enum {
    NESTS_PER_PROGRAM = 40
};

static const char *wrapper_for(const char *path)
{
    const char *suffix = strrchr(path, '.');
    if (strcmp(suffix, ".f90") == 0)
        return "sd3-fc";
    return strcmp(suffix, ".c") == 0 ? "sd3-cc -fverify-intermediate-code"
                                     : "sd3-c++ -fverify-intermediate-code";
}

/* Returns how many loops the compiler made one record of. */
static long expect_same_both_ways(const char *path, const char *options, const char *argument)
{
    succeed("%s -w %s -mllvm -sd3-strided-loops=false %s -lm && " PROFILE
            "./a.out %s >plain.txt && "
            "mv profile.json plain.json",
            wrapper_for(path), strstr(options, "-fwrapv") ? "-fwrapv" : "", path, argument);
    return strtol(succeed("%s -w %s -Rpass=sd3 %s -lm 2>remarks.txt && " PROFILE "./a.out %s | "
                          "cmp - plain.txt >&2 && cmp profile.json plain.json >&2 && "
                          "awk '/one record/ { n++ } END { print n + 0 }' remarks.txt",
                          wrapper_for(path), options, path, argument),
                  NULL, 10);
}

/* Each run has addresses of its own, which pointers count by and cache lines depend on. A call in a
   record has no work but its loops'. */
static void expect_same_details_both_ways(const char *path)
{
    for (int is_strided = 0; is_strided < 2; is_strided++)
        succeed("%s -w -mllvm -sd3-strided-loops=%d %s -lm && "
                "sd3-run --nests --format json -o profile.json ./a.out >/dev/null && "
                "sed -E 's/\"address\": *[0-9]+|\"index\": *[0-9]{12,}|\"work\": *\\[[^]]*\\]//g; "
                "s/lines\": *[0-9.]+//g' "
                "profile.json >%d.json",
                wrapper_for(path), is_strided, path, is_strided);
    succeed("grep -q witness 1.json && cmp 0.json 1.json >&2");
}

static void write_program(const char *path, uint64_t seed)
{
    FILE *source = fopen(path, "w");
    REQUIRE(source);
    write_random_nests(source, seed, NESTS_PER_PROGRAM);
    REQUIRE(fclose(source) == 0);
}

Test(nests, records_give_the_vectors_and_contexts_of_their_accesses)
{
    write_program("random.c", first_seed());
    expect_same_details_both_ways("random.c");
    expect_same_details_both_ways(SUBJECTS "details/nest_facts.c");
    expect_same_details_both_ways(SUBJECTS "details/nest_facts.cpp");
    expect_same_details_both_ways(SUBJECTS "details/nest_facts.f90");
    expect_same_details_both_ways(SUBJECTS "details/inlined.c");
}

Test(nests, random_nests_give_the_profile_of_their_accesses)
{
    static const char *const options[] = {"-O0", "-O1", "-O0 -fwrapv"};
    uint64_t first = first_seed();
    uint64_t count = case_count(3);
    for (uint64_t seed = first; seed - first < count; seed++) {
        char path[64];
        snprintf(path, sizeof path, "seed%" PRIu64 ".c", seed);
        write_program(path, seed);
        cr_expect(expect_same_both_ways(path, options[seed % 3], "") > NESTS_PER_PROGRAM / 2);
    }
}

Test(nests, the_benchmark_gives_the_profile_of_its_accesses)
{
    char *list = read_file(TESTS_DIRECTORY "/bench/programs/list.txt");
    unsigned programs = 0;
    for (char *lines = list, *line; (line = strsep(&lines, "\n"));) {
        char name[64], kind[16], small[16], path[128];
        if (*line == '#' || sscanf(line, "%63s %15s %*s %15s", name, kind, small) != 3)
            continue;
        snprintf(path, sizeof path, "\"$TESTS\"/bench/programs/%s", name);
        long records = expect_same_both_ways(path, "-O0", small);
        cr_expect(records > 0 || strcmp(kind, "regular") != 0, "%s has no nest", name);
        programs++;
    }
    cr_expect(programs > 0);
    free(list);
}

Test(nests, array_assignments_travel_whole_in_both_forms_of_trace)
{
    succeed("sd3-fc " SUBJECTS "nests.f90 && "
            "sd3-run --format json -o profile.json --record events.zst ./a.out && "
            "sd3-replay --dump events.zst >events.txt && grep -q '^ *bare 24' events.txt");
    succeed("sd3-replay --format json events.zst | cmp - profile.json");
    succeed("sd3-replay --format json events.txt | cmp - profile.json");
}
