#include "advice/legality/pipelines.h"

#include "advice/clauses.h"
#include "advice/legality/pragmas.h"
#include "advice/legality/steps.h"
#include "advice/legality/variables.h"
#include "base/text.h"
#include "profile/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SINKS = 32
};

/* Distances in the counters' values. */
struct offset {
    int64_t distances[SD3_MAX_NEST_DEPTH];
};

struct sinks {
    struct offset items[MOST_SINKS];
    size_t count;
};

static int compare_offsets(const void *first, const void *second)
{
    const struct offset *a = first, *b = second;
    for (size_t i = 0; i < SD3_MAX_NEST_DEPTH; i++)
        if (a->distances[i] != b->distances[i])
            return a->distances[i] > b->distances[i] ? -1 : 1;
    return 0;
}

/* The loop's test as the source spells it, or NULL. */
static const char *test_of(const struct band *band, uint32_t place)
{
    const char *test = sd3i_counter_of(band->loops[place])->info.step;
    return test && *test ? test : NULL;
}

/* The first place where the text has the whole name, or NULL. */
static const char *find_name(const char *text, const char *name)
{
    for (const char *at = text; *name && (at = strstr(at, name)); at++)
        if ((at == text || !is_in_c_word(at[-1])) && !is_in_c_word(at[strlen(name)]))
            return at;
    return NULL;
}

static sd3_refusal add_sink(const struct band *band, const struct carried *carried,
                            struct sinks *sinks, uint32_t *notes)
{
    struct offset offset = {0};
    bool lies_ahead = false, is_unguarded = false;
    for (uint32_t place = 0; place < band->depth; place++) {
        int64_t steps;
        if (!sd3i_count_steps(band, carried, place, &steps))
            return refuse_varying(carried);
        offset.distances[place] = steps * band->loops[place]->detail->step;
        lies_ahead |= steps < 0;
        is_unguarded |=
            steps < 0 && band->loops[0]->info.form == SD3_FORM_C_FOR && !test_of(band, place);
    }
    if (sd3i_leaves_no_overlap(band, carried))
        return refuse_overlap(carried);
    if (lies_ahead && carried->carrier > 0)
        return (sd3_refusal){0};
    for (size_t i = 0; i < sinks->count; i++)
        if (compare_offsets(&sinks->items[i], &offset) == 0)
            return (sd3_refusal){0};
    if (sinks->count == MOST_SINKS)
        return refuse_vector(SD3_REFUSAL_DISTANCE, carried, "is one distance too many");
    sinks->items[sinks->count++] = offset;
    *notes |= is_unguarded ? SD3_NOTE_SINK_AHEAD : 0;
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
    if (whole.legal)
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
        if (counter->info.flags & SD3_VARIABLE_UNSIGNED)
            return refuse_variable(loop, counter,
                                   "is an unsigned counter, on which gcc 12 can hang");
        /* The tests are repeated in the last loop's body. */
        for (uint32_t outer = 1; outer < place; outer++)
            if (test_of(band, outer) && find_name(test_of(band, outer), counter->info.name))
                return refuse_variable(loop, counter, "hides a name in an outer loop's test");
    }
    return sd3i_check_steps(band);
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

/* How far ahead the sink is in that loop, if the loop's test can say whether it exists; else 0. */
static int64_t guarded_lead(const struct band *band, const struct offset *sink, uint32_t place)
{
    int64_t distance = sink->distances[place];
    bool is_ahead = (distance < 0) == (band->loops[place]->detail->step > 0);
    return is_ahead && test_of(band, place) ? -distance : 0;
}

static bool have_same_guard(const struct band *band, const struct offset *a, const struct offset *b)
{
    for (uint32_t place = 0; place < band->depth; place++)
        if (guarded_lead(band, a, place) != guarded_lead(band, b, place))
            return false;
    return true;
}

/* OpenMP ignores a sink past a loop's end, but clang 19 waits for it. False if none can be. */
static bool open_guard(FILE *stream, const struct band *band, const struct offset *sink)
{
    bool is_open = false;
    for (uint32_t place = 0; place < band->depth; place++) {
        int64_t lead = guarded_lead(band, sink, place);
        if (!lead)
            continue;
        const char *test = test_of(band, place),
                   *name = sd3i_counter_of(band->loops[place])->info.name;
        const char *rest = test + strlen(find_name(test, name) == test ? name : test);
        (void)fprintf(stream, "%s%.*s%+" PRId64 "%s", is_open ? " && " : "if (", (int)(rest - test),
                      test, lead, rest);
        is_open = true;
    }
    (void)fputs(is_open ? ") {\n" : "", stream);
    return is_open;
}

static void write_sink(FILE *stream, const struct band *band, const struct offset *sink)
{
    (void)fprintf(stream, "%s ordered depend(sink:", sd3i_sentinel(band->loops[0]));
    for (uint32_t place = 0; place < band->depth; place++) {
        (void)fprintf(stream, "%s %s", place ? "," : "",
                      sd3i_counter_of(band->loops[place])->info.name);
        if (sink->distances[place])
            (void)fprintf(stream, "%+" PRId64, -sink->distances[place]);
    }
    (void)fputc(')', stream);
}

static const char *write_waits(const struct band *band, const struct sinks *sinks)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    const struct offset *end = sinks->items + sinks->count;
    bool is_guarded = false;
    for (const struct offset *sink = sinks->items; sink < end; sink++) {
        is_guarded = is_guarded || open_guard(stream, band, sink);
        (void)fputs(is_guarded ? "    " : "", stream);
        write_sink(stream, band, sink);
        if (is_guarded && (sink + 1 == end || !have_same_guard(band, sink, sink + 1))) {
            (void)fputs("\n}", stream);
            is_guarded = false;
        }
        (void)fputs(sink + 1 < end ? "\n" : "", stream);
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
