/* plans.h - what running a stretch means. Failures show in the outlet. */
#ifndef SD3_BINARY_PLANS_H
#define SD3_BINARY_PLANS_H

#include "base/ledger.h"
#include "tracers/binary/atlas.h"

/* A function's number and one of its blocks, or one of these. */
typedef uint64_t code_position;
#define NO_FUNCTION UINT64_MAX     /* In other code, or about to enter a function. */
#define UNSETTLED (UINT64_MAX - 1) /* No plan has it. */

/* An access that may be to the stack. */
struct probe {
    uint64_t address;
    uint32_t site;
    uint16_t size;
    uint8_t address_operand;
    uint8_t size_operand;
};

struct call {
    uint32_t site;
    uint32_t blame; /* A pattern whose first event has the site, or 0 to trace no library code. */
    struct recipe returns[2]; /* The second if it is unwound. */
};

struct plan {
    code_position first;
    code_position next; /* After it, but for where an indirect way out leads. */
    struct recipe recipe;
    uint32_t first_probe; /* The leading ones have one operand each, and stand for the rest. */
    uint8_t leading_probes;
    uint8_t probe_count;
    uint8_t words; /* Of a record. */
    uint8_t way_out;
    uint8_t stack_operand;
    uint8_t kind; /* A code_kind. */
    uint16_t instruction_count;
    code_position came_from; /* Last time, and what that stood for. */
    struct recipe arrival;
    uint32_t call; /* 1 + its place in the list, if the program makes one. */
    bool sets_errno;
    bool synchronizes; /* In code of the system, so the hazard goes to the call. */
};

/* Set the first two and leave the rest zero. */
struct plans {
    struct atlas *atlas;
    bool tells_calls;
    ARRAY_OF(struct plan) list; /* Stretch FIRST_STRETCH is item 0. */
    ARRAY_OF(struct probe) probes;
    ARRAY_OF(struct call) calls;
    struct ledger transfers;
    event_list events;
};

void plans_free(struct plans *plans);

/* False if the description is invalid. */
bool plans_add(struct plans *plans, const struct described_stretch *stretch,
               const struct described_access *accesses);

/* The events of getting from one position to another, when no plan has them. */
struct recipe plans_transfer(struct plans *plans, code_position from, code_position to);

static inline const struct function *function_at(const struct atlas *atlas, code_position position)
{
    return position == NO_FUNCTION ? NULL : atlas->functions.items[position >> 32];
}

#endif
