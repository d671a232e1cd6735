#include "tracers/reader/hold.h"

#include "base/process_memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A hold may have this much on a guess, */
    FREE_WORDS = 1 << 16,
    /* and, if it looks promising, the more of this and so many times the analyzer's memory. */
    MODEST_WORDS = 1 << 20,
    SHARE_OF_MEMORY = 2,
    PARTS_OF_LIMIT = 4, /* It never has more than one. */
    /* A repeat costs a little. It must spare so many words, of which a nest is worth some. */
    FEWEST_SPARED_WORDS = 8192,
    WORDS_IN_NEST = 256
};

static struct cadence *cadence_of(const struct hold *hold, uint64_t opener)
{
    return &hold->cadences.items[opener - FIRST_SEGMENT];
}

static bool can_afford(const struct hold *hold, uint64_t words)
{
    if (words > hold->memory_limit / sizeof(uint64_t) / PARTS_OF_LIMIT)
        return false;
    return words <= MODEST_WORDS || words / SHARE_OF_MEMORY + hold->block.count <=
                                        measure_process_memory().resident / sizeof(uint64_t);
}

static struct stretch held_words(const struct hold *hold)
{
    return (struct stretch){hold->block.words, hold->block.count};
}

/* False if so many more words do not deserve the room, or cannot have it. */
static bool make_room(struct hold *hold, size_t count)
{
    struct held_block *block = &hold->block;
    size_t wanted = block->count + count, capacity = max_u64(FREE_WORDS, wanted + wanted / 8);
    if (wanted <= block->capacity)
        return true;
    if (wanted > FREE_WORDS &&
        (!can_afford(hold, wanted) ||
         !cadence_encourages(cadence_of(hold, hold->opener), &hold->samples, held_words(hold))))
        return false;
    uint64_t *grown = reallocarray(block->words, capacity, sizeof *grown);
    if (grown) {
        block->words = grown;
        block->capacity = capacity;
    }
    return grown;
}

static void append(struct hold *hold, const uint64_t *words, size_t count)
{
    memcpy(hold->block.words + hold->block.count, words, count * sizeof *words);
    hold->block.count += count;
    hold->place = block_end(&hold->block);
}

/* Sends the times that the block has come whole. */
static enum read_status send_blocks(struct hold *hold, struct decoder *decoder)
{
    const struct held_block *block = &hold->block;
    struct cadence *cadence = cadence_of(hold, hold->opener);
    uint64_t spared = hold->times > 2 ? hold->times - 2 : 0;
    bool pays = spared * (block->count + hold->nests * WORDS_IN_NEST) >= FEWEST_SPARED_WORDS;
    enum read_status status = pays ? block_repeat(block, decoder, hold->times) : READ_OK;
    for (uint64_t i = 0; !pays && i < hold->times && !status; i++)
        status = block_send(block, decoder, block_end(block));
    if (pays)
        hold->latest_repeat = cadence->offset;
    cadence_learn(cadence, pays ? hold->iterations : 0);
    hold->times = hold->nests = hold->iterations = 0;
    hold->depth = 0;
    hold->inner.opener = 0;
    return status;
}

static enum read_status send_rest(struct hold *hold, struct decoder *decoder)
{
    enum read_status status = block_send(&hold->block, decoder, hold->place);
    hold->position = NULL;
    hold->place = (struct place){0};
    hold->block.count = hold->block.folds.count = 0;
    if (hold->block.capacity > FREE_WORDS)
        block_free(&hold->block);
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

/* The iterations in the block that a record's loop has repeated, or 0. */
static unsigned proven_block(const struct hold *hold, const struct segment *segment,
                             uint64_t number)
{
    return segment->is_opener && number - FIRST_SEGMENT < hold->cadences.capacity
               ? cadence_of(hold, number)->proven
               : 0;
}

static bool is_at_boundary(const struct hold *hold, const struct catalog *catalog,
                           const uint64_t *next, const uint64_t *end)
{
    return hold->depth == 0 && whole_segment(catalog, next, end) && *next == hold->opener;
}

/* Returns the end of some records that belong in the block. Only the first may start one of its
   iterations or a fold. There are none if it is not whole, is the runtime's, or leaves the loop. */
static uint64_t *walk(struct hold *hold, const struct catalog *catalog, uint64_t *first,
                      const uint64_t *end)
{
    bool starts_iteration = is_at_boundary(hold, catalog, first, end);
    hold->iterations += starts_iteration;
    for (uint64_t *next = first;; starts_iteration = false) {
        const struct segment *segment = whole_segment(catalog, next, end);
        if (!segment || (!starts_iteration && segment->loops_needed > hold->depth) ||
            (next != first && proven_block(hold, segment, *next)))
            return next;
        hold->depth += segment->depth_change;
        hold->nests += segment->is_nest;
        next += segment->record_words;
    }
}

/* Walks the end of the block, which was only compared. False if a chunk was cut in mid-record. */
static bool walk_from(struct hold *hold, const struct catalog *catalog, size_t first)
{
    uint64_t *next = hold->block.words + first, *end = hold->block.words + hold->block.count;
    for (uint64_t *after; (after = walk(hold, catalog, next, end)) != next;)
        next = after;
    return next == end;
}

/* Notes an iteration of an inner loop. True if those before it are now a fold, of unknown times. */
static bool open_fold(struct hold *hold, uint64_t opener, unsigned iterations)
{
    struct held_block *block = &hold->block;
    struct inner_loop *inner = &hold->inner;
    if (inner->opener != opener || inner->depth != hold->depth) {
        *inner = (struct inner_loop){opener, hold->depth, block->count};
        return false;
    }
    if (++inner->iterations < iterations ||
        !ARRAY_PUSH(block->folds, (struct fold){inner->first, block->count, SD3_MAX_ITERATIONS}))
        return false;
    hold->place = (struct place){inner->first, block->folds.count - 1, 1};
    inner->opener = 0;
    return true;
}

/* The part of the fold that has come again is copied to the end, and may start the next. */
static enum read_status close_fold(struct hold *hold, struct decoder *decoder, uint64_t offset)
{
    struct held_block *block = &hold->block;
    struct fold *fold = &block->folds.items[hold->place.fold];
    size_t first = fold->first, count = hold->place.word - first;
    if (!make_room(hold, count))
        return release_hold(hold, decoder, hold->position);
    fold->times = hold->place.time;
    if (fold->times > 2)
        hold->latest_repeat = offset;
    block->folds.count -= fold->times == 1;
    hold->inner = (struct inner_loop){count ? block->words[first] : 0, hold->depth, block->count};
    append(hold, block->words + first, count);
    return walk_from(hold, &decoder->catalog, hold->inner.first)
               ? READ_OK
               : release_hold(hold, decoder, hold->position);
}

/* While the block's end is not known. */
static enum read_status gather(struct hold *hold, struct decoder *decoder, uint64_t **next,
                               const uint64_t *end, uint64_t offset)
{
    const struct catalog *catalog = &decoder->catalog;
    if (hold->place.fold < hold->block.folds.count)
        return block_match(&hold->block, &hold->place, next, end)
                   ? READ_OK
                   : close_fold(hold, decoder, offset);
    if (is_at_boundary(hold, catalog, *next, end) && hold->iterations &&
        hold->iterations >=
            cadence_block(cadence_of(hold, hold->opener), &hold->samples, held_words(hold))) {
        hold->times = 1;
        hold->place = (struct place){0};
        return READ_OK;
    }
    const struct segment *segment = whole_segment(catalog, *next, end);
    unsigned inner_block = segment && hold->depth > 0 ? proven_block(hold, segment, **next) : 0;
    if (inner_block && open_fold(hold, **next, inner_block))
        return READ_OK;

    size_t count = (size_t)(walk(hold, catalog, *next, end) - *next);
    if (count == 0 || !make_room(hold, count))
        return release_hold(hold, decoder, hold->position);
    append(hold, *next, count);
    *next += count;
    return READ_OK;
}

/* The block that was being compared, up to `offset`, becomes the one to hold. */
static enum read_status start_again(struct hold *hold, struct decoder *decoder, uint64_t offset)
{
    struct cadence *cadence = cadence_of(hold, hold->opener);
    struct place place = hold->place;
    enum read_status status = send_blocks(hold, decoder);
    if (status || cadence->rest || place.word == 0 || place.fold || place.time)
        return status ? status : send_rest(hold, decoder);
    cadence_beat(cadence, hold->position->thread, offset - place.word);
    hold->block.count = place.word;
    hold->block.folds.count = 0;
    return walk_from(hold, &decoder->catalog, 0) ? READ_OK : send_rest(hold, decoder);
}

static enum read_status compare(struct hold *hold, struct decoder *decoder, uint64_t **next,
                                const uint64_t *end, uint64_t offset)
{
    if (hold->times == SD3_MAX_ITERATIONS || !block_match(&hold->block, &hold->place, next, end))
        return start_again(hold, decoder, offset);
    if (hold->place.word == hold->block.count) {
        hold->times++;
        hold->place = (struct place){0};
    }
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
        (cadence->proven || cadence->has_repeats || can_afford(hold, cadence->periods[0]))) {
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
                                 : gather(hold, decoder, &next, end, offset);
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
    block_free(&hold->block);
    free(hold->cadences.items);
}
