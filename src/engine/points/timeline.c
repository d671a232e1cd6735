#include "engine/points/timeline.h"

#include "resources/account.h"

/* Renumbering brings the clock down to the open iterations and the depth. That leaves room for as
   many iterations as the limit still allows. */
#define LAST_TICK ((UINT64_C(1) << (63 - SITE_BITS)) - 1)
_Static_assert(SD3_MAX_ITERATIONS + 2 * (uint64_t)SD3_MAX_DEPTH + SPARE_TICKS < LAST_TICK,
               "times fit a mark");

/* So that, with a batch's more, their indexes fit a span. */
#define MOST_STARTS (UINT32_MAX - 2 * SPARE_TICKS)

enum {
    FIRST_STARTS = 64
};

bool sd3i_timeline_init(struct timeline *timeline)
{
    /* Time starts at one tick, so that no mark is zero. */
    *timeline = (struct timeline){.now = TICK};
    bool made = ARRAY_PUSH(timeline->spans,
                           (struct span){TICK, record_key(0, 0, scope_of(SD3_NO_LOOP, false))});
    timeline->top = timeline->spans.items;
    return made;
}

void sd3i_timeline_destroy(struct timeline *timeline)
{
    sd3i_free(timeline->spans.items);
    sd3i_free(timeline->starts.items);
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
           timeline->starts.count + (skip && !timeline_is_steady(timeline) ? skip : 0) >
               min_u64(most_starts, MOST_STARTS);
}

/* The list may be a good part of a shard's memory, so it grows by less than an array would. */
static bool reserve_starts(struct timeline *timeline, size_t wanted)
{
    if (LIKELY(wanted <= timeline->starts.capacity))
        return true;
    size_t capacity = wanted + wanted / 4 + FIRST_STARTS;
    uint64_t *grown = sd3i_reallocarray(timeline->starts.items, capacity, sizeof *grown);
    if (!grown)
        return false;
    timeline->starts.items = grown;
    timeline->starts.capacity = capacity;
    return true;
}

bool sd3i_timeline_list_iterations(struct timeline *timeline, uint64_t count)
{
    struct span *earlier = timeline->top - 1;
    if (!reserve_starts(timeline, timeline->starts.count + count + 1))
        return false;
    uint64_t *next = &timeline->starts.items[timeline->starts.count], now = timeline->now;
    if (!earlier->listed)
        *next++ = earlier->listed_from = timeline->top->floor;
    for (uint64_t i = 0; i < count; i++)
        *next++ = now += TICK;
    timeline->starts.count = (size_t)(next - timeline->starts.items);
    earlier->steady_tick += count;
    earlier->listed += (uint32_t)count;
    earlier->last_listed = (uint32_t)timeline->starts.count - 1;
    timeline->top->floor = timeline->now = now;
    return true;
}

const struct span *sd3i_timeline_search(const struct timeline *timeline, uint64_t mark)
{
    const struct span *span = timeline->spans.items;
    for (size_t count = (size_t)(timeline->top - span) + 1; count > 1; count -= count / 2)
        span += mark >= span[count / 2].floor ? count / 2 : 0;
    return span;
}

uint64_t sd3i_timeline_listed_distance(const struct timeline *timeline, const struct span *span,
                                       uint64_t mark, uint64_t guess)
{
    /* The distance is above `low` and at most `high`. Probes leave the guess in doubling steps, and
       bisect once they have passed the mark. */
    const uint64_t *current = &timeline->starts.items[span->last_listed];
    uint64_t low = 0, high = span->listed, probe = guess;
    for (uint64_t step = 1; high - low > 1; step = min_u64(2 * step, SD3_MAX_ITERATIONS)) {
        if (probe <= low || probe >= high)
            probe = low + (high - low) / 2;
        bool is_within = mark >= *(current - probe);
        *(is_within ? &high : &low) = probe;
        probe = is_within ? probe - step : probe + step;
    }
    return high;
}

/* The distance of a mark in a carried span. */
static uint64_t distance_of(const struct timeline *timeline, const struct span *span, uint64_t mark)
{
    if (mark < span->listed_from)
        return span->steady_tick - mark / TICK;
    /* The guess is right if all listed iterations are equally long. */
    double share = (double)(span[1].floor - mark) / (double)(span[1].floor - span->listed_from);
    return sd3i_timeline_listed_distance(timeline, span, mark,
                                         (uint64_t)(share * span->listed) + 1);
}

static uint64_t start_at_distance(const struct timeline *timeline, const struct span *span,
                                  uint64_t distance)
{
    return distance < span->listed ? timeline->starts.items[span->last_listed - distance]
                                   : (span->steady_tick - distance) * TICK;
}

struct era sd3i_timeline_era_of(const struct timeline *timeline, uint64_t mark)
{
    enum {
        MOST_SEARCHED = 1 << 14
    };
    const struct span *span = timeline_span_of(timeline, mark);
    if (!span_is_carried(span)) {
        uint64_t end = span == timeline->top ? timeline->now + TICK : span[1].floor;
        return (struct era){span->floor, end - span->floor};
    }
    if (mark < span->listed_from || span->listed > MOST_SEARCHED)
        return (struct era){mark - mark % TICK, TICK};
    const uint64_t *start =
        &timeline->starts.items[span->last_listed - distance_of(timeline, span, mark)];
    return (struct era){start[0], start[1] - start[0]};
}

uint64_t sd3i_timeline_time_of(const struct timeline *timeline, size_t level, uint64_t iteration)
{
    if (level == 0)
        return TICK;
    const struct span *span = &timeline->spans.items[2 * level - 1];
    return start_at_distance(timeline, span, span_iteration(span) - iteration);
}

/* Between prepare and finish, a span that is not carried holds its new floor in `listed_from`. */
void sd3i_timeline_prepare_renumbering(struct timeline *timeline)
{
    timeline->spans.items->listed_from = TICK;
    for (struct span *span = timeline->spans.items; span < timeline->top; span += 2)
        span[2].listed_from = span->listed_from + (1 + span_iteration(span + 1)) * TICK;
}

uint64_t sd3i_timeline_renumbered(const struct timeline *timeline, uint64_t mark)
{
    const struct span *span = timeline_span_of(timeline, mark);
    uint64_t time = span_is_carried(span)
                        ? span[1].listed_from - distance_of(timeline, span, mark) * TICK
                        : span->listed_from;
    return time | (mark & SITE_MASK);
}

void sd3i_timeline_finish_renumbering(struct timeline *timeline)
{
    timeline->now = TICK;
    timeline->starts.count = 0;
    for (struct span *span = timeline->spans.items; span < timeline->top; span += 2) {
        span[2].floor = timeline->now = span[2].listed_from;
        span[1] = (struct span){span->floor + TICK, span[1].key, timeline->now / TICK, NEVER, 0, 0};
    }
}
