#include "followers/expand.h"

#include "base/nests.h"

void sd3i_relay_nest(struct relay *relay, const sd3_nest *nest)
{
    struct unrolling walk = {nest->events};
    do {
        relay_reserve(relay, 1);
        sd3_event *next = relay->next, *end = relay->end;
        do
            *next++ = unroll_next(&walk);
        while (walk.level > 0 && next < end);
        relay->next = next;
    } while (walk.level > 0 && !relay->status);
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
