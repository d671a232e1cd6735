/* courses.c - joins the parts that an optimizer has cut one loop into. */
#include "base/id_set.h"
#include "tracers/binary/source/names.h"

#include <stdlib.h>

enum {
    MOST_NEIGHBOURS = 512 /* Blocks that are looked at for one course. */
};

struct search {
    struct study *study;
    uint32_t course;
    index_list blocks; /* Those of its loops, and then their neighbours. */
    size_t loop_blocks;
    id_set neighbours;
};

static const struct machine_loop *loop_of(const struct study *study, uint32_t loop)
{
    return &study->routine->loops.items[loop];
}

/* The innermost loop in the text around another, or around the calls that inlined it. */
static const struct statement *statement_around(struct study *study, const struct loop_match *match)
{
    if (match->statement->parent != NO_INDEX)
        return &match->text->loops.items[match->statement->parent];
    for (struct origin origin = match->origin; is_inlined(origin);) {
        origin = caller_of(origin);
        const struct text *text = read_text(study->source, origin.position.file);
        const struct statement *around =
            text ? loop_around(text, token_at(text, origin.position)) : NULL;
        if (around)
            return around;
    }
    return NULL;
}

/* If the loop around it was unrolled, its copies are several invocations. */
static bool may_start_course(struct study *study, uint32_t loop)
{
    const struct loop_match *match = &study->loops[loop];
    uint32_t parent = loop_of(study, loop)->parent;
    return !study->is_literal && match->statement && study->courses.of_loops[loop] == loop &&
           statement_around(study, match) ==
               (parent == NO_INDEX ? NULL : study->loops[parent].statement);
}

static void add_copies(struct search *search)
{
    struct study *study = search->study;
    const struct loop_match *first = &study->loops[search->course];
    for (uint32_t loop = search->course; loop < study->routine->loops.count; loop++) {
        const struct machine_loop *copy = loop_of(study, loop);
        if (study->loops[loop].statement != first->statement ||
            study->loops[loop].origin.scope != first->origin.scope ||
            copy->parent != loop_of(study, search->course)->parent)
            continue;
        study->courses.of_loops[loop] = search->course;
        for (size_t i = 0; i < copy->blocks.count; i++)
            note_success(study->source, ARRAY_PUSH(search->blocks, copy->blocks.items[i]));
    }
    search->loop_blocks = search->blocks.count;
}

static bool may_be_spill(const struct access_name *access)
{
    return access->root.kind == ROOT_IN_FRAME && !access->root.is_subscripted && !access->text;
}

static bool has_effect(const struct study *study, uint32_t instruction)
{
    const struct access_name *access = &study->names[instruction];
    return is_call_at(study->routine, instruction) || (access->writes && !may_be_spill(access));
}

/* Whether the course could take a block: it is no landing pad, and has no access or call from
   outside the loop's text. */
static bool is_neighbour(const struct search *search, uint32_t index)
{
    const struct study *study = search->study;
    const struct block *block = &study->routine->blocks.items[index];
    const struct loop_match *match = &study->loops[search->course];
    if (block->loop != loop_of(study, search->course)->parent ||
        study->courses.blocks[index].course != NO_INDEX)
        return false;
    for (size_t i = 0; i < block->predecessors.count; i++)
        if (is_unwinding(study->routine, block->predecessors.items[i], index))
            return false;
    for (uint32_t at = block->first; at < block->first + block->count; at++) {
        bool reads = study->names[at].reads && !may_be_spill(&study->names[at]);
        if (!has_effect(study, at) && !(reads && study->origins[at].position.file))
            continue;
        uint32_t token = token_of(match, study->origins[at]);
        if (token < match->statement->first || token > match->statement->last)
            return false;
    }
    return true;
}

static void add_neighbours(struct search *search, const index_list *adjacent)
{
    for (size_t i = 0; i < adjacent->count; i++)
        if (search->neighbours.count < MOST_NEIGHBOURS &&
            !sd3i_id_set_has(&search->neighbours, adjacent->items[i]) &&
            is_neighbour(search, adjacent->items[i]))
            note_success(search->study->source,
                         sd3i_id_set_add(&search->neighbours, adjacent->items[i]) &&
                             ARRAY_PUSH(search->blocks, adjacent->items[i]));
}

static bool loops_have_effect_at(const struct search *search, struct position position)
{
    const struct study *study = search->study;
    for (size_t i = 0; i < search->loop_blocks; i++) {
        const struct block *block = &study->routine->blocks.items[search->blocks.items[i]];
        for (uint32_t at = block->first; at < block->first + block->count; at++)
            if (is_same_place(study->origins[at].position, position) && has_effect(study, at))
                return true;
    }
    return false;
}

/* A store that was moved out of the loop is no iteration, so the loop must still have it. */
static bool is_peeled(const struct search *search, uint32_t index)
{
    const struct study *study = search->study;
    const struct block *block = &study->routine->blocks.items[index];
    for (uint32_t at = block->first; at < block->first + block->count; at++)
        if (has_effect(study, at) && loops_have_effect_at(search, study->origins[at].position))
            return true;
    return false;
}

/* Whether a block has a forward edge to the course so far, or with `is_before` from it. */
static bool touches_course(const struct search *search, uint32_t index, bool is_before)
{
    const struct study *study = search->study;
    const struct block *block = &study->routine->blocks.items[index];
    const index_list *adjacent = is_before ? &block->predecessors : &block->successors;
    for (size_t i = 0; i < adjacent->count; i++)
        if (adjacent->items[i] != index && (adjacent->items[i] < index) == is_before &&
            course_inside(study->routine, &study->courses, block->loop, adjacent->items[i]) ==
                search->course)
            return true;
    return false;
}

/* Takes the neighbours that come after a part, and gives back those that come before none. */
static void take_neighbours(const struct search *search)
{
    struct course_block *blocks = search->study->courses.blocks;
    const uint32_t *neighbours = search->neighbours.items;
    size_t count = search->neighbours.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = neighbours[i];
        bool peeled = is_peeled(search, index);
        if (!peeled && !touches_course(search, index, true))
            continue;
        blocks[index] = (struct course_block){search->course, peeled, peeled};
        const index_list *from = &search->study->routine->blocks.items[index].predecessors;
        for (size_t k = 0; k < from->count; k++)
            blocks[index].ends_in_peeled |= blocks[from->items[k]].course == search->course &&
                                            blocks[from->items[k]].ends_in_peeled;
    }
    for (size_t i = count; i-- > 0;)
        if (!blocks[neighbours[i]].is_peeled && !touches_course(search, neighbours[i], false))
            blocks[neighbours[i]] = (struct course_block){NO_INDEX};
}

static void find_course(struct study *study, uint32_t loop)
{
    struct search search = {study, loop};
    add_copies(&search);
    for (size_t i = 0; i < search.blocks.count; i++) {
        const struct block *block = &study->routine->blocks.items[search.blocks.items[i]];
        add_neighbours(&search, &block->successors);
        add_neighbours(&search, &block->predecessors);
    }
    take_neighbours(&search);
    free(search.neighbours.items);
    free(search.blocks.items);
}

const struct courses *source_courses(struct source *source, const struct routine *routine)
{
    struct study *study = study_of(source, routine);
    if (!study)
        return NULL;
    struct courses *courses = &study->courses;
    courses->of_loops = source_allocate(source, routine->loops.count, sizeof *courses->of_loops);
    courses->blocks = source_allocate(source, routine->blocks.count, sizeof *courses->blocks);
    if (source->failed)
        return NULL;
    for (uint32_t loop = 0; loop < routine->loops.count; loop++)
        courses->of_loops[loop] = loop;
    for (size_t i = 0; i < routine->blocks.count; i++)
        courses->blocks[i].course = NO_INDEX;
    for (uint32_t loop = 0; loop < routine->loops.count; loop++)
        if (may_start_course(study, loop) && names_of(study))
            find_course(study, loop);
    return source->failed ? NULL : courses;
}
