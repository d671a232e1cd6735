#include "tracers/reader/hold.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A hold may have this much on a guess, */
    FREE_WORDS = 1 << 16,
    /* and, if it looks promising, the more of this and so many times the analyzer's memory. */
    MODEST_WORDS = 1 << 20,
    SHARE_OF_MEMORY = 2,
    /* A repeat costs a little. It must spare so many words, of which a nest is worth some. */
    FEWEST_SPARED_WORDS = 8192,
    WORDS_IN_NEST = 256
};

static struct cadence *cadence_of(const struct hold *hold, uint64_t opener)
{
    return &hold->cadences.items[opener - FIRST_SEGMENT];
}

static size_t resident_words(void)
{
    char line[128] = "", *rest;
    FILE *file = fopen("/proc/self/statm", "re");
    if (file) {
        (void)!fgets(line, sizeof line, file);
        (void)fclose(file);
    }
    (void)!strtoull(line, &rest, 10);
    size_t pages = strtoul(rest, NULL, 10);
    return pages * (size_t)getpagesize() / sizeof(uint64_t);
}

static bool can_afford(const struct hold *hold, uint64_t words)
{
    return words <= MODEST_WORDS || words / SHARE_OF_MEMORY + hold->count <= resident_words();
}

/* False, with nothing done, if the words do not deserve the room or cannot have it. */
static bool append(struct hold *hold, const uint64_t *words, size_t count)
{
    size_t wanted = hold->count + count;
    if (wanted > hold->capacity) {
        size_t capacity = max_u64(FREE_WORDS, wanted + wanted / 8);
        if (wanted > FREE_WORDS &&
            (!can_afford(hold, wanted) ||
             !cadence_encourages(cadence_of(hold, hold->opener), &hold->samples,
                                 (struct stretch){hold->words, hold->count})))
            return false;
        uint64_t *grown = reallocarray(hold->words, capacity, sizeof *grown);
        if (!grown)
            return false;
        hold->words = grown;
        hold->capacity = capacity;
    }
    memcpy(hold->words + hold->count, words, count * sizeof *words);
    hold->count = wanted;
    return true;
}

static enum read_status send_words(struct decoder *decoder, uint64_t *words, size_t count)
{
    return decode_records(decoder, &words, words + count, false);
}

struct playing {
    const struct hold *hold;
    struct decoder *decoder;
    sd3_receiver *receive;
    void *target;
    sd3_status status;
};

static bool apply_played(void *context, const sd3_message *message)
{
    struct playing *playing = context;
    playing->status = playing->receive(playing->target, message);
    return !playing->status;
}

static sd3_status play(void *context, sd3_receiver *receive, void *target)
{
    struct playing *playing = context;
    struct sink sink = playing->decoder->sink;
    int64_t depth = playing->decoder->position->depth;
    playing->receive = receive;
    playing->target = target;
    playing->decoder->sink = (struct sink){apply_played, playing};
    enum read_status status =
        send_words(playing->decoder, playing->hold->words, playing->hold->count);
    playing->decoder->sink = sink;
    playing->decoder->position->depth = depth; /* A recording that fails stops in mid-block. */
    /* The records were checked as they were walked. */
    return status == READ_NO_MEMORY ? SD3_E_MEMORY : playing->status;
}

/* Sends the whole blocks, and leaves what has come of the next as all that is held. */
static enum read_status send_blocks(struct hold *hold, struct decoder *decoder)
{
    uint64_t spared = hold->times > 2 ? hold->times - 2 : 0;
    bool pays = spared * (hold->count + hold->nests * WORDS_IN_NEST) >= FEWEST_SPARED_WORDS;
    enum read_status status = READ_OK;
    if (pays) {
        struct playing playing = {hold, decoder};
        hold->latest_repeat = cadence_of(hold, hold->opener)->offset;
        status =
            sink_apply(decoder->sink, &(sd3_message){SD3_MESSAGE_REPEAT,
                                                     .as.repeat = {hold->times, play, &playing}});
    }
    for (uint64_t i = 0; !pays && i < hold->times && !status; i++)
        status = send_words(decoder, hold->words, hold->count);
    cadence_learn(cadence_of(hold, hold->opener), pays ? hold->iterations : 0);
    if (hold->times)
        hold->count = hold->matched;
    hold->times = hold->matched = hold->nests = hold->iterations = 0;
    hold->depth = 0;
    return status;
}

static enum read_status send_rest(struct hold *hold, struct decoder *decoder)
{
    enum read_status status = hold->count ? send_words(decoder, hold->words, hold->count) : READ_OK;
    hold->position = NULL;
    hold->count = 0;
    if (hold->capacity > FREE_WORDS) {
        free(hold->words);
        hold->words = NULL;
        hold->capacity = 0;
    }
    return status;
}

enum read_status release_hold(struct hold *hold, struct decoder *decoder,
                              const struct position *position)
{
    if (hold->position != position)
        return READ_OK;
    enum read_status status = send_blocks(hold, decoder);
    return status ? status : send_rest(hold, decoder);
}

/* Takes the record at `*next` as part of the block, and then those up to the first that concerns
   the block's loop, is not whole, or is the runtime's own. */
static void walk(struct hold *hold, const struct catalog *catalog, uint64_t **next,
                 const uint64_t *end, bool starts_iteration)
{
    hold->iterations += starts_iteration;
    for (const struct segment *segment; (segment = whole_segment(catalog, *next, end)) &&
                                        (starts_iteration || segment->loops_needed <= hold->depth);
         starts_iteration = false) {
        hold->depth += segment->depth_change;
        hold->nests += segment->is_nest;
        *next += segment->record_words;
    }
}

static bool is_at_boundary(const struct hold *hold, const struct catalog *catalog,
                           const uint64_t *next, const uint64_t *end)
{
    return hold->depth == 0 && whole_segment(catalog, next, end) && *next == hold->opener;
}

/* While the block's end is not known. */
static enum read_status gather(struct hold *hold, struct decoder *decoder, uint64_t **next,
                               const uint64_t *end)
{
    bool starts_iteration = is_at_boundary(hold, &decoder->catalog, *next, end);
    if (starts_iteration && hold->iterations &&
        hold->iterations >= cadence_block(cadence_of(hold, hold->opener), &hold->samples,
                                          (struct stretch){hold->words, hold->count})) {
        hold->times = 1;
        return READ_OK;
    }
    uint64_t *after = *next;
    walk(hold, &decoder->catalog, &after, end, starts_iteration);
    if (after == *next || !append(hold, *next, (size_t)(after - *next)))
        return release_hold(hold, decoder, hold->position);
    *next = after;
    return READ_OK;
}

/* The block that was being compared becomes the one to hold. It starts at `offset`. */
static enum read_status start_again(struct hold *hold, struct decoder *decoder, uint64_t offset)
{
    struct cadence *cadence = cadence_of(hold, hold->opener);
    enum read_status status = send_blocks(hold, decoder);
    if (status || cadence->rest || hold->count == 0)
        return status ? status : send_rest(hold, decoder);
    cadence_beat(cadence, hold->position->thread, offset);
    uint64_t *next = hold->words, *end = next + hold->count;
    while (is_at_boundary(hold, &decoder->catalog, next, end))
        walk(hold, &decoder->catalog, &next, end, true);
    return next == end ? READ_OK : send_rest(hold, decoder);
}

/* A chunk and a block both end between records, so `matched` does too, unless the chunk is cut. */
static enum read_status compare(struct hold *hold, struct decoder *decoder, uint64_t **next,
                                const uint64_t *end, uint64_t offset)
{
    size_t count = min_u64(hold->count - hold->matched, (size_t)(end - *next));
    if (hold->times == SD3_MAX_ITERATIONS ||
        memcmp(hold->words + hold->matched, *next, count * sizeof **next) != 0)
        return start_again(hold, decoder, offset - hold->matched);
    *next += count;
    hold->matched = (hold->matched + count) % hold->count;
    hold->times += hold->matched == 0;
    return READ_OK;
}

/* An opener is next, and its thread has no hold. */
static enum read_status consider(struct hold *hold, struct decoder *decoder, uint64_t opener,
                                 uint64_t offset)
{
    if (!ARRAY_RESERVE(hold->cadences, decoder->catalog.segments.count))
        return READ_NO_MEMORY;
    struct cadence *cadence = cadence_of(hold, opener);
    cadence_beat(cadence, decoder->position->thread, offset);
    if (cadence_is_hopeless(cadence))
        return catalog_drop_opener(&decoder->catalog, opener, decoder->sink);
    if (!hold->position && decoder->position->depth > 0 &&
        cadence_invites(cadence, hold->latest_repeat) &&
        (cadence->proven || can_afford(hold, cadence->periods[0]))) {
        hold->position = decoder->position;
        hold->opener = opener;
    }
    return READ_OK;
}

enum read_status read_chunk(struct hold *hold, struct decoder *decoder, struct position *position)
{
    struct chunk *chunk = &decoder->chunk;
    enum read_status status = decode_switch(decoder, position);
    if (!status && chunk->length > CHUNK_WORDS) {
        status = release_hold(hold, decoder, position);
        return status ? status : READ_INVALID;
    }
    take_sample(&hold->samples, position->thread, position->words,
                (struct stretch){chunk->words, chunk->length});
    const uint64_t *end = chunk->words + chunk->length;
    for (uint64_t *next = chunk->words; next < end && !status;) {
        uint64_t offset = position->words + (uint64_t)(next - chunk->words);
        if (hold->position == position) {
            status = hold->times ? compare(hold, decoder, &next, end, offset)
                                 : gather(hold, decoder, &next, end);
            continue;
        }
        const struct segment *segment = whole_segment(&decoder->catalog, next, end);
        if (segment && segment->is_opener)
            status = consider(hold, decoder, *next, offset);
        if (!status && hold->position != position)
            status = decode_records(decoder, &next, end, true);
    }
    position->words += chunk->length;
    return status;
}

void hold_free(struct hold *hold)
{
    free(hold->words);
    free(hold->cadences.items);
}
