/*
 * The cost of an order is the cache lines that its sites move through. Each access follows one that
 * is a step behind in some loop: in the innermost, but for that loop's first trip, and so on
 * outward. It costs that step in lines, one at most. All but one site of a group cost the least.
 */
#include "advice/reorderings.h"

#include "profile/profile.h"

#include <sd3/locality.h>

#include <string.h>

enum {
    MOST_LOOPS = SD3_MAX_ORDER_DEPTH,
    MOST_ORDERS = 120,
    MOST_REORDERINGS = 3
};
_Static_assert(MOST_LOOPS == 5, "MOST_ORDERS is its factorial");

/* A prefetcher makes a sweep about as cheap as staying put, so no access costs less than a word. */
static const double least_cost = 0.125;
static const double least_gain = 1.3;
/* An order that is so close to the best is as good, and the one that changes least is taken. */
static const double tolerance = 1.1;

struct candidate {
    uint8_t places[MOST_LOOPS];
    unsigned swaps; /* Of neighbours, to reach it. */
    double cost;
    sd3_ruling ruling;
    bool parallel_outermost;
};

struct nest {
    sd3_profile *profile;
    const sd3_nest_legality *legality;
    const sd3_loop *loops[MOST_LOOPS];
    unsigned depth;
    const sd3_loop_locality *body;            /* Of the last loop. */
    struct candidate candidates[MOST_ORDERS]; /* The first is the nest as written. */
    size_t candidate_count;
};

static const sd3_nest_legality *legality_of(const sd3_loop *loop)
{
    return loop->detail ? loop->detail->legality : NULL;
}

static sd3_loop_locality *locality_of(const sd3_profile *profile, const sd3_loop *loop)
{
    return (sd3_loop_locality *)&profile->locality->loops[loop - profile->loops];
}

/* An imperfect pair is taken too, to say what is in its way. False if there is no nest. */
static bool find_nest(struct nest *nest, const sd3_loop *head)
{
    const sd3_nest_legality *legality = nest->legality = legality_of(head);
    if (!legality || !legality->inner)
        return false;
    nest->depth = (unsigned)min_u64(max_u64(legality->depth, 2), MOST_LOOPS);
    nest->loops[0] = head;
    nest->loops[1] = sd3_find_loop(nest->profile, SD3_REF_ID(legality->inner));
    for (unsigned i = 2; i < nest->depth; i++)
        nest->loops[i] = sd3_find_loop(nest->profile, legality->loops[i]);
    for (unsigned i = 0; i < nest->depth; i++)
        if (!nest->loops[i])
            return false;
    nest->body = locality_of(nest->profile, nest->loops[nest->depth - 1]);
    return true;
}

/* Lists, in lexicographic order, all that begin with the first `level` places of `start`. */
static void list_orders(struct nest *nest, struct candidate start, unsigned level, unsigned used)
{
    if (level == nest->depth) {
        nest->candidates[nest->candidate_count++] = start;
        return;
    }
    for (unsigned place = 0; place < nest->depth; place++) {
        if (used >> place & 1)
            continue;
        start.places[level] = (uint8_t)place;
        list_orders(nest, start, level + 1, used | 1u << place);
        start.swaps++;
    }
}

static double cost_of(double lines)
{
    return lines > least_cost ? lines : least_cost;
}

/* The cost of a site's accesses after its first in an iteration of the last loop. */
static double deeper_cost(const sd3_profile *profile, const sd3_access_pattern *pattern)
{
    const sd3_access_classes *classes =
        &profile->locality->sites[sd3_find_site(profile, pattern->site) - profile->sites];
    return (double)(pattern->accesses - pattern->iterations) *
           cost_of(classes->lines / (double)(classes->fixed + classes->strided + classes->point));
}

static void add_costs(struct nest *nest, const sd3_access_pattern *innermost)
{
    double lines[MOST_LOOPS], first_trips[MOST_LOOPS];
    bool leads[MOST_LOOPS];
    for (unsigned i = 0; i < nest->depth; i++) {
        const sd3_loop *loop = nest->loops[i];
        const sd3_access_pattern *pattern =
            sd3_find_pattern(nest->profile, loop->id, innermost->site);
        if (!pattern || !pattern->steps)
            pattern = innermost;
        lines[i] = pattern->lines;
        leads[i] =
            pattern->group == pattern->site ||
            !sd3_find_pattern(nest->profile, nest->loops[nest->depth - 1]->id, pattern->group);
        first_trips[i] = loop->iterations > loop->invocations
                             ? (double)loop->invocations / (double)loop->iterations
                             : 1;
    }
    double deeper = deeper_cost(nest->profile, innermost);
    for (size_t k = 0; k < nest->candidate_count; k++) {
        const uint8_t *places = nest->candidates[k].places;
        double each = 1;
        for (unsigned i = 0; i < nest->depth; i++)
            each = first_trips[places[i]] * each + (1 - first_trips[places[i]]) * lines[places[i]];
        nest->candidates[k].cost += deeper + cost_of(leads[places[nest->depth - 1]] ? each : 0) *
                                                 (double)innermost->iterations;
    }
}

/* That of two neighbours that the order swaps, or else what keeps the loops from being a band. */
static sd3_refusal refusal_of(const struct nest *nest, const uint8_t *places)
{
    for (unsigned i = 0; i < nest->depth; i++)
        for (unsigned later = i + 1; later < nest->depth; later++) {
            const sd3_nest_legality *legality = legality_of(nest->loops[places[later]]);
            if (places[later] + 1 == places[i] && legality && legality->interchange.refusal.kind)
                return legality->interchange.refusal;
        }
    return nest->legality->tiling.refusal;
}

static sd3_ruling ruling_of(const struct nest *nest, const struct candidate *candidate)
{
    const sd3_nest_legality *legality = nest->legality;
    if (candidate->swaps == 0)
        return (sd3_ruling){.legal = true};
    if (nest->depth == 2)
        return legality->interchange;
    for (size_t i = 0; i < legality->order_count; i++)
        if (memcmp(legality->orders[i].places, candidate->places, nest->depth) == 0)
            return (sd3_ruling){true, legality->orders[i].notes};
    return (sd3_ruling){.refusal = refusal_of(nest, candidate->places)};
}

/* Whether both ends of all that `outer` carries are in one iteration of the loop so far inside. */
static bool stays_within(const sd3_loop *outer, const sd3_loop *inner, unsigned levels)
{
    for (size_t i = 0; i < outer->variable_count; i++)
        if (outer->variables[i].verdict != SD3_PARALLEL)
            return false;
    for (size_t i = 0; i < outer->dependence_count && outer->dependences[i].carried; i++) {
        const sd3_dependence_detail *detail = outer->dependences[i].detail;
        if (!detail || detail->vector_count == 0)
            return false;
        for (const sd3_vector *vector = detail->vectors;
             vector < detail->vectors + detail->vector_count; vector++)
            if (vector->depth <= levels || vector->components[levels].loop != inner->id ||
                vector->components[levels].directions != SD3_DIRECTION_SAME)
                return false;
    }
    return outer->hazard_count == 0;
}

static bool is_parallel_outermost(const struct nest *nest, unsigned place)
{
    if (nest->loops[0]->verdict == SD3_PARALLEL || nest->loops[place]->verdict != SD3_PARALLEL)
        return false;
    for (unsigned outer = 0; outer < place; outer++)
        if (!stays_within(nest->loops[outer], nest->loops[place], place - outer))
            return false;
    return true;
}

static bool loses_parallel_loop(const struct nest *nest, unsigned place)
{
    bool stays_parallel = nest->loops[place]->verdict == SD3_PARALLEL;
    for (unsigned outer = 0; outer < place; outer++)
        stays_parallel &= nest->loops[outer]->verdict == SD3_PARALLEL ||
                          stays_within(nest->loops[outer], nest->loops[place], place - outer);
    return nest->loops[0]->verdict == SD3_PARALLEL && !stays_parallel;
}

static void weigh_orders(struct nest *nest)
{
    bool parallel[MOST_LOOPS];
    for (unsigned place = 0; place < nest->depth; place++)
        parallel[place] = is_parallel_outermost(nest, place);
    nest->candidate_count = 0;
    list_orders(nest, (struct candidate){0}, 0, 0);
    for (size_t i = 0; i < nest->body->pattern_count; i++)
        add_costs(nest, &nest->body->patterns[i]);
    for (size_t k = 0; k < nest->candidate_count; k++) {
        struct candidate *candidate = &nest->candidates[k];
        candidate->ruling = ruling_of(nest, candidate);
        candidate->parallel_outermost = candidate->ruling.legal && parallel[candidate->places[0]];
    }
}

static bool is_legal(const struct candidate *candidate)
{
    return candidate->ruling.legal;
}

static bool is_refused(const struct candidate *candidate)
{
    return !candidate->ruling.legal && candidate->ruling.refusal.kind;
}

static bool frees_a_loop(const struct candidate *candidate)
{
    return candidate->parallel_outermost;
}

/* NULL if none qualifies. */
static const struct candidate *best_of(const struct nest *nest,
                                       bool (*qualifies)(const struct candidate *))
{
    const struct candidate *end = nest->candidates + nest->candidate_count, *best = NULL;
    for (const struct candidate *candidate = nest->candidates; candidate < end; candidate++)
        if (qualifies(candidate) && (!best || candidate->cost < best->cost))
            best = candidate;
    double good_enough = best ? best->cost * tolerance : 0;
    for (const struct candidate *candidate = nest->candidates; best && candidate < end; candidate++)
        if (qualifies(candidate) && candidate->cost <= good_enough &&
            candidate->swaps < best->swaps)
            best = candidate;
    return best;
}

static bool is_compact(const sd3_access_pattern *pattern)
{
    return pattern &&
           (pattern->movement == SD3_MOVEMENT_FIXED || pattern->movement == SD3_MOVEMENT_UNIT);
}

/* As a saved profile has it, so that a report rounds both the same way. */
static double to_six_decimals(double number)
{
    const double million = 1e6, precise_below = 1e9;
    if (number >= precise_below)
        return number;
    uint64_t millionths = ((uint64_t)(number * 2 * million) + 1) / 2;
    return (double)millionths / million;
}

static bool describe(const struct nest *nest, const struct candidate *candidate,
                     sd3_reordering *reordering)
{
    uint32_t *improved =
        sd3_profile_allocate(nest->profile, nest->body->pattern_count, sizeof *improved);
    if (!improved)
        return false;
    *reordering = (sd3_reordering){
        .depth = nest->depth,
        .ruling = candidate->ruling,
        .gain =
            candidate->cost > 0 ? to_six_decimals(nest->candidates[0].cost / candidate->cost) : 1,
        .parallel_outermost = candidate->parallel_outermost,
        .serial_outermost = loses_parallel_loop(nest, candidate->places[0]),
        .improved = improved};
    for (unsigned i = 0; i < nest->depth; i++) {
        reordering->written[i] = nest->loops[i]->id;
        reordering->loops[i] = nest->loops[candidate->places[i]]->id;
    }
    for (size_t i = 0; i < nest->body->pattern_count; i++) {
        const sd3_access_pattern *now = &nest->body->patterns[i];
        if (now->steps && !is_compact(now) &&
            is_compact(
                sd3_find_pattern(nest->profile, reordering->loops[nest->depth - 1], now->site)))
            improved[reordering->improved_count++] = now->site;
    }
    return true;
}

static bool pays(const struct candidate *candidate, const struct candidate *otherwise)
{
    return candidate && candidate->cost * least_gain < otherwise->cost;
}

static bool advise(struct nest *nest)
{
    weigh_orders(nest);
    const struct candidate *legal = best_of(nest, is_legal), *refused = best_of(nest, is_refused),
                           *parallel = best_of(nest, frees_a_loop), *chosen[MOST_REORDERINGS];
    size_t count = 0;
    /* An order that leaves the first loop in place is advice for the nest inside it. */
    bool reorders = pays(legal, nest->candidates);
    if (reorders && parallel && parallel->cost <= legal->cost * tolerance)
        legal = parallel;
    if (reorders && legal->places[0])
        chosen[count++] = legal;
    if (pays(refused, legal) && refused->places[0])
        chosen[count++] = refused;
    if (parallel && !(reorders && legal->parallel_outermost))
        chosen[count++] = parallel;
    if (count == 0)
        return true;

    sd3_reordering *reorderings = sd3_profile_allocate(nest->profile, count, sizeof *reorderings);
    for (size_t i = 0; i < count; i++)
        if (!reorderings || !describe(nest, chosen[i], &reorderings[i]))
            return false;
    sd3_loop_locality *locality = locality_of(nest->profile, nest->loops[0]);
    locality->reorderings = reorderings;
    locality->reordering_count = count;
    return true;
}

/* A legal order that pays has weighed those of the nests inside it, which would only compete. */
static void drop_inner_advice(const sd3_profile *profile, const sd3_loop_locality *outer)
{
    const sd3_reordering *first = outer->reorderings;
    if (outer->reordering_count == 0 || !first->ruling.legal || first->gain <= least_gain)
        return;
    for (unsigned i = 1; i + 1 < first->depth; i++)
        locality_of(profile, sd3_find_loop(profile, first->written[i]))->reordering_count = 0;
}

bool sd3i_advise_reorderings(sd3_profile *profile)
{
    struct nest nest = {profile};
    for (size_t i = 0; i < profile->loop_count; i++)
        if (find_nest(&nest, &profile->loops[i]) && !advise(&nest))
            return false;
    for (size_t i = 0; i < profile->loop_count; i++)
        drop_inner_advice(profile, &profile->locality->loops[i]);
    return true;
}
