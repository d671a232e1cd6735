#include "advice/legality/pipelines.h"

#include "advice/clauses.h"
#include "advice/legality/pragmas.h"
#include "advice/legality/variables.h"
#include "profile/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SINKS = 32,
    LARGEST_FACTOR = INT32_MAX
};

/* Distances in the counters' values. */
struct offset {
    int64_t distances[SD3_MAX_NEST_DEPTH];
};

struct sinks {
    struct offset items[MOST_SINKS];
    size_t count;
};

static const char not_constant[] = "has a distance that is not constant";

/* Sets the constant distance in steps. False if there is none, or it is too large to be of use. */
static bool count_steps(const struct band *band, const struct carried *carried, uint32_t place,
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

/* Whether the next iteration of the first loop can start only once this one has ended. */
static bool leaves_no_overlap(const struct band *band, const struct carried *carried)
{
    int64_t outer, inner;
    if (carried->carrier > 0 || !count_steps(band, carried, 0, &outer) || outer != 1)
        return false;
    return band->depth == 1 || (count_steps(band, carried, 1, &inner) && inner < 0 &&
                                (uint64_t)-inner + 1 >= band->loops[1]->most_iterations);
}

static sd3_refusal refuse_overlap(const struct carried *carried)
{
    return refuse_vector(SD3_REFUSAL_DEPENDENCE, carried,
                         "makes each iteration wait for the whole of the one before");
}

static sd3_refusal check_steps(const struct band *band)
{
    for (uint32_t place = 0; place < band->depth; place++)
        if (band->loops[place]->detail->ran & SD3_RAN_VARIED_STEP)
            return refuse_loop(SD3_REFUSAL_BOUNDS, band->loops[place],
                               "does not always have the same step");
    return (sd3_refusal){0};
}

static int compare_offsets(const void *first, const void *second)
{
    const struct offset *a = first, *b = second;
    for (size_t i = 0; i < SD3_MAX_NEST_DEPTH; i++)
        if (a->distances[i] != b->distances[i])
            return a->distances[i] > b->distances[i] ? -1 : 1;
    return 0;
}

static sd3_refusal add_sink(const struct band *band, const struct carried *carried,
                            struct sinks *sinks, uint32_t *notes)
{
    struct offset offset = {0};
    bool lies_ahead = false;
    for (uint32_t place = 0; place < band->depth; place++) {
        int64_t steps;
        if (!count_steps(band, carried, place, &steps))
            return refuse_vector(SD3_REFUSAL_DISTANCE, carried, not_constant);
        offset.distances[place] = steps * band->loops[place]->detail->step;
        lies_ahead |= steps < 0;
    }
    if (leaves_no_overlap(band, carried))
        return refuse_overlap(carried);
    for (size_t i = 0; i < sinks->count; i++)
        if (compare_offsets(&sinks->items[i], &offset) == 0)
            return (sd3_refusal){0};
    if (sinks->count == MOST_SINKS)
        return refuse_vector(SD3_REFUSAL_DISTANCE, carried, "is one distance too many");
    sinks->items[sinks->count++] = offset;
    *notes |= lies_ahead ? SD3_NOTE_SINK_AHEAD : 0;
    return (sd3_refusal){0};
}

/* Adds those of the first `carriers` loops. Each distance is a sink of its own: a chain of others
   that adds up to it may leave the iteration space, where OpenMP does not wait. */
static sd3_ruling add_sinks(const struct band *band, uint32_t carriers, struct sinks *sinks)
{
    uint32_t notes = 0;
    sd3_refusal refusal = {0};
    for (struct carried carried = {0};
         !refusal.kind && sd3i_next_carried(band, &carried) && carried.carrier < carriers;)
        if (!sd3_remedy_removes(carried.dependence->remedy))
            refusal = add_sink(band, &carried, sinks, &notes);
    qsort(sinks->items, sinks->count, sizeof *sinks->items, compare_offsets);
    return rule(refusal, notes);
}

/* One thread runs the inner loops in order, so what they carry needs no sinks. It gets them where
   that does no harm, as a reader would look for them. */
static sd3_ruling list_sinks(const struct band *band, struct sinks *sinks)
{
    struct sinks all = {0};
    *sinks = all;
    sd3_ruling needed = add_sinks(band, 1, sinks), whole = add_sinks(band, band->depth, &all);
    if (whole.legal && whole.notes == needed.notes)
        *sinks = all;
    return needed;
}

/* A sink is written with the counters' names and values. */
static sd3_refusal check_counters(const struct band *band)
{
    for (uint32_t place = 0; place < band->depth; place++) {
        const sd3_loop *loop = band->loops[place];
        const sd3_variable *counter = sd3i_counter_of(loop);
        if (!counter || (loop->detail->ran & SD3_RAN_UNINDEXED))
            return refuse_loop(SD3_REFUSAL_NO_COUNTER, loop, "was traced without its counter");
        if (counter->info.flags & (SD3_VARIABLE_UNNAMEABLE | SD3_VARIABLE_POINTEE))
            return refuse_variable(loop, counter, "is a counter that no sink can name");
        if (counter->remedy != SD3_REMEDY_CLAUSE || counter->clauses)
            return refuse_variable(loop, counter, "is a counter that is used outside its loop");
    }
    return check_steps(band);
}

/* Threads take whole iterations of the first loop, so its clauses are the ones that count. */
static sd3_refusal check_ordered_clauses(const struct band *band)
{
    const sd3_loop *loop = band->loops[0];
    for (const sd3_variable *variable = loop->variables;
         variable < loop->variables + loop->variable_count; variable++) {
        if (variable->clauses & SD3_CLAUSE_LINEAR)
            return refuse_variable(loop, variable, "is an induction, which `ordered(n)` forbids");
        if (sd3i_counts_band(band, variable) && (variable->clauses & ~(uint32_t)SD3_CLAUSE_PRIVATE))
            return refuse_variable(loop, variable, "is a counter that is used outside its loop");
    }
    return sd3i_check_covered(loop);
}

static sd3_ruling judge_doacross(const struct band *band, struct sinks *sinks)
{
    static sd3_refusal (*const checks[])(const struct band *) = {check_ordered_clauses,
                                                                 sd3i_check_forms, check_counters};
    sd3_ruling ruling = sd3i_check_shape(band);
    for (size_t i = 0; i < COUNT_OF(checks) && ruling.legal; i++)
        ruling = rule(checks[i](band), ruling.notes);
    if (!ruling.legal)
        return ruling;
    sd3_ruling listed = list_sinks(band, sinks);
    return rule(listed.refusal, ruling.notes | listed.notes);
}

static const char *write_waits(const struct band *band, const struct sinks *sinks)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    for (size_t i = 0; i < sinks->count; i++) {
        (void)fprintf(stream, "%s%s ordered depend(sink:", i ? "\n" : "",
                      sd3i_sentinel(band->loops[0]));
        for (uint32_t place = 0; place < band->depth; place++) {
            int64_t distance = sinks->items[i].distances[place];
            (void)fprintf(stream, "%s %s", place ? "," : "",
                          sd3i_counter_of(band->loops[place])->info.name);
            if (distance)
                (void)fprintf(stream, "%+" PRId64, -distance);
        }
        (void)fputc(')', stream);
    }
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return sd3i_profile_keep(band->profile, text);
    free(text);
    return NULL;
}

bool sd3i_find_doacross(const struct band *nest, sd3_doacross *doacross)
{
    struct sinks sinks = {0};
    struct band band = *nest;
    doacross->ruling = judge_doacross(&band, &sinks);
    while (!doacross->ruling.legal) {
        if (--band.depth == 0)
            return true;
        sd3_ruling shallower = judge_doacross(&band, &sinks);
        if (shallower.legal)
            doacross->ruling = shallower;
    }

    /* In larger chunks, each thread would wait for all of the one before it. */
    const sd3_loop *loop = nest->loops[0];
    const char *start =
        sd3i_profile_format(nest->profile, "%s ordered(%" PRIu32 ") schedule(static, 1)",
                            sd3i_parallel_directive(loop->info.form), band.depth);
    if (!sd3i_write_with_clauses(nest->profile, loop, start, &doacross->ruling, &doacross->pragma))
        return false;
    if (!doacross->ruling.legal)
        return true;
    doacross->depth = band.depth;
    doacross->wait = write_waits(&band, &sinks);
    doacross->post =
        sd3i_profile_format(nest->profile, "%s ordered depend(source)", sd3i_sentinel(loop));
    return doacross->wait && doacross->post;
}

/* The fewest steps that a vector can have in this loop, if that does not depend on the bounds. */
static bool count_fewest_steps(const struct band *band, const struct carried *carried,
                               uint32_t place, int64_t *steps)
{
    if (count_steps(band, carried, place, steps))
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
            return refuse_vector(SD3_REFUSAL_DISTANCE, carried, not_constant);
        needed -= (__int128_t)factors[place] * steps;
    }
    if (factors[1] && leaves_no_overlap(band, carried))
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
        shape = rule(check_steps(band), shape.notes);
    sd3_wavefront found = {shape.legal ? sd3i_check_registers(band, false) : shape, band->depth};
    /* A factor depends on those of the loops inside. */
    for (uint32_t carrier = band->depth; found.ruling.legal && carrier--;)
        for (struct carried carried = {.carrier = carrier};
             found.ruling.legal && sd3i_next_carried(band, &carried) && carried.carrier == carrier;)
            if (!sd3i_may_reverse(band, &carried, false, &found.ruling.notes))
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
