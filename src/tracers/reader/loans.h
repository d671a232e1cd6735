/*
 * loans.h - what becomes of addresses that one module lends to another.
 *
 * A module declares its variables in the hope that no other keeps a pointer to them. Once all the
 * modules are known, each variable for which that cannot be shown is declared again, for the worse.
 */
#ifndef SD3_READER_LOANS_H
#define SD3_READER_LOANS_H

#include "base/array.h"
#include "tracers/protocol.h"

struct loan_fact {
    char *name;
    char *other; /* Of LOAN_FORWARDS. */
    uint32_t kind;
    uint32_t module;
    size_t visit; /* The last hope that led here. */
};

struct hope {
    char *name;
    uint32_t module;
    sd3_message otherwise; /* It owns its texts. */
};

/* All zero is empty. The caller counts `module` up. */
struct loans {
    ARRAY_OF(struct loan_fact) facts;
    ARRAY_OF(struct hope) hopes;
    ARRAY_OF(const char *) pending;
    uint32_t module;
};

/* These two copy their texts, and return false if memory ran out. */
bool loans_add_fact(struct loans *loans, enum loan_kind kind, const char *name, const char *other);
bool loans_add_hope(struct loans *loans, enum loan_kind kind, const char *name,
                    const sd3_message *variable);

/* Leaves only the hopes that failed. False if memory ran out. */
bool loans_settle(struct loans *loans);

void loans_free(struct loans *loans);

#endif
