/*
 * steps.h - patterns made ready to run, and what their accesses remember.
 *
 * Most accesses of a program stay for a long time in one page: a local, a field, an array being
 * swept. Such a step is *bound* to a stretch of addresses that share its channel and its way into
 * the point table, so that it needs no lookup.
 */
#ifndef SD3_SESSION_STEPS_H
#define SD3_SESSION_STEPS_H

#include "base/ledger.h"
#include "base/patterns.h"
#include "engine/routing/rereads.h"

#include <sys/queue.h>

enum action {
    ACTION_ACCESS, /* Of a constant size, and familiar to the tally. */
    ACTION_DONE,   /* Follows the last. */
    ACTION_REREAD, /* A read that is bound to one address, and has a slot there. */
    ACTION_ITER,
    ACTION_WORK,
    ACTION_BEGIN,
    ACTION_END,
    ACTION_EXIT,     /* An early one. */
    ACTION_LIFETIME, /* An alloc or a free of a constant size. */
    ACTION_BORROW,   /* The only step of a pattern that has a site operand. */
    ACTION_OTHER
};

enum {
    BOUND_LISTS = 256,
    RECENT_VARIANT_BITS = 10
};

#define NO_CONTEXT UINT64_MAX

/* Operand 0 is the record's first word here, so the constants that go with it are less by that. */
struct step {
    uint8_t action;
    uint8_t patience; /* Accesses outside the stretch until it is chosen again. */
    uint16_t address_operand;
    uint32_t last_offset; /* In a line, at which it does not cross into the next. */
    uint64_t address;

    /* If the tally has this context, accesses from `first` to `first + span` go by `shortcut`. */
    uint64_t context;
    uint64_t first;
    uint64_t span;
    union {
        struct shortcut shortcut;
        struct {
            struct reread *slot;
            uint64_t ticket;
            int64_t counted; /* Since `credit` was last brought up to date. */
        } reread;
    };

    uint64_t fields;  /* Of its ops, away from watched variables. */
    uint64_t changed; /* As points_try_fields wants it. */
    uint64_t seen;    /* Its address when binding was last considered. */
    uint64_t size;
    uint32_t id;
    union {
        uint32_t channel;   /* Away from watched variables. */
        sd3_ref noted_loop; /* Of an early exit: one that has the hazard already. */
    };
    int32_t credit; /* A read has a slot only while that saves more ops than it costs. */
    uint16_t size_operand;
    uint8_t kind;
    uint8_t width; /* The size, once the action is ACTION_ACCESS or ACTION_LIFETIME. */
    LIST_ENTRY(step) bound;
};

/* What a record needs of its pattern. All zero until the first has come. */
struct opening {
    struct step *steps;
    uint32_t words;
    uint32_t loops_needed;
};

/* A pattern's steps with a borrowed site. */
struct variant {
    uint64_t pattern;
    uint64_t lender;
    struct step steps[];
};

/* All zero has no pattern. */
struct steps {
    struct patterns patterns;
    ARRAY_OF(struct opening) openings; /* By pattern. */
    struct ledger variants;
    struct variant *recent_variants[1 << RECENT_VARIANT_BITS];

    size_t bound_count;
    LIST_HEAD(, step) bound[BOUND_LISTS]; /* By page. */
};

struct refusal sd3i_steps_declare(struct steps *steps, uint32_t id, const sd3_pattern *pattern);
void sd3i_steps_destroy(struct steps *steps);

/* Fills the opening of a declared pattern. False if memory ran out. */
bool sd3i_steps_prepare(struct steps *steps, uint64_t id);

/* The steps for a whole record whose pattern has a site operand. NULL if memory ran out. */
struct step *sd3i_steps_borrow(struct steps *steps, const uint64_t *record, uint64_t lender);

/* The stretch lies in one page, and in lines that `step->shortcut` serves. */
void sd3i_steps_bind(struct steps *steps, struct step *step, struct range stretch,
                     uint64_t context);
void sd3i_steps_unbind(struct steps *steps, struct step *step);

/* Unbinds at least the steps whose stretches meet the range. */
void sd3i_steps_unbind_range(struct steps *steps, struct range range);

static inline void steps_unbind_all(struct steps *steps)
{
    sd3i_steps_unbind_range(steps, (struct range){0, UINT64_MAX});
}

static inline struct variant **steps_recent_variant(struct steps *steps, uint64_t pattern,
                                                    uint64_t lender)
{
    return &steps->recent_variants[hash_u64(pattern << 32 ^ lender) >> (64 - RECENT_VARIANT_BITS)];
}

#endif
