#include "static/read/body.h"

#include "static/read/index.h"
#include "static/read/values.h"

#include <stdlib.h>

struct reading {
    struct body *body;
    struct index blocks;
    ARRAY_OF(uint32_t) landings; /* The blocks that longjmp may go to. */
};

static bool returns_twice(LLVMValueRef instruction)
{
    return sd3i_is_call(instruction) &&
           (sd3i_call_has(instruction, WHOLE_FUNCTION, "returns_twice") ||
            sd3i_calls_intrinsic(instruction, "llvm.eh.sjlj.setjmp"));
}

static bool list_block(struct reading *reading, LLVMBasicBlockRef block)
{
    struct body *body = reading->body;
    uint32_t number = (uint32_t)body->block_starts.count;
    if (!sd3i_index_put(&reading->blocks, (uintptr_t)block, number) ||
        !ARRAY_PUSH(body->block_starts, (uint32_t)body->instructions.count))
        return false;
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
        if (LLVMIsADbgInfoIntrinsic(at))
            continue;
        if (returns_twice(at)) {
            if (body->block_starts.items[number] < body->instructions.count) {
                if (!ARRAY_PUSH(body->edges, (struct graph_edge){number, number + 1}) ||
                    !ARRAY_PUSH(body->block_starts, (uint32_t)body->instructions.count))
                    return false;
                number++;
            }
            if (!ARRAY_PUSH(reading->landings, number))
                return false;
        }
        if (!ARRAY_PUSH(body->instructions, at))
            return false;
    }
    return true;
}

static bool add_branches(struct reading *reading, uint32_t block)
{
    struct body *body = reading->body;
    LLVMValueRef last = body->instructions.items[body->block_starts.items[block + 1] - 1];
    unsigned count = LLVMIsATerminatorInst(last) ? LLVMGetNumSuccessors(last) : 0;
    for (unsigned i = 0; i < count; i++) {
        uint32_t to = sd3i_index_get(&reading->blocks, (uintptr_t)LLVMGetSuccessor(last, i));
        if (!ARRAY_PUSH(body->edges, (struct graph_edge){block, to}))
            return false;
    }
    return true;
}

static bool may_jump(const struct body *body, uint32_t block)
{
    for (uint32_t i = body->block_starts.items[block]; i < body->block_starts.items[block + 1]; i++)
        if (sd3i_is_call(body->instructions.items[i]) &&
            !returns_twice(body->instructions.items[i]))
            return true;
    return false;
}

static bool add_long_jumps(struct reading *reading, uint32_t count, uint32_t *places)
{
    struct body *body = reading->body;
    if (!reading->landings.count)
        return true;
    struct graph graph;
    bool ok = sd3i_graph_build(&graph, count, body->edges.items, body->edges.count);
    for (size_t i = 0; ok && i < reading->landings.count; i++) {
        uint32_t landing = reading->landings.items[i];
        ok = sd3i_graph_order(&graph, landing, places);
        for (uint32_t block = 0; ok && block < count; block++)
            if (places[block] != NO_NODE && may_jump(body, block))
                ok = ARRAY_PUSH(body->edges, (struct graph_edge){block, landing});
    }
    sd3i_graph_free(&graph);
    return ok;
}

static bool mark_cycles(struct body *body, uint32_t count, uint32_t *components)
{
    struct graph graph;
    uint32_t component_count;
    body->is_in_cycle = calloc(body->instructions.count + 1, sizeof *body->is_in_cycle);
    bool ok = sd3i_graph_build(&graph, count, body->edges.items, body->edges.count) &&
              body->is_in_cycle && sd3i_graph_components(&graph, components, &component_count);
    for (uint32_t block = 0; ok && block < count; block++) {
        bool is_in_cycle = false;
        FOR_NEIGHBORS (next, graph.successors, block)
            is_in_cycle |= components[*next] == components[block];
        for (uint32_t i = body->block_starts.items[block]; i < body->block_starts.items[block + 1];
             i++)
            body->is_in_cycle[i] = is_in_cycle;
    }
    sd3i_graph_free(&graph);
    return ok;
}

bool sd3i_body_read(struct body *body, LLVMValueRef function)
{
    *body = (struct body){function};
    struct reading reading = {body};
    bool ok = true;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); ok && block;
         block = LLVMGetNextBasicBlock(block))
        ok = list_block(&reading, block);
    uint32_t count = (uint32_t)body->block_starts.count;
    ok = ok && ARRAY_PUSH(body->block_starts, (uint32_t)body->instructions.count);
    for (uint32_t block = 0; ok && block < count; block++)
        ok = add_branches(&reading, block);

    uint32_t *numbers = calloc(count + 1, sizeof *numbers);
    ok = ok && numbers && add_long_jumps(&reading, count, numbers) &&
         mark_cycles(body, count, numbers);
    free(numbers);
    free(reading.blocks.slots);
    free(reading.landings.items);
    return ok;
}

void sd3i_body_free(struct body *body)
{
    free(body->instructions.items);
    free(body->block_starts.items);
    free(body->edges.items);
    free(body->is_in_cycle);
}
