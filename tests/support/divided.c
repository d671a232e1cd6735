#include "support/divided.h"

#include "support/harness.h"
#include "support/profile_text.h"
#include "support/random.h"

#include <sd3/merge.h>

#include <string.h>

enum {
    MOST_SHARDS = 5
};

static sd3_profile *profile_of_shard(sd3_options options, shard_feeder *feed, void *context)
{
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    feed(session, options.shard, context);
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK);
    sd3_session_destroy(session);
    for (size_t i = 0; i < profile->loop_count; i++)
        REQUIRE(profile->loops[i].verdict != SD3_PARALLEL);
    return profile;
}

sd3_profile *merge_of_shards(sd3_options options, uint64_t seed, shard_feeder *feed, void *context)
{
    struct random random = {~seed};
    uint32_t count = (uint32_t)RANDOM_PICK(&random, 2, 2, 2, 3, 4, MOST_SHARDS);
    sd3_named_profile parts[MOST_SHARDS] = {0};
    options.shard_count = count;
    for (uint32_t i = 0; i < count; i++) {
        options.shard = (uint32_t)((i + seed) % count);
        options.engine = random_one_in(&random, 8) ? SD3_ENGINE_PAIRWISE : SD3_ENGINE_SD3;
        options.jobs = (unsigned)RANDOM_PICK(&random, 1, 1, 2, 3);
        parts[i] = (sd3_named_profile){profile_of_shard(options, feed, context), "a shard"};
    }
    sd3_profile *merged;
    sd3_problem problem;
    if (sd3_merge_profiles(parts, count, &merged, &problem) != SD3_OK)
        fprintf(stderr, "%s\n", problem.text);
    for (uint32_t i = 0; i < count; i++)
        sd3_profile_destroy((sd3_profile *)parts[i].profile);
    return merged;
}

bool shards_give(const char *expected, uint64_t seed, shard_feeder *feed, void *context)
{
    sd3_profile *merged = merge_of_shards((sd3_options){0}, seed, feed, context);
    char *actual = merged ? profile_text(merged) : NULL;
    bool is_same = actual && strcmp(expected, actual) == 0;
    if (actual && !is_same)
        print_first_difference(stderr, expected, actual);
    free(actual);
    sd3_profile_destroy(merged);
    return is_same;
}
