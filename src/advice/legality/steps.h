/* steps.h - distances counted in a loop's steps, as DOACROSS and wavefronts need them. */
#ifndef SD3_ADVICE_LEGALITY_STEPS_H
#define SD3_ADVICE_LEGALITY_STEPS_H

#include "advice/legality/band.h"

/* Refuses unless each loop always has the same step. */
sd3_refusal sd3i_check_steps(const struct band *band);

/* Sets the constant distance in steps. False if there is none, or it is too large to be of use. */
bool sd3i_count_steps(const struct band *band, const struct carried *carried, uint32_t place,
                      int64_t *steps);

/* Whether the next iteration of the first loop can start only once this one has ended. */
bool sd3i_leaves_no_overlap(const struct band *band, const struct carried *carried);

static inline sd3_refusal refuse_overlap(const struct carried *carried)
{
    return refuse_vector(SD3_REFUSAL_DEPENDENCE, carried,
                         "makes each iteration wait for the whole of the one before");
}

static inline sd3_refusal refuse_varying(const struct carried *carried)
{
    return refuse_vector(SD3_REFUSAL_DISTANCE, carried, "has a distance that is not constant");
}

#endif
