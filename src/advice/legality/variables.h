/*
 * variables.h - what a band's variables allow. A clause speaks of one loop's iterations, each
 * whole. Reordering a band mixes the iterations of all its loops, so they must agree.
 */
#ifndef SD3_ADVICE_LEGALITY_VARIABLES_H
#define SD3_ADVICE_LEGALITY_VARIABLES_H

#include "advice/legality/band.h"

/* The loop's own counter, or NULL. */
const sd3_variable *sd3i_counter_of(const sd3_loop *loop);

/* Whether it is the counter of one of the band's loops, as any of them declares it. */
bool sd3i_counts_band(const struct band *band, const sd3_variable *variable);

/* What a new order leaves as it was at the end, for the variables that are used afterwards. */
enum ending {
    ENDS_ANYWHERE,
    ENDS_IN_SAME_ITERATION,
    ENDS_WITH_SAME_COUNTERS /* Too. */
};

/* Refuses if the order may change the value of a counter or of a variable in a register. */
sd3_ruling sd3i_check_registers(const struct band *band, enum ending ending);

/* Whether a dependence may be reversed, because an assumption or a clause that holds for the whole
   band removes it. Adds to the notes if so. */
bool sd3i_may_reverse(const struct band *band, const struct carried *carried, enum ending ending,
                      uint32_t *notes);

/* Refuses unless the first loop's clauses hold for the band's iterations taken together. */
sd3_refusal sd3i_check_shared_clauses(const struct band *band);

/* Refuses if a variable in a register has no clause. */
sd3_refusal sd3i_check_covered(const sd3_loop *loop);

#endif
