/*
 * fingerprint.h - a hash of each thread's accesses, lifetimes and loop events, in order.
 *
 * It is a polynomial modulo a prime, with a coefficient for each event that is linear in the
 * address. So strides, nests and repeats have closed forms, and the result is the same however the
 * events were submitted. Threads are hashed apart, since their interleaving changes no profile.
 *
 * Modulo 2^64 it would be quicker, but blind to a[parity(i)] becoming a[!parity(i)] in 512 trips.
 *
 * It tells runs apart that differ by accident. It is no defence against a forger.
 */
#ifndef SD3_SESSION_FINGERPRINT_H
#define SD3_SESSION_FINGERPRINT_H

#include "base/patterns.h"
#include "profile/tally.h"

#define FINGERPRINT_PRIME ((UINT64_C(1) << 61) - 1)

/* Of a number below 2^124. The residue is not always the least, but is below the prime plus 8. */
static ALWAYS_INLINE uint64_t residue(__uint128_t number)
{
    uint64_t folded = ((uint64_t)number & FINGERPRINT_PRIME) + (uint64_t)(number >> 61);
    return (folded & FINGERPRINT_PRIME) + (folded >> 61);
}

/* Of a sequence of events. All zero is the empty one's. */
struct digest {
    uint64_t hash;
    uint64_t length;
};

/* An address in a record, which is an operand plus the offset, modulo 2^64. */
struct address_term {
    uint64_t offset;
    uint64_t weight; /* Below the prime. */
    uint32_t operand;
};

/* A pattern's records turn a hash h into h * power + constant + each address times its weight. */
struct record_form {
    uint64_t power;
    uint64_t constant;
    uint32_t first_term;
    uint16_t term_count;
    uint16_t length;
    bool is_linear; /* Otherwise an operand picks a site or a size, and records are written out. */
};

/* All zero but for `only_thread` is ready for use. */
struct fingerprint {
    sd3_ref only_thread;
    uint32_t thread;
    struct digest current;
    ARRAY_OF(struct digest) others;     /* By thread. */
    ARRAY_OF(struct record_form) forms; /* By pattern. */
    ARRAY_OF(struct address_term) terms;
};

void sd3i_fingerprint_destroy(struct fingerprint *fingerprint);

/* These take what the session has accepted. Those that return false have run out of memory. */
bool sd3i_fingerprint_events(struct fingerprint *fingerprint, const sd3_event *events,
                             size_t count);
bool sd3i_fingerprint_declare(struct fingerprint *fingerprint, const struct patterns *patterns,
                              uint32_t id);

/* These are for a thread that is not passed over. */
void sd3i_fingerprint_packed(struct fingerprint *fingerprint, const struct patterns *patterns,
                             const uint64_t *record, const uint64_t *end);
void sd3i_fingerprint_nest(struct fingerprint *fingerprint, const sd3_nest *nest);
void sd3i_fingerprint_bare_loop(struct fingerprint *fingerprint, const sd3_strided_loop *loop);

/* The events since `current` was `before` come so many times more. */
void sd3i_fingerprint_repeat(struct fingerprint *fingerprint, struct digest before, uint64_t times);

/* Also covers what only the tally knows: work, hazards and gaps. */
uint64_t sd3i_fingerprint_value(const struct fingerprint *fingerprint, const struct tally *tally);

/* The usual case of sd3i_fingerprint_packed, for one record. False, with nothing done,
   for others. */
static ALWAYS_INLINE bool fingerprint_try_record(struct fingerprint *fingerprint,
                                                 const uint64_t *record)
{
    const struct record_form *form = &fingerprint->forms.items[record[0]];
    if (UNLIKELY(!form->is_linear))
        return false;
    __uint128_t sum = form->constant;
    const struct address_term *term = &fingerprint->terms.items[form->first_term];
    for (const struct address_term *end = term + form->term_count; term < end; term++) {
        __uint128_t product = (__uint128_t)(record[term->operand] + term->offset) * term->weight;
        sum += (uint64_t)product;
        sum += (uint64_t)(product >> 64) << 3; /* 2^64 leaves 8. */
    }
    fingerprint->current.hash = residue((__uint128_t)fingerprint->current.hash * form->power + sum);
    fingerprint->current.length += form->length;
    return true;
}

#endif
