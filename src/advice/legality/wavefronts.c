#include "advice/legality/pipelines.h"

#include "advice/legality/steps.h"
#include "advice/legality/variables.h"

enum {
    LARGEST_FACTOR = INT32_MAX
};

/* The fewest steps that a vector can have in this loop, if that does not depend on the bounds. */
static bool count_fewest_steps(const struct band *band, const struct carried *carried,
                               uint32_t place, int64_t *steps)
{
    if (sd3i_count_steps(band, carried, place, steps))
        return true;
    uint32_t directions =
        sd3i_component_at(band, carried->vector, carried->carrier, place).directions;
    /* An inner loop with a moving start may be less than one step ahead. */
    *steps = place == carried->carrier;
    return *steps || !(directions & SD3_DIRECTION_EARLIER);
}

/* Raises the carrier's factor until the sink lies on a later wavefront than the source. */
static sd3_refusal skew_for(const struct band *band, const struct carried *carried,
                            uint64_t *factors)
{
    __int128_t needed = 1;
    int64_t steps;
    for (uint32_t place = carried->carrier + 1; place < band->depth; place++) {
        if (!factors[place])
            continue;
        if (!count_fewest_steps(band, carried, place, &steps))
            return refuse_varying(carried);
        needed -= (__int128_t)factors[place] * steps;
    }
    if (factors[1] && sd3i_leaves_no_overlap(band, carried))
        return refuse_overlap(carried);
    if (!count_fewest_steps(band, carried, carried->carrier, &steps) || steps < 1)
        steps = 1;
    __int128_t factor = (needed + steps - 1) / steps;
    if (factor > LARGEST_FACTOR)
        return refuse_vector(SD3_REFUSAL_DISTANCE, carried, "needs too large a skew");
    if (factor > (__int128_t)factors[carried->carrier])
        factors[carried->carrier] = (uint64_t)factor;
    return (sd3_refusal){0};
}

static sd3_wavefront judge_wavefront(const struct band *band)
{
    sd3_ruling shape = sd3i_check_shape(band);
    if (shape.legal)
        shape = rule(sd3i_check_steps(band), shape.notes);
    sd3_wavefront found = {shape.legal ? sd3i_check_registers(band, ENDS_ANYWHERE) : shape,
                           band->depth};
    /* A factor depends on those of the loops inside. */
    for (uint32_t carrier = band->depth; found.ruling.legal && carrier--;)
        for (struct carried carried = {.carrier = carrier};
             found.ruling.legal && sd3i_next_carried(band, &carried) && carried.carrier == carrier;)
            if (!sd3i_may_reverse(band, &carried, ENDS_ANYWHERE, &found.ruling.notes))
                found.ruling = rule(skew_for(band, &carried, found.factors), found.ruling.notes);
    if (!found.ruling.legal)
        return (sd3_wavefront){found.ruling};
    found.ruling.notes |= shape.notes;
    return found;
}

void sd3i_find_wavefront(const struct band *nest, sd3_wavefront *wavefront)
{
    struct band band = *nest;
    *wavefront = judge_wavefront(&band);
    while (!wavefront->ruling.legal && --band.depth > 1) {
        sd3_wavefront shallower = judge_wavefront(&band);
        if (shallower.ruling.legal)
            *wavefront = shallower;
    }
}
