/* inputs.c - loading the shards that a profile covers, or the runs that it adds up. */
#include "report/load/parts.h"

#include "report/load/words.h"

#include <sd3/merge.h>

#include <stdlib.h>
#include <string.h>

enum {
    FINGERPRINT_DIGITS = 16
};

static void load_shards(const struct field *record)
{
    sd3_shards *shards = sd3i_load_allocate(record, 1, sizeof *shards);
    if (!shards)
        return;
    const size_t count = shards->count = sd3i_read_u32(record, "count");
    LOAD_ITEMS(record, "present", shards->present, shards->present_count, sd3i_load_index, &count);
    sd3i_demand(record, "present", shards->present_count > 0, "must name a shard");
    for (size_t i = 1; i < shards->present_count; i++)
        sd3i_demand(record, "present", shards->present[i - 1] < shards->present[i], "must rise");
    const char *digits = sd3i_need_text(record, "fingerprint");
    if (digits && sd3i_demand(record, "fingerprint",
                              strspn(digits, "0123456789abcdef") == FINGERPRINT_DIGITS &&
                                  !digits[FINGERPRINT_DIGITS],
                              "must be %d hex digits", FINGERPRINT_DIGITS))
        shards->fingerprint = strtoull(digits, NULL, 16);
    profile_of(record)->shards = shards;
}

static void load_input(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_input *input = target;
    const char *name = sd3i_read_text(item, "name");
    input->name = name ? name : "";
    input->complete = sd3i_need_boolean(item, "complete");
    input->work = sd3i_read_u64(item, "work");
    input->accesses = sd3i_read_u64(item, "accesses");
    sd3i_demand(item, "complete", input->complete || !profile_of(item)->complete,
                "is false, but the profile is complete");
}

void sd3i_load_inputs(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    struct field shards = sd3i_field(root, "shards");
    if (sd3i_has_field(root, "shards"))
        load_shards(&shards);
    if (sd3i_count_items(root, "inputs", SD3_MAX_INPUTS) &&
        sd3i_demand(root, "inputs", !profile->shards, "cannot be in a shard, which is of one run"))
        LOAD_ITEMS(root, "inputs", profile->inputs, profile->input_count, load_input, NULL);
}

static void load_run(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_loop_run *run = target;
    run->input = sd3i_need_index(item, "input", profile_of(item)->input_count);
    run->verdict = sd3i_need_word(item, "verdict", verdict_word);
    run->invocations = sd3i_need_u64(item, "invocations");
    run->iterations = sd3i_need_u64(item, "iterations");
    run->dependences = sd3i_read_u64(item, "dependences");
    sd3i_demand(item, "input", !item->index || run[-1].input < run->input, "is out of order");
}

void sd3i_load_runs(const struct field *record, sd3_loop *loop)
{
    if (sd3i_has_field(record, "runs"))
        LOAD_ITEMS(record, "runs", loop->runs, loop->run_count, load_run, NULL);
}
