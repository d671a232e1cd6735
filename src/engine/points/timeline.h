/*
 * timeline.h - a shard's clock, which tells the loop and the distance of any past access.
 *
 * The clock ticks at `begin` and `iter`. A mark is an access: a time and a site in one word, with
 * the time on top, so that marks compare as times do. The top bit is never set.
 *
 * The open invocations cut the past into 2 * depth + 1 spans: the time outside every loop, and for
 * each invocation its earlier iterations, then its current one up to the next invocation's start.
 * The span that holds a mark is the scope of its dependences on the present. Spans only ever join,
 * so two marks that share a span always will.
 */
#ifndef SD3_ENGINE_TIMELINE_H
#define SD3_ENGINE_TIMELINE_H

#include "base/array.h"
#include "engine/records.h"

#define TICK (UINT64_C(1) << SITE_BITS)
#define SPARE_TICKS (UINT64_C(1) << 24)

struct span {
    uint64_t floor; /* Its first time. */
    uint64_t key;   /* Its scope, as part of a record's key. */

    /* The rest serves spans of earlier iterations, and is 0 in the others. Iteration i starts i
       ticks after the floor if i <= ticking. The starts of later ones, which follow an inner loop,
       are listed from `first_listed` on. */
    uint64_t iteration;
    uint64_t ticking;
    size_t first_listed;
};

struct timeline {
    uint64_t now;
    struct span *top; /* The span of the present. */
    ARRAY_OF(struct span) spans;
    ARRAY_OF(uint64_t) starts;
};

/* Functions that return false have run out of memory. */
bool sd3i_timeline_init(struct timeline *timeline);
void sd3i_timeline_destroy(struct timeline *timeline);

/* Makes room for `count` more invocations. */
bool sd3i_timeline_reserve(struct timeline *timeline, size_t count);

/* Whether to renumber before `skip` iterations and then SPARE_TICKS, lest the clock overflow or
   list too many starts. */
bool sd3i_timeline_is_crowded(const struct timeline *timeline, uint64_t skip, size_t most_starts);

/*
 * Renumbering gives every past iteration of an open invocation one tick, and forgets what lay
 * inside it. Call prepare, pass every stored mark through renumbered, then call finish.
 */
void sd3i_timeline_prepare_renumbering(struct timeline *timeline);
uint64_t sd3i_timeline_renumbered(const struct timeline *timeline, uint64_t mark);
void sd3i_timeline_finish_renumbering(struct timeline *timeline);

/* When an iteration of the open invocation at `level`, from 1, started. Level 0 is no loop. */
uint64_t sd3i_timeline_time_of(const struct timeline *timeline, size_t level, uint64_t iteration);

/* The iteration that holds a mark in a span of earlier iterations. A good guess only saves time. */
uint64_t sd3i_timeline_iteration_of(const struct timeline *timeline, const struct span *span,
                                    uint64_t mark, uint64_t guess);

const struct span *sd3i_timeline_search(const struct timeline *timeline, uint64_t mark);

static inline void timeline_begin(struct timeline *timeline, uint32_t loop)
{
    timeline->now += TICK;
    timeline->top[1] = (struct span){.floor = timeline->now,
                                     .key = record_key(0, 0, scope_of(loop, true)),
                                     .first_listed = timeline->starts.count};
    timeline->top[2] =
        (struct span){.floor = timeline->now, .key = record_key(0, 0, scope_of(loop, false))};
    timeline->top += 2;
}

/* Whether each iteration of the innermost loop, the current one included, has taken one tick. */
static inline bool timeline_is_ticking(const struct timeline *timeline)
{
    const struct span *earlier = timeline->top - 1;
    return timeline->now - earlier->floor == earlier->iteration * TICK;
}

/* Passes one or more iterations of the innermost loop. */
static ALWAYS_INLINE bool timeline_iterate(struct timeline *timeline, uint64_t count)
{
    struct span *earlier = timeline->top - 1;
    uint64_t now = timeline->now;
    if (timeline_is_ticking(timeline)) {
        now += count * TICK;
        earlier->ticking += count;
    } else {
        if (!ARRAY_RESERVE(timeline->starts, timeline->starts.count + count))
            return false;
        for (uint64_t i = 0; i < count; i++)
            timeline->starts.items[timeline->starts.count++] = now += TICK;
    }
    earlier->iteration += count;
    earlier[1].floor = timeline->now = now;
    return true;
}

static inline void timeline_end(struct timeline *timeline)
{
    timeline->starts.count = timeline->top[-1].first_listed;
    timeline->top -= 2;
}

static ALWAYS_INLINE const struct span *timeline_span_of(const struct timeline *timeline,
                                                         uint64_t mark)
{
    enum {
        NEARBY = 16
    };
    const struct span *span = timeline->top;
#pragma GCC unroll 16
    for (int steps = 0; steps < NEARBY; steps++, span--)
        if (mark >= span->floor)
            return span;
    return sd3i_timeline_search(timeline, mark);
}

static inline uint64_t timeline_start_of(const struct timeline *timeline, const struct span *span,
                                         uint64_t iteration)
{
    if (iteration <= span->ticking)
        return span->floor + iteration * TICK;
    return timeline->starts.items[span->first_listed + (iteration - span->ticking - 1)];
}

/* Widens a record's distances to cover a mark in a span of earlier iterations. */
static ALWAYS_INLINE void timeline_note_distance(const struct timeline *timeline,
                                                 const struct span *span, uint64_t mark,
                                                 struct record *record)
{
    uint64_t current = span->iteration, source;
    if (span->ticking == current) {
        source = (mark - span->floor) / TICK;
    } else {
        /* Finding the iteration takes a search; seeing that it cannot matter takes two looks. */
        uint64_t newest = current - min_u64(record->min_distance, current + 1);
        uint64_t oldest = current - min_u64(record->max_distance, current);
        if (mark >= timeline_start_of(timeline, span, newest + 1))
            source = sd3i_timeline_iteration_of(timeline, span, mark, newest + 1);
        else if (mark < timeline_start_of(timeline, span, oldest))
            source = sd3i_timeline_iteration_of(timeline, span, mark, oldest - 1);
        else
            return;
    }
    record->min_distance = min_u64(record->min_distance, current - source);
    record->max_distance = max_u64(record->max_distance, current - source);
}

#endif
