/*
 * credit.h - how much small work may be done as runs.
 *
 * A small access costs far less in the point table, but then every later sweep pays for its line:
 * the pivots of a factorization would drag in the whole matrix. So nests put by a share of the time
 * that they save, and small accesses spend it. A program that keeps running out gets less.
 *
 * The unit is the cost of one access in the point table.
 */
#ifndef SD3_ENGINE_COMMON_CREDIT_H
#define SD3_ENGINE_COMMON_CREDIT_H

#include "base/compiler.h"

#include <stdbool.h>

enum {
    MOST_CREDIT = 1 << 20,
    /* The first large saving brings this much more, for the short rows at the tip of a triangle. */
    LARGE_SAVING = 1 << 12,
    FIRST_BONUS = 1 << 16,
    /* A surplus raises the limit again, so many times more slowly than it would the balance. */
    CREDIT_RECOVERY = 256
};

/* All zero is no balance, and the highest limit. */
struct credit {
    uint64_t balance;
    uint64_t spent;   /* Since it last ran out. */
    uint64_t penalty; /* What the limit lacks of MOST_CREDIT. */
    bool has_had_bonus;
};

static inline uint64_t credit_limit(const struct credit *credit)
{
    return MOST_CREDIT - credit->penalty;
}

static inline void credit_earn(struct credit *credit, uint64_t accesses_saved)
{
    uint64_t room = credit_limit(credit) - credit->balance, earned = accesses_saved / 2;
    if (accesses_saved >= LARGE_SAVING && !credit->has_had_bonus) {
        credit->has_had_bonus = true;
        earned += FIRST_BONUS;
    }
    credit->balance += min_u64(earned, room);
    if (earned > room)
        credit->penalty -= min_u64((earned - room) / CREDIT_RECOVERY, credit->penalty);
}

/* Lowers the limit, though by no more than three quarters. */
static inline void credit_penalize(struct credit *credit, uint64_t cost)
{
    credit->penalty += min_u64(credit_limit(credit) / 4 * 3, cost);
    credit->balance = min_u64(credit->balance, credit_limit(credit));
}

static inline bool credit_spend(struct credit *credit, uint64_t cost)
{
    if (cost < credit->balance) {
        credit->balance -= cost;
        credit->spent += cost;
        return true;
    }
    if (credit->balance > 0)
        credit_penalize(credit, credit->spent);
    credit->balance = credit->spent = 0;
    return false;
}

/* Whether the program has lately been mostly regular. */
static inline bool credit_is_good(const struct credit *credit)
{
    return credit_limit(credit) >= MOST_CREDIT / 16;
}

#endif
