/*
 * Dependences are direct, and all other orderings follow from them by transitivity. So an order
 * that keeps every source before its sink keeps every value.
 */
#include "advice/legality/orders.h"

#include "advice/legality/variables.h"
#include "profile/profile.h"

#include <string.h>

/* `places` is the new order, outermost first, or NULL for every order at once. */
static bool could_reverse(const struct band *band, const struct carried *carried,
                          const uint8_t *places)
{
    for (uint32_t i = 0; i < band->depth; i++) {
        uint32_t place = places ? places[i] : i;
        uint32_t directions =
            place == carried->carrier
                ? SD3_DIRECTION_LATER
                : sd3i_component_at(band, carried->vector, carried->carrier, place).directions;
        if (directions & SD3_DIRECTION_EARLIER)
            return true;
        if (places && directions == SD3_DIRECTION_LATER)
            return false;
    }
    return false;
}

/* Whether a loop would go outside one that its bounds may use. */
static bool needs_new_bounds(const struct band *band, const uint8_t *places)
{
    for (uint32_t i = 0; i < band->depth; i++) {
        uint32_t place = places ? places[i] : i, fixed = sd3i_fixed_levels(band, place);
        if (!places && fixed < place)
            return true;
        for (uint32_t inner = i + 1; places && inner < band->depth; inner++)
            if (places[inner] + fixed < place)
                return true;
    }
    return false;
}

/* An iteration is the last in every order if no other is ahead of it in any loop. */
static enum ending find_ending(const struct band *band)
{
    if (!sd3i_check_rectangular(band).kind)
        return ENDS_WITH_SAME_COUNTERS;
    for (uint32_t place = 2; place < band->depth; place++)
        if (sd3i_fixed_levels(band, place) < place ||
            !(band->loops[place]->info.flags & SD3_LOOP_READ))
            return ENDS_ANYWHERE;
    return band->loops[1]->detail->ran & SD3_RAN_RECEDING_END ? ENDS_ANYWHERE
                                                              : ENDS_IN_SAME_ITERATION;
}

static sd3_ruling judge_order(const struct band *band, const uint8_t *places)
{
    sd3_ruling shape = sd3i_check_shape(band);
    if (!shape.legal)
        return shape;
    if ((band->loops[0]->info.flags & SD3_LOOP_UNSTEADY_START) ||
        (band->loops[0]->detail->ran & SD3_RAN_HEADING_OVERWRITTEN))
        return rule(refuse_loop(SD3_REFUSAL_BOUNDS, band->loops[0],
                                "has a heading that might not give the same range twice; work that "
                                "out ahead of the nest"),
                    0);
    enum ending ending = find_ending(band);
    sd3_ruling ruling = sd3i_check_registers(band, ending);
    if (!ruling.legal)
        return ruling;
    for (struct carried carried = {0}; sd3i_next_carried(band, &carried);)
        if (could_reverse(band, &carried, places) &&
            !sd3i_may_reverse(band, &carried, ending, &ruling.notes))
            return rule(refuse_vector(SD3_REFUSAL_DEPENDENCE, &carried, "would be reversed"), 0);
    ruling.notes |= shape.notes | (needs_new_bounds(band, places) ? SD3_NOTE_BOUNDS : 0);
    return ruling;
}

sd3_ruling sd3i_judge_interchange(const struct band *nest)
{
    struct band pair = sd3i_part_of_band(nest, 0, 2);
    return judge_order(&pair, (const uint8_t[]){1, 0});
}

sd3_ruling sd3i_judge_tiling(const struct band *band)
{
    return judge_order(band, NULL);
}

/* Only the loops from the first that moves to the last are reordered. */
static sd3_ruling judge_moved_loops(const struct band *nest, const uint8_t *places)
{
    uint32_t first = 0, end = SD3_MAX_ORDER_DEPTH;
    while (first < end && places[first] == first)
        first++;
    while (first < end && places[end - 1] == end - 1)
        end--;
    if (first == end)
        return (sd3_ruling){.legal = true};
    uint8_t moved[SD3_MAX_ORDER_DEPTH] = {0};
    for (uint32_t i = first; i < end; i++)
        moved[i - first] = (uint8_t)(places[i] - first);
    struct band band = sd3i_part_of_band(nest, first, end - first);
    return judge_order(&band, moved);
}

/* The permutation of `depth` places that has this rank, of `count`, in lexicographic order. */
static sd3_order nth_order(uint32_t rank, uint32_t count, uint32_t depth)
{
    sd3_order order = {0};
    for (uint8_t i = 0; i < SD3_MAX_ORDER_DEPTH; i++)
        order.places[i] = i;
    for (uint32_t i = 0; i < depth; i++, rank %= count) {
        count /= depth - i;
        uint8_t chosen = order.places[i + rank / count];
        memmove(&order.places[i + 1], &order.places[i], rank / count);
        order.places[i] = chosen;
    }
    return order;
}

bool sd3i_list_orders(const struct band *nest, sd3_nest_legality *legality)
{
    uint32_t depth = nest->depth < SD3_MAX_ORDER_DEPTH ? nest->depth : SD3_MAX_ORDER_DEPTH;
    uint32_t count = 1;
    for (uint32_t i = 2; i <= depth; i++)
        count *= i;
    sd3_order *orders = sd3_profile_allocate(nest->profile, count, sizeof *orders);
    legality->orders = orders;
    for (uint32_t rank = 0; orders && rank < count; rank++) {
        sd3_order order = nth_order(rank, count, depth);
        sd3_ruling ruling = judge_moved_loops(nest, order.places);
        order.notes = ruling.notes;
        if (ruling.legal)
            orders[legality->order_count++] = order;
    }
    return orders;
}
