/*
 * The open invocations cut the past into stretches, each with a table. Oldest first, they are: what
 * lies outside every loop; then, for each invocation, its finished iterations (the history table)
 * and its current one (the pending table).
 *
 * An access extends the last table. At `iter`, pending is checked against history and merged into
 * it; at `end`, history is checked against the parent's pending table and merged into that. So a
 * dependence is found when its two stretches meet, and the source's table says which loop it
 * belongs to and whether it is carried.
 */
#include "engine/pairwise/pairwise.h"

#include "base/array.h"
#include "engine/pairwise/pairwise_table.h"
#include "resources/account.h"

enum {
    WORD_SIZE = 8,
    WHOLE_WORD = 0xff,
    EFFORT_OF_WORD = 8
};

struct stretch {
    struct word_table table;
    struct seam seam; /* With whatever follows. It is carried after a history table. */
};

struct pairwise {
    ARRAY_OF(struct stretch) stretches; /* Those past the count keep empty tables for reuse. */
    struct records records;
    struct share share; /* Foreign bytes enter no table. */
};

static uint8_t bytes_in_word(struct range range, uint64_t word)
{
    unsigned bytes = WHOLE_WORD;
    if (word == range.first / WORD_SIZE)
        bytes &= (unsigned)WHOLE_WORD << range.first % WORD_SIZE;
    if (word == range.last / WORD_SIZE)
        bytes &= (unsigned)WHOLE_WORD >> (WORD_SIZE - 1 - range.last % WORD_SIZE);
    return (uint8_t)bytes;
}

static struct stretch *newest(const struct pairwise *engine)
{
    return &engine->stretches.items[engine->stretches.count - 1];
}

static bool push_stretch(struct pairwise *engine, uint32_t loop, bool carried)
{
    if (!ARRAY_RESERVE(engine->stretches, engine->stretches.count + 1))
        return false;
    engine->stretches.items[engine->stretches.count++].seam =
        (struct seam){.loop = loop, .carried = carried, .records = &engine->records};
    return true;
}

struct pairwise *sd3i_pairwise_create(struct share share)
{
    struct pairwise *engine = sd3i_calloc(1, sizeof *engine);
    if (engine && sd3i_records_init(&engine->records) && push_stretch(engine, SD3_NO_LOOP, false)) {
        engine->share = share;
        return engine;
    }
    sd3i_pairwise_destroy(engine);
    return NULL;
}

static void free_tables(struct pairwise *engine)
{
    for (size_t i = 0; i < engine->stretches.capacity; i++)
        sd3i_word_table_destroy(&engine->stretches.items[i].table);
}

void sd3i_pairwise_destroy(struct pairwise *engine)
{
    if (!engine)
        return;
    free_tables(engine);
    sd3i_free(engine->stretches.items);
    sd3i_records_destroy(&engine->records);
    sd3i_free(engine);
}

/* For a loop over words, which has done so many. */
static bool is_abandoned(uint64_t words)
{
    return UNLIKELY((uint8_t)words == UINT8_MAX) &&
           must_abandon_work((uint64_t)UINT8_MAX * EFFORT_OF_WORD);
}

static bool access_range(struct stretch *pending, uint32_t site, bool writes, struct range range)
{
    uint64_t first = range.first / WORD_SIZE;
    uint64_t last = range.last / WORD_SIZE;
    if (!sd3i_word_table_reserve(&pending->table, last - first + 1))
        return false;
    for (uint64_t word = first; word <= last; word++) {
        uint8_t bytes = bytes_in_word(range, word);
        const struct mark access[] = {
            {.role = writes ? SINK_WRITE : SINK_READ, .site = site, .bytes = bytes, .value = 1},
            {.role = writes ? SOURCE_WRITE : SOURCE_READ, .site = site, .bytes = bytes}};
        struct word_entry *entry = sd3i_word_table_enter(&pending->table, word);
        if (is_abandoned(word - first) ||
            !sd3i_word_cell_extend(&entry->cell, access, COUNT_OF(access), &pending->seam))
            return false;
    }
    return true;
}

/* Moves the cell where it can, so `from` may be left empty. */
static bool merge_entry(struct stretch *into, struct word_entry *from)
{
    if (!sd3i_word_table_reserve(&into->table, 1))
        return false;
    struct word_cell **cell = &sd3i_word_table_enter(&into->table, from->word)->cell;
    if (*cell)
        return sd3i_word_cell_extend(cell, from->cell->marks, from->cell->count, &into->seam);
    sd3i_word_cell_stamp(from->cell, into->seam.iteration);
    *cell = from->cell;
    from->cell = NULL;
    return true;
}

/* Checks a stretch against the one before it, and empties it into that. */
static bool merge_back(struct stretch *later)
{
    struct stretch *earlier = later - 1;
    if (!earlier->table.count && !earlier->seam.carried) {
        /* Nothing to check, and a pending table has no use for dates. */
        struct word_table empty = earlier->table;
        earlier->table = later->table;
        later->table = empty;
        return true;
    }
    for (size_t i = 0; i < later->table.count; i++)
        if (is_abandoned(i) ||
            (later->table.entries[i].cell && !merge_entry(earlier, &later->table.entries[i])))
            return false;
    sd3i_word_table_clear(&later->table);
    return true;
}

static bool next_iteration(struct pairwise *engine)
{
    struct stretch *pending = newest(engine);
    struct stretch *history = pending - 1;
    bool merged = merge_back(pending);
    history->seam.iteration++;
    return merged;
}

static bool end_loop(struct pairwise *engine)
{
    struct stretch *pending = newest(engine);
    engine->stretches.count -= 2;
    return merge_back(pending) && merge_back(pending - 1);
}

/*
 * Records now what the merges up the nest would find for some bytes of a word, and leaves the
 * tables as they are. Only the first `count` stretches hold those bytes. `ending`, unless NULL,
 * follows them.
 */
static bool settle_word(const struct pairwise *engine, size_t count, uint64_t word, uint8_t bytes,
                        const struct mark *ending, struct records *records)
{
    struct word_cell *merged = NULL;
    const struct mark *later = ending;
    size_t later_count = ending ? 1 : 0;
    bool ok = !must_abandon_work(EFFORT_OF_WORD);
    while (ok && count--) {
        const struct stretch *stretch = &engine->stretches.items[count];
        const struct word_entry *entry = sd3i_word_table_find(&stretch->table, word);
        if (!entry)
            continue;
        struct seam seam = stretch->seam;
        seam.records = records;
        struct word_cell *earlier = NULL;
        ok = sd3i_word_cell_copy(&earlier, entry->cell, bytes) &&
             sd3i_word_cell_extend(&earlier, later, later_count, &seam);
        sd3i_free(merged);
        merged = earlier;
        later = merged ? merged->marks : NULL;
        later_count = merged ? merged->count : 0;
    }
    sd3i_free(merged);
    return ok;
}

static bool forget_word(struct pairwise *engine, size_t count, uint64_t word, uint8_t bytes,
                        bool frees)
{
    const struct mark ending = {.role = SINK_FREE, .bytes = bytes, .value = 1};
    if (!settle_word(engine, count, word, bytes, frees ? &ending : NULL, &engine->records))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct word_entry *entry = sd3i_word_table_find(&engine->stretches.items[i].table, word);
        if (entry)
            sd3i_word_cell_erase(&entry->cell, bytes);
    }
    return true;
}

/* Each word is dealt with at the newest table that has it. */
static bool forget_range(struct pairwise *engine, struct range range, bool frees)
{
    uint64_t first = range.first / WORD_SIZE;
    uint64_t last = range.last / WORD_SIZE;
    for (size_t count = engine->stretches.count; count; count--) {
        const struct word_table *table = &engine->stretches.items[count - 1].table;
        bool walk_table = table->count <= last - first;
        for (uint64_t i = 0; i < min_u64(table->count, last - first + 1); i++) {
            const struct word_entry *entry =
                walk_table ? &table->entries[i] : sd3i_word_table_find(table, first + i);
            if (entry && entry->cell && entry->word >= first && entry->word <= last &&
                !forget_word(engine, count, entry->word, bytes_in_word(range, entry->word), frees))
                return false;
        }
    }
    return true;
}

static bool apply(struct pairwise *engine, const sd3_event *event)
{
    struct range range = {event->address, event->address + (event->size - 1)};
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
        for (struct owned_walk walk = {.rest = range}; next_owned(&engine->share, &walk);)
            if (!access_range(newest(engine), event->id, event->kind == SD3_WRITE, walk.owned))
                return false;
        return true;
    case SD3_ITER:
        return next_iteration(engine);
    case SD3_BEGIN:
        return push_stretch(engine, event->id, true) && push_stretch(engine, event->id, false);
    case SD3_END_LOOP:
        return end_loop(engine);
    case SD3_ALLOC:
    case SD3_FREE:
        return forget_range(engine, range, event->kind == SD3_FREE);
    default:
        return true;
    }
}

sd3_status sd3i_pairwise_apply(struct pairwise *engine, const sd3_event *event)
{
    if (!apply(engine, event))
        sd3i_records_fail(&engine->records, must_abandon_work(0) ? SD3_E_CANCELLED : SD3_E_MEMORY);
    return engine->records.status;
}

static bool is_in_newer_table(const struct pairwise *engine, size_t count, uint64_t word)
{
    for (size_t i = count; i < engine->stretches.count; i++)
        if (sd3i_word_table_find(&engine->stretches.items[i].table, word))
            return true;
    return false;
}

static bool settle_open_loops(const struct pairwise *engine, struct records *records)
{
    for (size_t count = engine->stretches.count; count > 1; count--) {
        const struct word_table *table = &engine->stretches.items[count - 1].table;
        for (size_t i = 0; i < table->count; i++) {
            const struct word_entry *entry = &table->entries[i];
            if (entry->cell && !is_in_newer_table(engine, count, entry->word) &&
                !settle_word(engine, count, entry->word, WHOLE_WORD, NULL, records))
                return false;
        }
    }
    return true;
}

void sd3i_pairwise_salvage(struct pairwise *engine)
{
    if (!engine->records.status)
        settle_open_loops(engine, &engine->records);
    free_tables(engine);
    sd3i_records_thaw(&engine->records);
}

void sd3i_pairwise_collect(const struct pairwise *engine, struct records *records)
{
    sd3i_records_merge(records, &engine->records);
    if (!settle_open_loops(engine, records))
        sd3i_records_fail(records, SD3_E_MEMORY);
}
