#include "tracers/binary/values.h"

#include "tracers/binary/values/conventions.h"
#include "tracers/binary/values/loop.h"

#include <stdlib.h>

struct appraisal {
    struct values values;
    size_t loop_count;
    text_list texts;
};

struct appraiser {
    struct source *source;
    struct conventions conventions;
    ARRAY_OF(struct appraisal *) appraisals; /* By routine. */
};

struct appraiser *appraiser_create(struct routines *routines, struct source *source)
{
    struct appraiser *appraiser = calloc(1, sizeof *appraiser);
    if (appraiser)
        *appraiser = (struct appraiser){source, {routines}};
    return appraiser;
}

static void destroy_appraisal(struct appraisal *appraisal)
{
    if (!appraisal)
        return;
    for (size_t i = 0; i < appraisal->loop_count && appraisal->values.loops; i++) {
        free(appraisal->values.loops[i].counted_exits.items);
        free(appraisal->values.loops[i].variables.items);
    }
    for (size_t i = 0; i < appraisal->texts.count; i++)
        free(appraisal->texts.items[i]);
    free(appraisal->texts.items);
    free(appraisal->values.instructions);
    free(appraisal->values.loops);
    free(appraisal->values.silent.items);
    free(appraisal->values.guarded.items);
    free(appraisal);
}

void appraiser_destroy(struct appraiser *appraiser)
{
    if (!appraiser)
        return;
    for (size_t i = 0; i < appraiser->appraisals.capacity; i++)
        destroy_appraisal(appraiser->appraisals.items[i]);
    free(appraiser->appraisals.items);
    free(appraiser->conventions.summaries.items);
    free(appraiser);
}

static bool appraise(struct appraiser *appraiser, const struct routine *routine,
                     struct appraisal *appraisal)
{
    struct values *values = &appraisal->values;
    struct dataflow flow = {routine, appraiser->source};
    read_routine(&flow, &appraiser->conventions, CALLEE_DEPTH);
    appraisal->loop_count = routine->loops.count;
    values->loops = flow_allocate(&flow, routine->loops.count, sizeof *values->loops);
    if (!has_failed(&flow)) {
        find_updates(&flow);
        find_restores(&flow);
        find_unused_results(&flow);
        flow.is_out_of_memory |= !list_silent_slots(&flow.frame, values);
        values->instructions = flow.instructions;
        flow.instructions = NULL;
    } else {
        values->instructions =
            flow_allocate(&flow, routine->instructions.count, sizeof *values->instructions);
    }
    if (!flow.is_out_of_memory)
        read_loops(&flow, values, &appraisal->texts);
    free_dataflow(&flow);
    return !flow.is_out_of_memory;
}

const struct values *values_of(struct appraiser *appraiser, const struct routine *routine)
{
    if (!ARRAY_RESERVE(appraiser->appraisals, (size_t)routine->number + 1))
        return NULL;
    struct appraisal **kept = &appraiser->appraisals.items[routine->number];
    if (!*kept) {
        *kept = calloc(1, sizeof **kept);
        if (*kept && !appraise(appraiser, routine, *kept)) {
            destroy_appraisal(*kept);
            *kept = NULL;
        }
    }
    return *kept ? &(*kept)->values : NULL;
}
