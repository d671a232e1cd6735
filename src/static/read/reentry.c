/*
 * reentry.c - which functions the module itself may call more than once.
 *
 * The call graph has one more node, for all code that is not known: indirect calls and calls of
 * declarations go to it, and it calls each function whose address is taken.
 */
#include "static/read/body.h"
#include "static/read/index.h"
#include "static/read/values.h"

#include <stdlib.h>

struct calls {
    struct body *bodies;
    uint32_t unknown;
    struct index numbers;
    uint32_t *site_counts;
    ARRAY_OF(struct graph_edge) edges;
};

static bool add_calls(struct calls *calls, uint32_t caller)
{
    const struct body *body = &calls->bodies[caller];
    for (size_t i = 0; i < body->instructions.count; i++) {
        LLVMValueRef call = body->instructions.items[i];
        if (!sd3i_is_call(call) || sd3i_calls_intrinsic(call, ""))
            continue;
        uint32_t callee = sd3i_index_get(&calls->numbers, (uintptr_t)LLVMGetCalledValue(call));
        if (callee == NO_NODE)
            callee = calls->unknown;
        else if (calls->site_counts[callee]++ || body->is_in_cycle[i])
            calls->bodies[callee].runs_again = true;
        if (!ARRAY_PUSH(calls->edges, (struct graph_edge){caller, callee}))
            return false;
    }
    return true;
}

static bool is_address_taken(const struct calls *calls, uint32_t function)
{
    uint32_t uses = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(calls->bodies[function].function); use;
         use = LLVMGetNextUse(use))
        uses += !LLVMIsABlockAddress(LLVMGetUser(use));
    return uses > calls->site_counts[function];
}

/* Whatever a function that runs again calls runs again too. */
static void spread(struct calls *calls, const struct graph *graph, uint32_t *pending)
{
    size_t count = 0;
    for (uint32_t i = 0; i < calls->unknown; i++)
        if (calls->bodies[i].runs_again)
            pending[count++] = i;
    while (count) {
        uint32_t caller = pending[--count];
        FOR_NEIGHBORS (callee, graph->successors, caller) {
            if (*callee != calls->unknown && !calls->bodies[*callee].runs_again) {
                calls->bodies[*callee].runs_again = true;
                pending[count++] = *callee;
            }
        }
    }
}

bool sd3i_find_reentries(struct body *bodies, uint32_t count)
{
    uint32_t *numbers = calloc(count + 1, sizeof *numbers);
    struct calls calls = {bodies, count, .site_counts = numbers};
    bool ok = numbers != NULL;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = sd3i_index_put(&calls.numbers, (uintptr_t)bodies[i].function, i);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = add_calls(&calls, i);
    for (uint32_t i = 0; ok && i < count; i++) {
        if (is_address_taken(&calls, i)) {
            bodies[i].runs_again = true;
            ok = ARRAY_PUSH(calls.edges, (struct graph_edge){count, i});
        }
    }

    struct graph graph = {0};
    uint32_t component_count;
    ok = ok && sd3i_graph_build(&graph, count + 1, calls.edges.items, calls.edges.count) &&
         sd3i_graph_components(&graph, numbers, &component_count);
    for (size_t i = 0; ok && i < calls.edges.count; i++) {
        struct graph_edge edge = calls.edges.items[i];
        if (edge.from < count && numbers[edge.from] == numbers[edge.to])
            bodies[edge.from].is_recursive = bodies[edge.from].runs_again = true;
    }
    if (ok)
        spread(&calls, &graph, numbers);
    sd3i_graph_free(&graph);
    free(calls.edges.items);
    free(calls.numbers.slots);
    free(numbers);
    return ok;
}
