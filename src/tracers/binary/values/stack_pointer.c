/* Follows the stack and frame pointers through a routine. */
#include "tracers/binary/values/dataflow.h"

#include <stdlib.h>

#define REALIGNED (-(INT64_C(1) << 48))

struct state {
    struct pointers at;
    int64_t saved_frame; /* Where rbp was pushed. It is a frame pointer only if it points there. */
    bool is_reached;
    bool is_stale; /* It has changed since its block was read. */
};

bool is_realigned(int64_t offset)
{
    return offset < REALIGNED / 2;
}

int64_t offset_in(struct pointers pointers, ZydisRegister base)
{
    if (base == ZYDIS_REGISTER_RSP)
        return pointers.stack;
    return base == ZYDIS_REGISTER_RBP ? pointers.frame : NO_OFFSET;
}

static int64_t moved(int64_t offset, int64_t by)
{
    return offset == NO_OFFSET ? NO_OFFSET : offset + by;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

bool keeps_frame(const struct decoded *decoded, const struct pointers *after)
{
    if (decoded->info.operand_count_visible != 2)
        return false;
    return is_register(&decoded->operands[0], ZYDIS_REGISTER_RSP) ||
           (is_register(&decoded->operands[0], ZYDIS_REGISTER_RBP) && after->frame != NO_OFFSET);
}

/* What an instruction leaves in the stack or frame pointer that is its first operand. */
static int64_t assigned_offset(const struct decoded *decoded, struct pointers at)
{
    const ZydisDecodedOperand *from = &decoded->operands[1];
    int64_t old = offset_in(at, decoded->operands[0].reg.value);
    bool is_constant = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
        return is_constant ? moved(old, from->imm.value.s) : NO_OFFSET;
    case ZYDIS_MNEMONIC_SUB:
        return is_constant ? moved(old, -from->imm.value.s) : NO_OFFSET;
    case ZYDIS_MNEMONIC_AND:
        return old == NO_OFFSET || is_realigned(old) ? NO_OFFSET : REALIGNED;
    case ZYDIS_MNEMONIC_MOV:
        return from->type == ZYDIS_OPERAND_TYPE_REGISTER ? offset_in(at, from->reg.value)
                                                         : NO_OFFSET;
    case ZYDIS_MNEMONIC_LEA:
        return from->mem.index ? NO_OFFSET
                               : moved(offset_in(at, from->mem.base), from->mem.disp.value);
    default:
        return NO_OFFSET;
    }
}

static void step(struct state *state, const struct decoded *decoded)
{
    const struct pointers before = state->at;
    ZydisInstructionCategory category = decoded->info.meta.category;
    if (decoded->info.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        state->at = (struct pointers){moved(before.frame, 8), NO_OFFSET};
        return;
    }
    if (category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_POP)
        state->at.stack = moved(before.stack, category == ZYDIS_CATEGORY_PUSH ? -8 : 8);
    if (category == ZYDIS_CATEGORY_PUSH && is_register(decoded->operands, ZYDIS_REGISTER_RBP))
        state->saved_frame = state->at.stack;
    for (unsigned i = 0; i < decoded->info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        ZydisRegister whole = whole_register(operand->reg.value);
        int64_t offset = i == 0 ? assigned_offset(decoded, before) : NO_OFFSET;
        if (whole == ZYDIS_REGISTER_RSP)
            state->at.stack = offset;
        if (whole == ZYDIS_REGISTER_RBP)
            state->at.frame = offset == state->saved_frame && is_register(operand, whole) &&
                                      decoded->info.mnemonic == ZYDIS_MNEMONIC_MOV
                                  ? offset
                                  : NO_OFFSET;
    }
}

static void meet_offset(struct state *state, int64_t *offset, int64_t other)
{
    if (*offset == other || *offset == NO_OFFSET)
        return;
    *offset = NO_OFFSET;
    state->is_stale = true;
}

static void meet(struct state *state, const struct state *other)
{
    if (!state->is_reached)
        *state = (struct state){other->at, other->saved_frame, true, true};
    meet_offset(state, &state->at.stack, other->at.stack);
    meet_offset(state, &state->at.frame, other->at.frame);
}

bool track_pointers(const struct routine *routine, struct pointers *pointers)
{
    struct state *states = calloc(routine->blocks.count, sizeof *states);
    if (!states)
        return false;
    for (size_t i = 0; i < routine->instructions.count; i++)
        pointers[i] = (struct pointers){NO_OFFSET, NO_OFFSET};
    states[0] = (struct state){{-8, NO_OFFSET}, NO_OFFSET, true, true};
    for (bool is_moving = true; is_moving;) {
        is_moving = false;
        for (size_t b = 0; b < routine->blocks.count; b++) {
            const struct block *block = &routine->blocks.items[b];
            struct state state = states[b];
            if (!state.is_stale)
                continue;
            states[b].is_stale = false;
            is_moving = true;
            for (uint32_t i = block->first; i < block->first + block->count; i++) {
                struct decoded decoded;
                pointers[i] = state.at;
                if (decode(routine->image, routine->instructions.items[i].address, &decoded))
                    step(&state, &decoded);
            }
            for (size_t i = 0; i < block->successors.count; i++)
                meet(&states[block->successors.items[i]], &state);
        }
    }
    free(states);
    return true;
}

/* Any other assignment might switch to another stack. */
void find_restores(struct dataflow *flow)
{
    for (uint32_t n = 0; n < flow->nodes.count; n++) {
        const struct node *node = node_at(flow, n);
        if (node->kind != NODE_USE || !node->is_stack_pointer)
            continue;
        const struct node *saved = node_at(flow, original_of(flow, input_of(flow, node, 0)));
        if (saved->is_stack_pointer || saved->kind == NODE_FRAME)
            flow->instructions[node->instruction].flags |= RESTORES_STACK;
    }
}
