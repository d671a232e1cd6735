#include "tracers/binary/loops.h"

/* Code that is in no part belongs to the first routine that reaches it. */
struct stray {
    uint64_t address;
    const struct routine *owner;
};

struct routines {
    struct image *image;
    struct parts parts;
    ARRAY_OF(struct routine *) list;
    struct ledger strays;
};

/* Turns a survey into blocks. */
struct builder {
    struct survey *survey;
    struct routine *routine;
    uint32_t *instructions;        /* Of each stop. */
    ARRAY_OF(struct block) blocks; /* By address. */
    ARRAY_OF(struct graph_edge) edges;
};

static void free_routine(struct routine *routine)
{
    if (!routine)
        return;
    for (size_t i = 0; i < routine->blocks.count; i++) {
        free(routine->blocks.items[i].successors.items);
        free(routine->blocks.items[i].predecessors.items);
    }
    free_loops(routine);
    free(routine->instructions.items);
    free(routine->blocks.items);
    free(routine->loops.items);
    free(routine->dominance);
    free(routine);
}

struct routines *routines_create(struct image *image)
{
    struct routines *routines = calloc(1, sizeof *routines);
    if (!routines)
        return NULL;
    *routines = (struct routines){image, .strays = {sizeof(struct stray)}};
    if (parts_read(&routines->parts, image))
        return routines;
    routines_destroy(routines);
    return NULL;
}

void routines_destroy(struct routines *routines)
{
    if (!routines)
        return;
    for (size_t i = 0; i < routines->list.count; i++)
        free_routine(routines->list.items[i]);
    free((void *)routines->list.items);
    sd3i_ledger_destroy(&routines->strays);
    parts_free(&routines->parts);
    free(routines);
}

static bool cut_blocks(struct builder *builder)
{
    const struct survey *survey = builder->survey;
    struct routine *routine = builder->routine;
    /* Until it has a block, an instruction holds its stop. */
    for (uint32_t i = 0; i < survey->stops.count; i++) {
        const struct step *step = &stop_of(survey, i)->step;
        if (!ARRAY_PUSH(routine->instructions,
                        (struct instruction){step->address, i, step->length}))
            return false;
    }
    SORT_BY_ADDRESS(routine->instructions);
    for (uint32_t i = 0, previous = NO_INDEX; i < routine->instructions.count; i++) {
        uint32_t index = routine->instructions.items[i].block;
        const struct stop *stop = stop_of(survey, index);
        bool runs_on = i && stop_of(survey, previous)->step.flow == FLOW_ON &&
                       sole_predecessor(survey, index) == previous;
        if (!runs_on && !ARRAY_PUSH(builder->blocks, (struct block){i}))
            return false;
        struct block *block = &builder->blocks.items[builder->blocks.count - 1];
        block->count++;
        block->end = stop->end;
        if (stop->end == ENDS_IN_CALL || stop->end == ENDS_IN_TAIL_CALL) {
            block->callee = stop->step.target;
            block->import = import_of(routine->image, &stop->step);
        }
        routine->instructions.items[i].block = (uint32_t)builder->blocks.count - 1;
        builder->instructions[previous = index] = i;
    }
    return true;
}

static uint32_t block_of(const struct builder *builder, uint32_t stop)
{
    return builder->routine->instructions.items[builder->instructions[stop]].block;
}

static bool collect_edges(struct builder *builder)
{
    for (size_t i = 0; i < builder->survey->arrivals.count; i++) {
        struct graph_edge stops = builder->survey->arrivals.items[i].edge;
        struct graph_edge edge = {block_of(builder, stops.from), block_of(builder, stops.to)};
        if (builder->blocks.items[edge.to].first == builder->instructions[stops.to] &&
            !ARRAY_PUSH(builder->edges, edge))
            return false;
    }
    return true;
}

static bool order_blocks(struct builder *builder)
{
    struct routine *routine = builder->routine;
    uint32_t count = (uint32_t)builder->blocks.count;
    struct graph graph = {0};
    uint32_t *places = calloc((size_t)count + 1, sizeof *places);
    bool ok = places && ARRAY_RESERVE(routine->blocks, count) &&
              sd3i_graph_build(&graph, count, builder->edges.items, builder->edges.count) &&
              sd3i_graph_order(&graph, block_of(builder, 0), places);
    if (ok) {
        routine->blocks.count = count;
        for (uint32_t i = 0; i < count; i++)
            routine->blocks.items[places[i]] = builder->blocks.items[i];
        for (size_t i = 0; i < routine->instructions.count; i++)
            routine->instructions.items[i].block = places[routine->instructions.items[i].block];
        for (size_t i = 0; i < builder->edges.count; i++) {
            struct graph_edge *edge = &builder->edges.items[i];
            *edge = (struct graph_edge){places[edge->from], places[edge->to]};
        }
    }
    sd3i_graph_free(&graph);
    free(places);
    return ok;
}

static bool link_blocks(struct builder *builder)
{
    struct block *blocks = builder->routine->blocks.items;
    for (size_t i = 0; i < builder->edges.count; i++) {
        struct graph_edge edge = builder->edges.items[i];
        if (!ARRAY_PUSH(blocks[edge.from].successors, edge.to) ||
            !ARRAY_PUSH(blocks[edge.to].predecessors, edge.from))
            return false;
    }
    return true;
}

static void build(struct survey *survey, struct routine *routine)
{
    struct builder builder = {survey, routine, calloc(survey->stops.count, sizeof(uint32_t))};
    struct graph graph = {0};
    if (survey_check(survey, builder.instructions && cut_blocks(&builder) &&
                                 collect_edges(&builder) && order_blocks(&builder) &&
                                 link_blocks(&builder) &&
                                 sd3i_graph_build(&graph, (uint32_t)routine->blocks.count,
                                                  builder.edges.items, builder.edges.count)))
        find_loops(survey, routine, &graph);
    sd3i_graph_free(&graph);
    free(builder.instructions);
    free(builder.blocks.items);
    free(builder.edges.items);
}

static void register_code(struct routines *routines, struct survey *survey,
                          const struct routine *routine)
{
    for (size_t i = 0; i < survey->joined.count; i++)
        routines->parts.list.items[survey->joined.items[i]].owner = routine;
    for (uint32_t i = 0; survey->is_stray && i < survey->stops.count; i++) {
        struct stray *stray =
            ledger_at(&routines->strays, &stop_of(survey, i)->step.address, sizeof(uint64_t));
        if (survey_check(survey, stray) && stray && !stray->owner)
            stray->owner = routine;
    }
}

static bool recover(struct routines *routines, uint64_t entry)
{
    struct survey survey;
    survey_start(&survey, &routines->parts, entry);
    survey_tables(&survey);
    struct routine *routine = calloc(1, sizeof *routine);
    survey_check(&survey, routine);
    if (routine && survey.stops.count && !survey_failed(&survey)) {
        *routine = (struct routine){routines->image, (uint32_t)routines->list.count};
        build(&survey, routine);
        if (!survey_failed(&survey) && survey_check(&survey, ARRAY_PUSH(routines->list, routine))) {
            register_code(routines, &survey, routine);
            routine = NULL;
        }
    }
    free_routine(routine);
    survey_free(&survey);
    return !survey.lacks_memory;
}

static const struct routine *owner_of_stray(const struct routines *routines, uint64_t address)
{
    uint32_t found =
        routines->strays.slots ? *ledger_slot(&routines->strays, &address, sizeof address) : 0;
    return found ? ((const struct stray *)ledger_row(&routines->strays, found - 1))->owner : NULL;
}

/* A cold part has a routine once its function has been asked for, as it is before it can run. */
bool routine_at(struct routines *routines, uint64_t address, const struct routine **routine)
{
    struct part *part = part_at(&routines->parts, address);
    bool ok = true;
    if (!part) {
        ok = owner_of_stray(routines, address) || recover(routines, address);
        *routine = owner_of_stray(routines, address);
        return ok;
    }
    if (!part->owner && !part->was_tried && !is_cold(&routines->parts, part))
        ok = recover(routines, part->code.address);
    part->was_tried = true;
    *routine = part->owner && instruction_at(part->owner, address) != NO_INDEX ? part->owner : NULL;
    return ok;
}

uint32_t instruction_at(const struct routine *routine, uint64_t address)
{
    const struct instruction *found = item_at(ITEMS_OF(routine->instructions), address);
    return found ? (uint32_t)(found - routine->instructions.items) : NO_INDEX;
}
