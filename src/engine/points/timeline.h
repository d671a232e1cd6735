/*
 * timeline.h - a shard's clock, which tells the loop and the distance of any past access.
 *
 * The clock ticks at `begin` and `iter`. A mark is an access: a time and a site in one word, with
 * the time on top, so that marks compare as times do. The top bit is never set.
 *
 * The open invocations cut the past into 2 * depth + 1 spans: the time outside every loop, and for
 * each invocation its earlier iterations, then its current one up to the next invocation's start.
 * The span that holds a mark is the scope of its dependences on the
 * present. Spans only ever join, so two marks that share a span always will.
 */
#ifndef SD3_ENGINE_TIMELINE_H
#define SD3_ENGINE_TIMELINE_H

#include "base/array.h"
#include "engine/common/records.h"

#define TICK (UINT64_C(1) << SITE_BITS)
#define SPARE_TICKS (UINT64_C(1) << 24)
#define NEVER UINT64_MAX

/*
 * In a carried span, iterations take one tick each until one holds an inner loop. From that one on,
 * up to the current one, their starts are listed.
 */
struct span {
    uint64_t floor; /* Its first time. */
    uint64_t key;   /* Its scope, as part of a record's key. */

    /* The rest serves carried spans. */
    uint64_t steady_tick; /* When the current iteration would have started if none were listed. */
    uint64_t listed_from; /* The first listed start, or NEVER. */
    uint32_t listed;      /* The distance to that iteration. */
    uint32_t last_listed; /* The index of the current iteration's start. */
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

/* Times that no dependence can tell apart, now or later. */
struct era {
    uint64_t start;
    uint64_t length;
};

/* The mark's span, or if that is carried, its iteration. Or just its tick, if that saves a long
   search. */
struct era sd3i_timeline_era_of(const struct timeline *timeline, uint64_t mark);

/* Two parts of timeline_span_of and timeline_note_distance. A good guess only saves time. */
const struct span *sd3i_timeline_search(const struct timeline *timeline, uint64_t mark);
uint64_t sd3i_timeline_listed_distance(const struct timeline *timeline, const struct span *span,
                                       uint64_t mark, uint64_t guess);

/* The general case of timeline_iterate. */
bool sd3i_timeline_list_iterations(struct timeline *timeline, uint64_t count);

static ALWAYS_INLINE bool span_is_carried(const struct span *span)
{
    return span->key & record_key(0, 0, 1);
}

/* The current iteration of a carried span's invocation. */
static inline uint64_t span_iteration(const struct span *span)
{
    return span->steady_tick - span->floor / TICK;
}

static inline size_t timeline_depth(const struct timeline *timeline)
{
    return (size_t)(timeline->top - timeline->spans.items) / 2;
}

static ALWAYS_INLINE void timeline_begin(struct timeline *timeline, uint32_t loop)
{
    struct span *top = timeline->top += 2;
    uint64_t now = timeline->now += TICK;
    top[-1] = (struct span){now, record_key(0, 0, scope_of(loop, true)), now / TICK, NEVER, 0, 0};
    top->floor = now;
    top->key = record_key(0, 0, scope_of(loop, false));
}

/* Whether each iteration of the innermost loop, the current one included, has taken one tick. */
static ALWAYS_INLINE bool timeline_is_steady(const struct timeline *timeline)
{
    return timeline->now == timeline->top[-1].steady_tick * TICK;
}

/* Passes one or more iterations of the innermost loop. */
static ALWAYS_INLINE bool timeline_iterate(struct timeline *timeline, uint64_t count)
{
    struct span *earlier = timeline->top - 1;
    uint64_t now = timeline->now + count * TICK;
    if (!timeline_is_steady(timeline)) {
        if (count > 1 || !earlier->listed || timeline->starts.count == timeline->starts.capacity)
            return sd3i_timeline_list_iterations(timeline, count);
        timeline->starts.items[timeline->starts.count++] = now;
        earlier->listed++;
        earlier->last_listed++;
    }
    earlier->steady_tick += count;
    timeline->top->floor = timeline->now = now;
    return true;
}

static ALWAYS_INLINE void timeline_end(struct timeline *timeline)
{
    uint32_t listed = timeline->top[-1].listed;
    timeline->starts.count -= listed + (listed > 0);
    timeline->top -= 2;
}

/* A walk from the top is predicted well, and so beats a vector compare. */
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

/* Widens a record's distances to cover a mark in a carried span. */
static ALWAYS_INLINE void timeline_note_distance(const struct timeline *timeline,
                                                 const struct span *span, uint64_t mark,
                                                 struct record *record)
{
    uint64_t distance;
    if (mark < span->listed_from) {
        distance = span->steady_tick - mark / TICK;
        if (distance <= record->max_distance && LIKELY(distance >= record->min_distance))
            return;
    } else {
        /* Finding the iteration takes a search; seeing that it cannot matter takes two looks. */
        const uint64_t *current = &timeline->starts.items[span->last_listed];
        uint64_t guess;
        if (UNLIKELY(mark >= *(current - min_u64(record->min_distance - 1, span->listed))))
            guess = record->min_distance - 1;
        else if (UNLIKELY(mark < *(current - min_u64(record->max_distance, span->listed))))
            guess = record->max_distance + 1;
        else
            return;
        distance = sd3i_timeline_listed_distance(timeline, span, mark, guess);
    }
    record->min_distance = min_u64(record->min_distance, distance);
    record->max_distance = max_u64(record->max_distance, distance);
}

#endif
