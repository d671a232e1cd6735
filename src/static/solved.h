/* solved.h - one function's sets and solutions, and its matrix as the public API shows it. */
#ifndef SD3_STATIC_SOLVED_H
#define SD3_STATIC_SOLVED_H

#include "static/read/sets.h"
#include "static/solve/solve.h"

#include <sd3/ir.h>

/* Flow, anti, output and transitive, in the order of their bits. */
enum {
    KINDS = 4,
    TRANSITIVE_KIND = 3
};

/* Of one source and one kind, a bit for each sink. `across` is within `may`, and that in `all`. */
struct kind_row {
    uint64_t *all;
    uint64_t *may;
    uint64_t *across;
};

struct solved {
    struct sets sets;
    /* VIEW_SURE is null where every flow is sure, and VIEW_ACROSS where there is one call. */
    struct solution *solutions[VIEWS];
    bool has_direct;
    bool has_transitive;
};

double sd3i_seconds(void);

static inline size_t row_words(const struct body *body)
{
    return (body->instructions.count + 63) / 64;
}

/* Solves what `kinds` need and is not solved yet, given the sets. After a failure, only free. */
sd3_status sd3i_solved_reach(struct solved *solved, unsigned kinds, enum solve_method method,
                             sd3_ir_times *times);
void sd3i_solved_free(struct solved *solved);

void sd3i_solved_row(const struct solved *solved, uint32_t source, unsigned kind,
                     const struct kind_row *row);

sd3_status sd3i_solved_count(const struct solved *solved, sd3_ir_counts *counts);

#endif
