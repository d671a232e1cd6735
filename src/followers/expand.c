#include "followers/expand.h"

#include "vocabulary/nests.h"

/* The walk is at the end of a trip. If the loop has none inside, and that trip lies between `first`
   and `next`, this writes as many more as fit by moving its addresses. Returns the new `next`. */
static sd3_event *copy_trips(struct unrolling *walk, const sd3_event *first, sd3_event *next,
                             const sd3_event *end)
{
    unsigned loop = walk->level - 1;
    const sd3_nest_event *iter = walk->iters[loop];
    size_t length = (size_t)(walk->next - iter);
    if (walk->trips[loop] + 1 >= iter->size || length > (size_t)(next - first))
        return next;
    for (size_t i = 1; i < length; i++)
        if (iter[i].kind == SD3_BEGIN)
            return next;
    size_t trips = min_u64(iter->size - 1 - walk->trips[loop], (size_t)(end - next) / length);
    for (size_t i = 0; i < length; i++) {
        sd3_event event = (next - length)[i];
        uint64_t step = takes_steps(event.kind) ? (uint64_t)iter[i].steps[loop] : 0;
        for (size_t trip = 0; trip < trips; trip++) {
            event.address += step;
            next[trip * length + i] = event;
        }
    }
    walk->trips[loop] += trips;
    return next + trips * length;
}

void sd3i_relay_nest(struct relay *relay, const sd3_nest *nest)
{
    struct unrolling walk = {nest->events};
    relay_put(relay, unroll_begin(&walk));
    while (walk.level > 0 && !relay->status) {
        relay_reserve(relay, 1);
        sd3_event *next = relay->next, *end = relay->end;
        do {
            *next++ = unroll_next(&walk);
            if (walk.level > 0 && walk.next->kind == SD3_END_LOOP)
                next = copy_trips(&walk, relay->next, next, end);
        } while (walk.level > 0 && next < end);
        relay->next = next;
    }
}

void sd3i_relay_bare_loop(struct relay *relay, const sd3_strided_loop *loop)
{
    for (uint64_t k = 0; k < loop->iterations && loop->stream_count && !relay->status; k++)
        for (const sd3_stream *s = loop->streams; s < loop->streams + loop->stream_count; s++)
            relay_put(relay,
                      (sd3_event){s->kind, s->site, s->address + k * (uint64_t)s->step, s->size});
    if (loop->work)
        relay_put(relay, (sd3_event){.kind = SD3_WORK, .size = loop->work});
}

void sd3i_relay_packed(struct relay *relay, const struct patterns *patterns, const uint64_t *record,
                       const uint64_t *end)
{
    for (; record < end; record += patterns->by_id.items[record[0]].words) {
        relay_reserve(relay, SD3_MAX_PATTERN_EVENTS);
        relay->next += sd3i_patterns_expand(patterns, record, relay->next);
    }
}

void sd3i_relay_part_of_record(struct relay *relay, const struct patterns *patterns,
                               const uint64_t *record, size_t refused)
{
    sd3i_relay_packed(relay, patterns, record, record + 1);
    while (refused > 0)
        refused -= !is_annotation((--relay->next)->kind);
}
