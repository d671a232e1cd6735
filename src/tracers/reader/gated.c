#include "tracers/reader/gated.h"

#include "base/compiler.h"

#include <stdlib.h>

sd3_ref gated_loop(const struct catalog *catalog, uint64_t segment)
{
    if (segment - FIRST_SEGMENT >= catalog->segments.count)
        return 0;
    const struct segment *found = &catalog->segments.items[segment - FIRST_SEGMENT];
    const struct described_step *step = &catalog->steps.items[found->first_step];
    return found->step_count == 1 && step->kind == SD3_BEGIN ? SD3_REF(step->id) : 0;
}

void choose_gates(struct chooser *chooser, const struct catalog *catalog, struct ring *ring)
{
    for (; chooser->is_chosen && chooser->segments_seen < catalog->segments.count;
         chooser->segments_seen++) {
        size_t segment = FIRST_SEGMENT + chooser->segments_seen;
        sd3_ref loop = gated_loop(catalog, segment);
        if (loop && segment < MOST_GATED_SEGMENTS &&
            chooser->is_chosen(chooser->context, SD3_REF_ID(loop)))
            ring->chosen[segment / CHAR_BIT] |= (uint8_t)(1U << segment % CHAR_BIT);
    }
}

/* A context comes after its parent. One that its thread never filled in is all zero. */
enum read_status read_contexts(const struct catalog *catalog, const struct ring *ring,
                               sd3_survey *survey)
{
    size_t count = min_u64(FIRST_LOOP_CONTEXT + (uint64_t)ring->contexts_used, MOST_CONTEXTS);
    uint32_t *nodes = calloc(count, sizeof *nodes);
    enum read_status status = nodes ? READ_OK : READ_NO_MEMORY;
    for (size_t i = 1; i < count && !status; i++) {
        struct loop_context context = ring->contexts[i];
        sd3_survey_counts counts = {gated_loop(catalog, context.segment), context.invocations,
                                    context.iterations, context.work};
        if (context.parent >= i || (context.segment && !counts.loop)) {
            status = READ_INVALID;
        } else {
            nodes[i] = nodes[context.parent];
            status = sd3_survey_add(survey, &counts, &nodes[i]) ? READ_NO_MEMORY : READ_OK;
        }
    }
    free(nodes);
    return status;
}
