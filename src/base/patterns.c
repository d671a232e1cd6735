#include "base/patterns.h"

#include "base/heap.h"

static void note_nesting(struct pattern *pattern, const sd3_pattern_event *event)
{
    if (needs_open_loop(event->kind, event->size) &&
        pattern->loops_needed + pattern->depth_change < 1)
        pattern->loops_needed = (uint16_t)(1 - pattern->depth_change);
    pattern->steers |= (event->kind >= SD3_ITER && event->kind <= SD3_END_LOOP) ||
                       event->kind == SD3_GAP || event->kind == SD3_ACCESS_GAP;
    if (event->kind == SD3_BEGIN)
        pattern->depth_change++;
    if (event->kind == SD3_END_LOOP)
        pattern->depth_change--;
}

struct refusal sd3i_patterns_add(struct patterns *patterns, uint32_t id, const sd3_pattern *pattern)
{
    if (id < patterns->by_id.capacity && patterns->by_id.items[id].words)
        return (struct refusal){SD3_E_ARGUMENT, "a pattern is declared twice"};
    if (max_u64(patterns->events.count, patterns->operand_count) > INT32_MAX)
        return (struct refusal){SD3_E_LIMIT, "the patterns have more than 2^31 events or operands"};
    if (!ARRAY_RESERVE(patterns->by_id, (size_t)id + 1) ||
        !ARRAY_RESERVE(patterns->events, patterns->events.count + pattern->event_count))
        return (struct refusal){SD3_E_MEMORY, sd3_status_text(SD3_E_MEMORY)};

    struct pattern *added = &patterns->by_id.items[id];
    *added = (struct pattern){.words = 1 + pattern->operand_count,
                              .event_count = (uint8_t)pattern->event_count,
                              .site_operand = (uint16_t)pattern->site_operand,
                              .first_event = (uint32_t)patterns->events.count,
                              .first_operand = (uint32_t)patterns->operand_count};
    patterns->operand_count += pattern->operand_count;
    for (uint32_t i = 0; i < pattern->event_count; i++) {
        note_nesting(added, &pattern->events[i]);
        patterns->events.items[patterns->events.count++] = pattern->events[i];
    }
    return (struct refusal){SD3_OK, NULL};
}

void sd3i_patterns_destroy(struct patterns *patterns)
{
    sd3i_free(patterns->by_id.items);
    sd3i_free(patterns->events.items);
}

static const struct pattern *find(const struct patterns *patterns, uint64_t id)
{
    return id < patterns->by_id.capacity && patterns->by_id.items[id].words
               ? &patterns->by_id.items[id]
               : NULL;
}

struct refusal sd3i_patterns_refusal(const struct patterns *patterns, const uint64_t *record,
                                     const uint64_t *end)
{
    const struct pattern *pattern = find(patterns, record[0]);
    if (!pattern)
        return (struct refusal){SD3_E_ARGUMENT, "a packed record names no declared pattern"};
    if (pattern->words > end - record)
        return (struct refusal){SD3_E_ARGUMENT, "a packed record lacks some of its operands"};
    return (struct refusal){SD3_E_UNBALANCED, "a packed record needs more loops than are open"};
}

sd3_ref sd3i_patterns_borrowed_site(const struct patterns *patterns, const uint64_t *record)
{
    unsigned operand = patterns->by_id.items[record[0]].site_operand;
    const struct pattern *lender = operand ? find(patterns, record[operand]) : NULL;
    return lender ? SD3_REF(patterns->events.items[lender->first_event].id) : 0;
}

size_t sd3i_patterns_expand(const struct patterns *patterns, const uint64_t *record,
                            sd3_event *events)
{
    const struct pattern *pattern = &patterns->by_id.items[record[0]];
    const sd3_pattern_event *from = &patterns->events.items[pattern->first_event];
    sd3_ref site = sd3i_patterns_borrowed_site(patterns, record);
    for (const sd3_pattern_event *e = from; e < from + pattern->event_count; e++)
        *events++ =
            (sd3_event){e->kind, site && takes_borrowed_site(e->kind) ? SD3_REF_ID(site) : e->id,
                        e->address + (e->address_operand ? record[e->address_operand] : 0),
                        e->size + (e->size_operand ? record[e->size_operand] : 0)};
    return pattern->event_count;
}
