#include "report/diagnosis.h"

#include "report/inquiry.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_SHARD_RANGES = 32
};

static const char *phrase_trips(const struct inquiry *inquiry)
{
    struct phrases *phrases = inquiry->phrases;
    const sd3_loop *loop = inquiry->loop;
    const char *trips = sd3i_phrase_count(phrases, loop->iterations, "iteration", "iterations");
    if (loop->invocations > 1)
        trips =
            sd3i_phrase(phrases, "%s in %s invocations, %s in the longest", trips,
                        sd3i_group(loop->invocations).text, sd3i_group(loop->most_iterations).text);
    if (inquiry->profile->threads > 1)
        trips = sd3i_phrase(phrases, "%s, on %s", trips,
                            sd3i_phrase_count(phrases, loop->threads, "thread", "threads"));
    return trips;
}

static const sd3_input *find_blocking_input(const sd3_profile *profile, const sd3_loop *loop)
{
    for (size_t i = 0; loop->verdict != SD3_PARALLEL && i < loop->run_count; i++)
        if (loop->runs[i].verdict == loop->verdict)
            return &profile->inputs[loop->runs[i].input];
    return NULL;
}

bool sd3i_diagnose(const sd3_profile *profile, const sd3_loop *loop, size_t most,
                   struct diagnosis *diagnosis)
{
    *diagnosis = (struct diagnosis){.pragma = loop->pragma,
                                    .blocked_by = find_blocking_input(profile, loop)};
    struct inquiry inquiry = {profile, loop, most, diagnosis, &diagnosis->phrases};
    diagnosis->trips = phrase_trips(&inquiry);
    if (loop->verdict != SD3_PARALLEL)
        sd3i_find_reasons(&inquiry);
    sd3i_find_remarks(&inquiry);
    return !diagnosis->phrases.out_of_memory;
}

void sd3i_forget_diagnosis(struct diagnosis *diagnosis)
{
    free(diagnosis->reasons.items);
    free(diagnosis->remarks.items);
    free(diagnosis->omissions.items);
    sd3i_forget_phrases(&diagnosis->phrases);
}

const char *sd3i_phrase_missing_shards(struct phrases *phrases, const sd3_shards *shards)
{
    const char *list = "";
    size_t ranges = 0;
    for (size_t i = 0; i <= shards->present_count; i++) {
        uint32_t first = i ? shards->present[i - 1] + 1 : 0;
        uint32_t end = i < shards->present_count ? shards->present[i] : shards->count;
        if (first == end || ranges++ >= MOST_SHARD_RANGES)
            continue;
        list = sd3i_phrase(phrases, "%s%s%" PRIu32, list, ranges > 1 ? ", " : "", first);
        if (end - first > 1)
            list = sd3i_phrase(phrases, "%s-%" PRIu32, list, end - 1);
    }
    bool is_one = shards->count - shards->present_count == 1;
    return sd3i_phrase(phrases, "%s %s%s of %" PRIu32 " %s missing", is_one ? "shard" : "shards",
                       list, ranges > MOST_SHARD_RANGES ? " and others" : "", shards->count,
                       is_one ? "is" : "are");
}
