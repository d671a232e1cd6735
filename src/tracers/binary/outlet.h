/*
 * outlet.h - sends lists of events as packed records.
 *
 * Errors stick, and after one nothing more is sent.
 */
#ifndef SD3_BINARY_OUTLET_H
#define SD3_BINARY_OUTLET_H

#include "tracers/machine_records.h"
#include "tracers/reader/catalog.h"

/* Operands that are not in the tool's records. */
enum extra {
    EXTRA_WORK = MOST_STRETCH_OPERANDS + 1, /* Since it was last used. */
    EXTRA_FRAME,                            /* The frame address. */
    EXTRA_BLAME,                            /* As in sd3_pattern.site_operand. */
    OPERAND_LIMIT,
    OUTLET_WORDS = 4096
};

typedef ARRAY_OF(sd3_pattern_event) event_list;

/* Declared events. All zero stands for none. */
struct recipe {
    uint32_t pattern;
    uint32_t first_pick;
    uint32_t parts; /* Patterns with consecutive ids, which take the same operands. */
    uint8_t pick_count;
    uint8_t extras; /* A bit for each, from EXTRA_WORK. */
};

/* Set the first three and leave the rest zero. */
struct outlet {
    struct sink sink;
    struct catalog *catalog; /* It numbers patterns, sites and loops for the whole run. */
    bool unpacks;            /* The sink takes only plain events. */
    enum read_status status;

    uint64_t work;
    ARRAY_OF(uint8_t) picks; /* The tool's operands that each recipe uses. */
    struct patterns patterns;
    size_t count;
    uint64_t words[OUTLET_WORDS + OPERAND_LIMIT];
};

void outlet_free(struct outlet *outlet);

/* Notes that memory ran out, unless `done`. Returns whether all is well. */
bool outlet_check(struct outlet *outlet, bool done);

/* Declares events whose operands are the tool's or extras. It may change them. */
struct recipe outlet_prepare(struct outlet *outlet, sd3_pattern_event *events, size_t count,
                             bool is_blamed);

/* A declaration may overtake the records that are waiting. */
void outlet_declare(struct outlet *outlet, const sd3_message *message);

void outlet_flush(struct outlet *outlet);

/* Operand k of the tool's is `record[k]`. */
static ALWAYS_INLINE void outlet_send(struct outlet *outlet, const struct recipe *recipe,
                                      const uint64_t *record, uint64_t frame, uint32_t blame)
{
    for (uint32_t part = 0; part < recipe->parts; part++) {
        uint64_t *next = outlet->words + outlet->count;
        const uint8_t *picks = outlet->picks.items + recipe->first_pick;
        *next++ = recipe->pattern + part;
        for (size_t i = 0; i < recipe->pick_count; i++)
            *next++ = record[picks[i]];
        *next = outlet->work;
        next += recipe->extras & 1;
        *next = frame;
        next += recipe->extras >> 1 & 1;
        *next = blame;
        next += recipe->extras >> 2;
        outlet->count = (size_t)(next - outlet->words);
        if (UNLIKELY(outlet->count >= OUTLET_WORDS))
            outlet_flush(outlet);
    }
    outlet->work = recipe->extras & 1 ? 0 : outlet->work;
}

#endif
