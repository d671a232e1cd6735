/*
 * catalog.h - the segments of every module that has registered.
 *
 * Sites and loops get dense ids in the order in which they are first described. Copies in several
 * modules share one id.
 */
#ifndef SD3_READER_CATALOG_H
#define SD3_READER_CATALOG_H

#include "base/patterns.h"
#include "tracers/reader/files.h"
#include "tracers/reader/loans.h"

/* Takes a message; false if no more are of use. */
struct sink {
    bool (*apply)(void *context, const sd3_message *message);
    void *context;
    /* Takes the leading packed records that it can, perhaps none, so that nobody need look at them
       first. If it takes any, it gives the loops then open. It may be NULL. */
    bool (*offer)(void *context, const uint64_t *words, size_t count, size_t *taken, size_t *depth);
};

enum read_status {
    READ_OK,
    READ_INVALID, /* The program wrote something that no tracer would. */
    READ_NO_MEMORY,
    READ_REFUSED /* By the sink. */
};

/* Steps are decoded this many at a time, so the last is followed by as many harmless ones. */
enum {
    STEP_GROUP = 4
};

/* One that is no nest or opener is also declared to the sink, as the pattern of the same number. */
struct segment {
    uint32_t first_step;
    uint16_t step_count;
    uint16_t record_words;
    uint16_t loops_needed; /* Open loops without which its events are unbalanced. */
    int16_t depth_change;
    bool is_nest;
    /* It starts an iteration that may repeat. Without a pattern it stops the sink, so the hold
       finds it without looking at other records. */
    bool is_opener;
    bool has_caller; /* Its last step is a STEP_CALLER. */
};

/* All zero is an empty catalog. */
struct catalog {
    ARRAY_OF(struct segment) segments;     /* Segment FIRST_SEGMENT is item 0. */
    ARRAY_OF(struct described_step) steps; /* With the run's ids. */
    void *sites;                           /* Search trees, by identity. */
    void *loops;
    struct loans loans;
    uint32_t site_count;
    uint32_t loop_count;
    void *constructs; /* Of OpenMP. */
    uint32_t construct_count;
    void *routines;
    uint32_t routine_count;
    struct files files;
    bool has_openers; /* Set before the first module, if repeats are wanted. */
    bool has_details; /* Likewise. Without it, segments lose their counters and calls. */
};

/* Validates a module's description, adds its segments, and names what is new to the sink. */
enum read_status catalog_add(struct catalog *catalog, const uint64_t *description, size_t words,
                             struct sink sink);

/* These two give ids to another tracer of the same run. False if memory ran out. */
enum place_kind {
    PLACE_SITE,
    PLACE_LOOP
};
bool catalog_number_place(struct catalog *catalog, enum place_kind kind, const char *identity,
                          uint32_t *id, bool *is_new);
bool catalog_number_pattern(struct catalog *catalog, uint32_t *id);

/* Makes an opener a plain segment. */
enum read_status catalog_drop_opener(struct catalog *catalog, uint64_t number, struct sink sink);

/* Says what only all the modules together can tell. Call it once, at the end of the run. */
enum read_status catalog_finish(struct catalog *catalog, struct sink sink);

void catalog_free(struct catalog *catalog);

/* The segment of a record that ends by `end`, or NULL. */
static inline const struct segment *whole_segment(const struct catalog *catalog,
                                                  const uint64_t *record, const uint64_t *end)
{
    if (record == end || record[0] - FIRST_SEGMENT >= catalog->segments.count)
        return NULL;
    const struct segment *segment = &catalog->segments.items[record[0] - FIRST_SEGMENT];
    return segment->record_words > end - record ? NULL : segment;
}

static inline enum read_status sink_apply(struct sink sink, const sd3_message *message)
{
    return sink.apply(sink.context, message) ? READ_OK : READ_REFUSED;
}

#endif
