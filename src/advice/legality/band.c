#include "advice/legality/band.h"

#include "advice/legality/variables.h"

struct band sd3i_part_of_band(const struct band *band, uint32_t first, uint32_t depth)
{
    struct band part = {.profile = band->profile, .depth = depth};
    for (uint32_t i = 0; i < depth; i++)
        part.loops[i] = band->loops[first + i];
    return part;
}

static bool was_read(const sd3_loop *loop)
{
    return loop->info.flags & SD3_LOOP_READ;
}

const sd3_loop *sd3i_only_inner(const sd3_profile *profile, const sd3_loop *loop)
{
    const sd3_loop *inner = sd3_find_loop(profile, SD3_REF_ID(loop->detail->inner));
    if (!inner || inner == loop || (loop->detail->ran & SD3_RAN_SEVERAL_INNER))
        return NULL;
    return was_read(inner) && inner->info.parent != SD3_REF(loop->id) ? NULL : inner;
}

static const char *describe_imperfection(const sd3_loop *outer, const sd3_loop *inner)
{
    uint32_t ran = outer->detail->ran;
    bool acts = ran & (SD3_RAN_OWN_READS | SD3_RAN_OWN_WRITES | SD3_RAN_OWN_CALLS);
    if (ran & SD3_RAN_INNER_TWICE)
        return "runs its inner loop more than once in an iteration";
    if (was_read(inner)) {
        /* The accesses of a header, such as those to a counter in memory, do not count. */
        if (!(inner->info.flags & SD3_LOOP_WHOLE_BODY))
            return acts ? "has more in its body than its inner loop"
                        : "is not known to hold only a plain counted loop";
        return inner->info.flags & SD3_LOOP_UNCONDITIONAL
                   ? NULL
                   : "may skip its inner loop, or jump out of it";
    }
    if (acts)
        return "has more in its body than its inner loop";
    return ran & SD3_RAN_INNER_NEVER ? "skips its inner loop in some iterations" : NULL;
}

sd3_refusal sd3i_check_perfect(const sd3_loop *outer, const sd3_loop *inner)
{
    const char *phrase = describe_imperfection(outer, inner);
    return phrase ? refuse_loop(SD3_REFUSAL_IMPERFECT, outer, phrase) : (sd3_refusal){0};
}

sd3_ruling sd3i_check_evidence(const sd3_profile *profile, const sd3_loop *loop)
{
    uint32_t notes = 0;
    for (const sd3_hazard *hazard = loop->hazards; hazard < loop->hazards + loop->hazard_count;
         hazard++) {
        if (hazard->remedy != SD3_REMEDY_ASSUMED)
            return rule((sd3_refusal){SD3_REFUSAL_HAZARD, loop->id, .hazard = hazard}, 0);
        notes = SD3_NOTE_ASSUMED;
    }
    sd3_refusal refusal = {0};
    if (!sd3_profile_is_whole(profile))
        refusal = refuse_loop(SD3_REFUSAL_INCOMPLETE, loop,
                              "may have more dependences, as the run is incomplete");
    else if (loop->coverage != SD3_WATCHED)
        refusal = refuse_loop(SD3_REFUSAL_UNWATCHED, loop, "also ran unwatched");
    else if (loop->too_short)
        refusal = refuse_loop(SD3_REFUSAL_TOO_SHORT, loop,
                              "never ran two iterations, so it could show no dependence");
    return rule(refusal, notes);
}

uint32_t sd3i_fixed_levels(const struct band *band, uint32_t place)
{
    const sd3_loop *loop = band->loops[place];
    if (loop->detail->ran & (SD3_RAN_VARIED_START | SD3_RAN_VARIED_TRIPS))
        return 0;
    /* Those bits speak only of the next loop out. */
    uint32_t levels = loop->fewest_iterations == loop->most_iterations ? place : 1;
    if (was_read(loop))
        levels = loop->info.fixed_levels;
    return levels < place ? levels : place;
}

/* Trip numbers line up with a counter only if every invocation starts it at the same value. A
   tracer that describes its loops but gives no counters has hidden where they start. */
static sd3_refusal check_index(const struct band *band, uint32_t place)
{
    const sd3_loop *loop = band->loops[place];
    uint32_t ran = loop->detail->ran;
    if (was_read(loop) && (ran & SD3_RAN_UNINDEXED) && !sd3i_counter_of(loop))
        return refuse_loop(SD3_REFUSAL_NO_COUNTER, loop, "has no counter");
    if (place == 0)
        return (sd3_refusal){0};

    /* A bound in memory counts as fixed, so the run may know better. */
    bool moved = loop->info.fixed_levels && (ran & (SD3_RAN_VARIED_START | SD3_RAN_VARIED_TRIPS));
    bool is_affine = loop->info.affine_levels >= place || loop->info.fixed_levels >= place;
    if (was_read(loop) && (moved || !is_affine))
        return refuse_loop(SD3_REFUSAL_BOUNDS, loop,
                           "has bounds that may change, and are not affine in the outer counters");
    if (!was_read(loop) && (ran & SD3_RAN_VARIED_STEP))
        return refuse_loop(SD3_REFUSAL_BOUNDS, loop, "does not always have the same step");
    if (!(ran & SD3_RAN_UNINDEXED))
        return (sd3_refusal){0};
    bool hides_start = !was_read(loop) && (loop->info.form || loop->variable_count);
    if (hides_start || (ran & (SD3_RAN_VARIED_STEP | SD3_RAN_DOWNWARD)))
        return refuse_loop(SD3_REFUSAL_NO_COUNTER, loop, "was traced without its counter");
    if (sd3i_fixed_levels(band, place) < place)
        return refuse_loop(SD3_REFUSAL_NO_COUNTER, loop,
                           "varies in its trips, and was traced without its counter");
    return (sd3_refusal){0};
}

sd3_ruling sd3i_check_shape(const struct band *band)
{
    uint32_t notes = 0;
    for (uint32_t place = 0; place < band->depth; place++) {
        sd3_ruling evidence = sd3i_check_evidence(band->profile, band->loops[place]);
        if (!evidence.legal)
            return evidence;
        notes |= evidence.notes;
    }
    sd3_refusal refusal = {0};
    for (uint32_t place = 0; place < band->depth && !refusal.kind; place++)
        refusal = check_index(band, place);
    return rule(refusal, notes);
}

sd3_refusal sd3i_check_rectangular(const struct band *band)
{
    for (uint32_t place = 1; place < band->depth; place++) {
        const sd3_loop *loop = band->loops[place];
        if (sd3i_fixed_levels(band, place) < place)
            return refuse_loop(SD3_REFUSAL_BOUNDS, loop, "has bounds that change within the nest");
        if (!was_read(loop))
            return refuse_loop(SD3_REFUSAL_BOUNDS, loop, "has bounds that the tracer did not read");
    }
    return (sd3_refusal){0};
}

sd3_component sd3i_component_at(const struct band *band, const sd3_vector *vector, uint32_t carrier,
                                uint32_t place)
{
    uint32_t loop = band->loops[place]->id;
    if (place < carrier)
        return (sd3_component){loop, SD3_DIRECTION_SAME, 0, 0};
    for (uint32_t i = 0; i <= place - carrier; i++)
        if (i >= vector->depth || vector->components[i].loop != band->loops[carrier + i]->id)
            return (sd3_component){loop,
                                   SD3_DIRECTION_LATER | SD3_DIRECTION_SAME | SD3_DIRECTION_EARLIER,
                                   INT64_MIN, INT64_MAX};
    return vector->components[place - carrier];
}

bool sd3i_next_carried(const struct band *band, struct carried *carried)
{
    static const sd3_vector unknown = {0};
    for (; carried->carrier < band->depth; carried->carrier++, carried->dependence_index = 0) {
        const sd3_loop *loop = band->loops[carried->carrier];
        for (; carried->dependence_index < loop->dependence_count &&
               loop->dependences[carried->dependence_index].carried;
             carried->dependence_index++, carried->vectors_seen = 0) {
            carried->dependence = &loop->dependences[carried->dependence_index];
            const sd3_dependence_detail *detail = carried->dependence->detail;
            size_t count = detail ? detail->vector_count : 0;
            if (carried->vectors_seen < (count ? count : 1)) {
                carried->vector = count ? &detail->vectors[carried->vectors_seen] : &unknown;
                carried->vectors_seen++;
                return true;
            }
        }
    }
    return false;
}
