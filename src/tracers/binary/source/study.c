#include "tracers/binary/source/study.h"

struct study *study_of(struct source *source, const struct routine *routine)
{
    if (!note_success(source, ARRAY_RESERVE(source->studies, (size_t)routine->number + 1)))
        return NULL;
    struct study *study = source->studies.items[routine->number];
    if (study || !(study = source_allocate(source, 1, sizeof *study)))
        return study;
    uint64_t entry = address_of_block(routine, 0);
    *study = (struct study){source, routine, unit_at(source, entry), procedure_at(source, entry)};
    study->origins = source_allocate(source, routine->instructions.count, sizeof *study->origins);
    study->loops = source_allocate(source, routine->loops.count, sizeof *study->loops);
    if (!study->origins || !study->loops)
        return NULL;
    for (size_t i = 0; study->unit && i < routine->instructions.count; i++)
        study->origins[i] = origin_at(source, routine->instructions.items[i].address);
    find_slots(study);
    study->is_literal = is_literal(study);
    match_loops(study);
    list_frame_variables(study);
    return source->studies.items[routine->number] = study;
}

bool source_is_literal(struct source *source, const struct routine *routine)
{
    const struct study *study = study_of(source, routine);
    return study && study->is_literal;
}

bool source_frame(struct source *source, const struct routine *routine,
                  const struct frame_variable **variables, size_t *count)
{
    const struct study *study = study_of(source, routine);
    *variables = study ? study->variables.items : NULL;
    *count = study ? study->variables.count : 0;
    return !source->failed;
}

bool leaves_loop(const struct routine *routine, uint32_t loop, uint32_t block)
{
    const index_list *successors = &routine->blocks.items[block].successors;
    for (size_t i = 0; i < successors->count; i++)
        if (!loop_holds(routine, loop, successors->items[i]))
            return true;
    return false;
}

uint32_t token_of(const struct loop_match *match, struct origin origin)
{
    struct position position = position_in(origin, body_of(match->origin));
    return match->text && position.file == match->origin.position.file
               ? token_at(match->text, position)
               : NO_INDEX;
}
