#include "profile/code_graph.h"

#include <stdlib.h>
#include <string.h>

struct builder {
    struct code_graph *graph;
    const struct tally *tally;
    const sd3_profile *profile;
    uint32_t *site_routines; /* One that holds each, or 0. */
    uint32_t *loop_routines;
    sd3_ref *last_callers; /* By routine: the latest loop that was found to have run it. */
};

/*
 * A tracer that declares no code still places the sites that name a loop. Those of machine code
 * are left out, as an optimizer's copies of one statement need not be described alike.
 */
static bool imply_code(struct code_graph *graph, const struct tally *tally)
{
    for (uint32_t id = 0; id < tally->sites.capacity; id++) {
        const sd3_site_info *info = &tally_site(tally, id)->info;
        if (info->loop && info->loop <= tally->loops.capacity && !info->flags &&
            !(tally->loops.items[SD3_REF_ID(info->loop)].totals.info.flags &
              SD3_LOOP_MACHINE_CODE) &&
            !ARRAY_PUSH(graph->implied, (sd3_code_info){SD3_REF(id), info->loop}))
            return false;
    }
    graph->code = graph->implied.items;
    graph->code_count = graph->implied.count;
    return true;
}

/* The first pass counts each node's entries, and the second files them from the back. */
static void add_entry(struct code_graph *graph, size_t node, size_t entry)
{
    if (graph->entries)
        graph->entries[--graph->starts[node]] = entry;
    else
        graph->starts[node]++;
}

/* A template's instances count as one. */
static bool are_in_one_function(const char *a, const char *b)
{
    size_t length = a ? strcspn(a, "<") : 0;
    return !a || !b || (length == strcspn(b, "<") && strncmp(a, b, length) == 0);
}

/* A loop's own function does not run inside it, though parts of it do. */
static bool is_callee(const struct builder *builder, uint32_t loop, uint32_t routine,
                      const char *function)
{
    return routine && routine != builder->loop_routines[loop] &&
           !are_in_one_function(builder->tally->loops.items[loop].totals.info.function, function);
}

static void add_inner_loop(const struct builder *builder, uint32_t id)
{
    struct code_graph *graph = builder->graph;
    const struct loop_tally *loop = &builder->tally->loops.items[id];
    sd3_ref parent = loop->totals.info.parent;
    if (parent && parent <= graph->first_routine)
        add_entry(graph, SD3_REF_ID(parent), id);
    uint32_t routine = builder->loop_routines[id];
    for (size_t i = 0; i < loop->parents.count; i++) {
        uint32_t outer = loop->parents.items[i];
        add_entry(graph, outer, id);
        if (is_callee(builder, outer, routine, loop->totals.info.function))
            add_entry(graph, outer, graph->first_routine + routine);
    }
}

static void add_site_that_ran(const struct builder *builder, uint32_t loop, uint32_t site)
{
    uint32_t routine = site < builder->tally->sites.capacity ? builder->site_routines[site] : 0;
    if (builder->last_callers[routine] != SD3_REF(loop) &&
        is_callee(builder, loop, routine, tally_site(builder->tally, site)->info.function)) {
        builder->last_callers[routine] = SD3_REF(loop);
        add_entry(builder->graph, loop, builder->graph->first_routine + routine);
    }
}

static void add_entries(const struct builder *builder)
{
    struct code_graph *graph = builder->graph;
    for (size_t i = 0; i < graph->code_count; i++) {
        const sd3_code_info *code = &graph->code[i];
        if (code->loop)
            add_entry(graph, SD3_REF_ID(code->loop), graph->node_count + i);
        if (code->routine)
            add_entry(graph, graph->first_routine + code->routine, graph->node_count + i);
    }
    for (uint32_t id = 0; id < graph->first_routine; id++)
        add_inner_loop(builder, id);
    memset(builder->last_callers, 0, (graph->node_count - graph->first_routine) * sizeof(sd3_ref));
    for (size_t i = 0; i < builder->profile->loop_count; i++) {
        const sd3_loop *loop = &builder->profile->loops[i];
        for (size_t k = 0; k < loop->dependence_count; k++) {
            add_site_that_ran(builder, loop->id, loop->dependences[k].source);
            add_site_that_ran(builder, loop->id, loop->dependences[k].sink);
        }
    }
}

static bool link_nodes(const struct builder *builder)
{
    struct code_graph *graph = builder->graph;
    for (const sd3_code_info *code = graph->code; code < graph->code + graph->code_count; code++) {
        if (code->site && code->routine)
            builder->site_routines[SD3_REF_ID(code->site)] = code->routine;
        if (code->loop && code->routine)
            builder->loop_routines[SD3_REF_ID(code->loop)] = code->routine;
    }
    add_entries(builder);
    for (size_t node = 0; node < graph->node_count; node++)
        graph->starts[node + 1] += graph->starts[node];
    graph->entries = calloc(graph->starts[graph->node_count] + 1, sizeof *graph->entries);
    if (graph->entries)
        add_entries(builder);
    return graph->entries;
}

bool sd3i_code_graph_build(struct code_graph *graph, const struct tally *tally,
                           const sd3_profile *profile)
{
    *graph = (struct code_graph){tally->code.items, tally->code.count, tally->loops.capacity};
    if (graph->code_count == 0 && !imply_code(graph, tally))
        return false;
    if (graph->code_count == 0)
        return true;
    size_t routines = 1;
    for (size_t i = 0; i < graph->code_count; i++)
        routines = max_u64(routines, max_u64(graph->code[i].routine, graph->code[i].callee) + 1);
    graph->node_count = graph->first_routine + routines;
    graph->starts = calloc(graph->node_count + 1, sizeof *graph->starts);
    uint32_t *scratch = calloc(tally->sites.capacity + graph->node_count, sizeof *scratch);
    bool built = graph->starts && scratch &&
                 link_nodes(&(struct builder){
                     graph, tally, profile, scratch, scratch + tally->sites.capacity,
                     scratch + tally->sites.capacity + graph->first_routine});
    free(scratch);
    return built;
}

void sd3i_code_graph_destroy(struct code_graph *graph)
{
    free(graph->starts);
    free(graph->entries);
    free(graph->implied.items);
}
