#include "advice/legality/steps.h"

bool sd3i_count_steps(const struct band *band, const struct carried *carried, uint32_t place,
                      int64_t *steps)
{
    sd3_component component = sd3i_component_at(band, carried->vector, carried->carrier, place);
    int64_t step = band->loops[place]->detail->step;
    if (component.least != component.greatest || component.least > INT32_MAX ||
        component.least < -INT32_MAX || step == 0 || component.least % step)
        return false;
    *steps = component.least / step;
    return true;
}

bool sd3i_leaves_no_overlap(const struct band *band, const struct carried *carried)
{
    int64_t outer, inner;
    if (carried->carrier > 0 || !sd3i_count_steps(band, carried, 0, &outer) || outer != 1)
        return false;
    return band->depth == 1 || (sd3i_count_steps(band, carried, 1, &inner) && inner < 0 &&
                                (uint64_t)-inner + 1 >= band->loops[1]->most_iterations);
}

sd3_refusal sd3i_check_steps(const struct band *band)
{
    for (uint32_t place = 0; place < band->depth; place++)
        if (band->loops[place]->detail->ran & SD3_RAN_VARIED_STEP)
            return refuse_loop(SD3_REFUSAL_BOUNDS, band->loops[place],
                               "does not always have the same step");
    return (sd3_refusal){0};
}
