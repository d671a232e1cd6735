/* ledger.h - rows of one size, numbered as they are made, and found by their first words. */
#ifndef SD3_BASE_LEDGER_H
#define SD3_BASE_LEDGER_H

#include "base/compiler.h"

#include <stddef.h>
#include <string.h>

struct ledger {
    size_t row_size;
    void *rows;
    size_t count;
    size_t capacity;
    uint32_t *slots; /* 1 + a row's number, by the top `slot_bits` of its hash. */
    unsigned slot_bits;
};

void sd3i_ledger_destroy(struct ledger *ledger);

/* Adds a row that is zero but for its key. NULL if memory ran out. */
void *sd3i_ledger_add(struct ledger *ledger, const void *key, size_t key_size);

static inline void *ledger_row(const struct ledger *ledger, size_t number)
{
    return (char *)ledger->rows + number * ledger->row_size;
}

/* The slot that has the key, or else the one that it would get. */
static ALWAYS_INLINE uint32_t *ledger_slot(const struct ledger *ledger, const void *key,
                                           size_t key_size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < key_size; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = hash_u64((hash >> 32 | hash << 32) ^ word);
    }
    size_t mask = ((size_t)1 << ledger->slot_bits) - 1, at = hash >> (64 - ledger->slot_bits);
    while (ledger->slots[at] &&
           memcmp(ledger_row(ledger, ledger->slots[at] - 1), key, key_size) != 0)
        at = (at + 1) & mask;
    return &ledger->slots[at];
}

/* Finds or adds a row, which stays where it is until the next is added. A key is whole words with
   no padding, and one ledger's keys have one size. NULL if memory ran out. */
static ALWAYS_INLINE void *ledger_at(struct ledger *ledger, const void *key, size_t key_size)
{
    uint32_t found = ledger->slots ? *ledger_slot(ledger, key, key_size) : 0;
    return LIKELY(found) ? ledger_row(ledger, found - 1) : sd3i_ledger_add(ledger, key, key_size);
}

#endif
