#include "engine/points/timeline.h"

#include <stdlib.h>

/* Renumbering brings the clock down to the open iterations and the depth. That leaves room for as
   many iterations as the limit still allows. */
#define LAST_TICK ((UINT64_C(1) << (63 - SITE_BITS)) - 1)
_Static_assert(SD3_MAX_ITERATIONS + 2 * (uint64_t)SD3_MAX_DEPTH + SPARE_TICKS < LAST_TICK,
               "times fit a mark");

bool sd3i_timeline_init(struct timeline *timeline)
{
    /* Time starts at one tick, so that no mark is zero. */
    *timeline = (struct timeline){.now = TICK};
    bool made = ARRAY_PUSH(timeline->spans,
                           (struct span){.key = record_key(0, 0, scope_of(SD3_NO_LOOP, false))});
    timeline->top = timeline->spans.items;
    return made;
}

void sd3i_timeline_destroy(struct timeline *timeline)
{
    free(timeline->spans.items);
    free(timeline->starts.items);
}

bool sd3i_timeline_reserve(struct timeline *timeline, size_t count)
{
    size_t top = (size_t)(timeline->top - timeline->spans.items);
    bool reserved = ARRAY_RESERVE(timeline->spans, top + 1 + 2 * count);
    timeline->top = timeline->spans.items + top;
    return reserved;
}

bool sd3i_timeline_is_crowded(const struct timeline *timeline, uint64_t skip, size_t most_starts)
{
    return timeline->now / TICK + skip + SPARE_TICKS > LAST_TICK ||
           timeline->starts.count + (skip && !timeline_is_ticking(timeline) ? skip : 0) >
               most_starts;
}

const struct span *sd3i_timeline_search(const struct timeline *timeline, uint64_t mark)
{
    const struct span *span = timeline->spans.items;
    for (size_t count = (size_t)(timeline->top - span) + 1; count > 1; count -= count / 2)
        span += mark >= span[count / 2].floor ? count / 2 : 0;
    return span;
}

uint64_t sd3i_timeline_iteration_of(const struct timeline *timeline, const struct span *span,
                                    uint64_t mark, uint64_t guess)
{
    uint64_t low = min_u64((mark - span->floor) / TICK, span->ticking), high = span->iteration;
    if (low < span->ticking)
        return low;

    /* The mark is from `low` on and before `high`. Probes leave the guess in doubling steps, and
       bisect once they have passed the mark. */
    uint64_t probe = guess;
    for (uint64_t step = 1; high - low > 1; step = min_u64(2 * step, SD3_MAX_ITERATIONS)) {
        if (probe <= low || probe >= high)
            probe = low + (high - low) / 2;
        bool before = mark < timeline_start_of(timeline, span, probe);
        *(before ? &high : &low) = probe;
        probe = before ? probe - step : probe + step;
    }
    return low;
}

/* Where a mark would lie if all listed iterations were equally long. */
static uint64_t interpolate(const struct span *span, uint64_t mark)
{
    uint64_t from = span->floor + span->ticking * TICK;
    if (mark < from)
        return 0;
    double share = (double)(mark - from) / (double)(span[1].floor - from);
    return span->ticking + (uint64_t)(share * (double)(span->iteration - span->ticking));
}

uint64_t sd3i_timeline_time_of(const struct timeline *timeline, size_t level, uint64_t iteration)
{
    if (level == 0)
        return TICK;
    return timeline_start_of(timeline, &timeline->spans.items[2 * level - 1], iteration);
}

/* Between prepare and finish, the span of a current iteration holds in `ticking` the time at which
   its invocation will start. */
void sd3i_timeline_prepare_renumbering(struct timeline *timeline)
{
    uint64_t time = TICK;
    for (struct span *span = timeline->spans.items; span < timeline->top; span += 2) {
        span[2].ticking = time + TICK;
        time = span[2].ticking + span[1].iteration * TICK;
    }
}

uint64_t sd3i_timeline_renumbered(const struct timeline *timeline, uint64_t mark)
{
    const struct span *span = sd3i_timeline_search(timeline, mark);
    uint64_t time = TICK;
    if (span->iteration)
        time = span[1].ticking +
               sd3i_timeline_iteration_of(timeline, span, mark, interpolate(span, mark)) * TICK;
    else if (span != timeline->spans.items)
        time = span->ticking + span[-1].iteration * TICK;
    return time | (mark & SITE_MASK);
}

void sd3i_timeline_finish_renumbering(struct timeline *timeline)
{
    timeline->now = TICK;
    timeline->starts.count = 0;
    for (struct span *span = timeline->spans.items; span < timeline->top; span += 2) {
        span[1].floor = span[2].ticking;
        span[1].ticking = span[1].iteration;
        span[1].first_listed = 0;
        span[2].floor = timeline->now = span[1].floor + span[1].iteration * TICK;
        span[2].ticking = 0;
    }
}
