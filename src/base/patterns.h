/* patterns.h - the declared patterns of a session or a trace, and what packed records stand for. */
#ifndef SD3_BASE_PATTERNS_H
#define SD3_BASE_PATTERNS_H

#include "base/array.h"
#include "base/compiler.h"
#include "base/refusal.h"

#include <sd3/events.h>

struct pattern {
    uint32_t words;        /* Of a record. 0 if the pattern is not declared. */
    uint16_t loops_needed; /* Open loops without which its events are unbalanced. */
    int16_t depth_change;
    uint8_t event_count;
    bool steers; /* It has an event that concerns loops as a whole: a boundary or a gap. */
    uint16_t site_operand;
    uint32_t first_event;
    /* Counting those of all patterns, for whoever keeps something of each. */
    uint32_t first_operand;
};

/* All zero has no pattern. */
struct patterns {
    ARRAY_OF(struct pattern) by_id;
    ARRAY_OF(sd3_pattern_event) events;
    size_t operand_count;
};

/* The pattern must have been validated. */
struct refusal sd3i_patterns_add(struct patterns *patterns, uint32_t id,
                                 const sd3_pattern *pattern);
void sd3i_patterns_destroy(struct patterns *patterns);

/* Why patterns_accept gave NULL. */
struct refusal sd3i_patterns_refusal(const struct patterns *patterns, const uint64_t *record,
                                     const uint64_t *end);

/* The site that a whole record's accesses and allocations take, if not their own. */
sd3_ref sd3i_patterns_borrowed_site(const struct patterns *patterns, const uint64_t *record);

/* Writes out a whole record's events, and returns their number. */
size_t sd3i_patterns_expand(const struct patterns *patterns, const uint64_t *record,
                            sd3_event *events);

/* The pattern of a record that is whole, and balanced inside `depth` open loops. Otherwise NULL. */
static ALWAYS_INLINE const struct pattern *patterns_accept(const struct patterns *patterns,
                                                           const uint64_t *record,
                                                           const uint64_t *end, size_t depth)
{
    uint64_t id = record[0];
    if (UNLIKELY(id >= patterns->by_id.capacity))
        return NULL;
    const struct pattern *pattern = &patterns->by_id.items[id];
    return LIKELY((size_t)pattern->words - 1 < (size_t)(end - record) &&
                  depth >= pattern->loops_needed)
               ? pattern
               : NULL;
}

static inline bool takes_borrowed_site(uint32_t kind)
{
    return kind <= SD3_WRITE || kind == SD3_ALLOC;
}

static inline bool needs_open_loop(uint32_t kind, uint64_t size)
{
    return kind == SD3_ITER || kind == SD3_END_LOOP || kind == SD3_INDEX ||
           (kind == SD3_HAZARD && size == SD3_HAZARD_EARLY_EXIT);
}

#endif
