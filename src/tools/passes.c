#include "tools/passes.h"

#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/shards.h"

#include <sd3/sd3.h>

static const double margin = 1.15;

/*
 * How many parts to try after `parts` did not fit. If memory grows evenly, how far the pass came
 * tells. But it mostly grows fastest at first, and an early failure costs less than needless
 * passes, so they are at most doubled. If the last step gained nothing, it is time to hurry.
 */
static uint64_t more_parts(uint64_t parts, struct pass failed, uint64_t events_before)
{
    if (parts > 1 && failed.events <= events_before + events_before / 16)
        return 4 * parts;
    return 2 * failed.progress <= margin ? 2 * parts
                                         : 1 + (uint64_t)((double)parts * margin / failed.progress);
}

static struct pass run_part(struct passes *passes, struct shard_name part)
{
    struct pass pass = passes->run(passes->context, part);
    if (pass.shortage) {
        sd3_profile_destroy(pass.profile);
        pass.profile = NULL;
    }
    passes->count += pass.profile != NULL;
    return pass;
}

/* The parts of a shard, once merged, stand for it. */
static sd3_profile *as_shard(sd3_profile *profile, struct shard_name name)
{
    if (!profile || !profile->shards)
        return profile;
    sd3_shards *shards = sd3_profile_allocate(profile, 1, sizeof *shards);
    uint32_t *present = sd3_profile_allocate(profile, 1, sizeof *present);
    if (!shards || !present) {
        complain("%s", sd3_status_text(SD3_E_MEMORY));
        sd3_profile_destroy(profile);
        return NULL;
    }
    *present = name.index;
    *shards = (sd3_shards){name.count, present, 1, profile->shards->fingerprint};
    profile->shards = shards;
    return profile;
}

/* Shards are mostly alike, so the first part finds the number for all. Any other that does not fit
   is divided by itself. */
static sd3_profile *divide(struct passes *passes, struct shard_name shard, struct pass pass,
                           uint32_t most_parts)
{
    uint32_t parts = 1;
    for (uint64_t events_before = 0; pass.shortage;) {
        passes->is_hopeless = parts >= most_parts;
        if (passes->is_hopeless)
            return NULL;
        parts = (uint32_t)min_u64(more_parts(parts, pass, events_before), most_parts);
        events_before = pass.events;
        pass = run_part(passes, (struct shard_name){shard.index, shard.count * parts});
    }
    sd3_profile *sum = pass.profile;
    for (uint32_t part = 1; part < parts && sum; part++) {
        struct shard_name name = {shard.index + part * shard.count, shard.count * parts};
        pass = run_part(passes, name);
        if (pass.shortage)
            pass.profile = divide(passes, name, pass, most_parts / parts);
        if (!pass.profile) {
            sd3_profile_destroy(sum);
            return NULL;
        }
        add_shards(&sum, "an earlier pass over the trace", pass.profile, "the latest");
    }
    return as_shard(sum, shard);
}

sd3_profile *take_passes(struct passes *passes, struct shard_name shard, struct pass failed)
{
    return divide(passes, shard, failed,
                  (uint32_t)min_u64(MOST_PASSES, SD3_MAX_SHARDS / shard.count));
}
