/* Reads and writes the operands of an instruction. */
#include "tracers/binary/values/lifter.h"

enum {
    STACK_GUARD = 0x28 /* Its offset from the thread pointer. */
};

uint32_t emit(struct lifter *lifter, struct node node, const struct input *inputs, size_t count)
{
    node.location = NO_INDEX;
    node.block = lifter->block;
    node.instruction = lifter->instruction;
    node.spent_after = NEVER_SPENT;
    return add_node(lifter->flow, node, inputs, count);
}

uint32_t emit_unary(struct lifter *lifter, struct node node, uint32_t input)
{
    return emit(lifter, node, &(struct input){input, node.size}, 1);
}

uint32_t emit_binary(struct lifter *lifter, struct node node, uint32_t left, uint32_t right)
{
    return emit(lifter, node, (struct input[]){{left, node.size}, {right, node.size}}, 2);
}

uint32_t emit_constant(struct lifter *lifter, int64_t value, uint8_t size)
{
    return emit(lifter, (struct node){NODE_CONSTANT, size, .constant = value}, NULL, 0);
}

uint32_t emit_copy(struct lifter *lifter, uint32_t input, uint8_t size)
{
    return emit_unary(lifter, (struct node){NODE_COPY, size, 1}, input);
}

uint32_t emit_merge(struct lifter *lifter, uint32_t low, uint8_t size, uint32_t rest)
{
    const struct node *kept = node_at(lifter->flow, rest);
    if (kept->kind == NODE_CONSTANT && kept->constant == 0)
        return emit_copy(lifter, low, size);
    return emit(lifter, (struct node){NODE_MERGE, size, 1},
                (struct input[]){{low, size}, {rest, WHOLE}}, 2);
}

uint32_t emit_operator(struct lifter *lifter, sd3_operator op, uint8_t size, uint32_t left,
                       uint32_t right)
{
    return emit_binary(lifter, (struct node){NODE_OPERATOR, size, 1, .constant = op}, left, right);
}

uint32_t location_of(ZydisRegister name)
{
    ZydisRegister whole = whole_register(name);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return whole - ZYDIS_REGISTER_RAX;
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM15)
        return XMM0 + (whole - ZYDIS_REGISTER_ZMM0);
    ZydisRegisterClass class = ZydisRegisterGetClass(name);
    bool is_other = class == ZYDIS_REGCLASS_MMX || class == ZYDIS_REGCLASS_MASK ||
                    (whole > ZYDIS_REGISTER_ZMM15 && whole <= ZYDIS_REGISTER_ZMM31);
    return is_other ? OTHER_REGISTERS : NO_INDEX;
}

void assign(struct lifter *lifter, uint32_t location, uint32_t node)
{
    lifter->held[location] = node;
    if (location < REGISTER_COUNT)
        lifter->flow->written |= UINT32_C(1) << location;
}

static bool is_high_byte(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

uint8_t operand_size(const struct lifter *lifter, unsigned operand)
{
    const ZydisDecodedOperand *at = &lifter->decoded.operands[operand];
    unsigned bits = at->type == ZYDIS_OPERAND_TYPE_REGISTER
                        ? ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, at->reg.value)
                        : at->size;
    return (uint8_t)(bits < 8 ? 1 : bits > 8 * WHOLE ? WHOLE : bits / 8);
}

bool are_same_register(const struct lifter *lifter, unsigned first, unsigned second)
{
    const ZydisDecodedOperand *operands = lifter->decoded.operands;
    return operands[first].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operands[second].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operands[first].reg.value == operands[second].reg.value;
}

static int64_t frame_offset(const struct lifter *lifter, ZydisRegister base)
{
    return offset_in(lifter->flow->frame.pointers[lifter->instruction], base);
}

static uint32_t emit_frame(struct lifter *lifter, int64_t offset)
{
    return emit(lifter, (struct node){NODE_FRAME, 8, .constant = offset}, NULL, 0);
}

static uint32_t read_register(struct lifter *lifter, ZydisRegister name)
{
    uint32_t location = location_of(name);
    if (frame_offset(lifter, name) != NO_OFFSET)
        return emit_frame(lifter, frame_offset(lifter, name));
    if (location == NO_INDEX || location == RSP)
        return emit(lifter, (struct node){NODE_VARYING, 8, .is_stack_pointer = location == RSP},
                    NULL, 0);
    if (is_high_byte(name))
        return emit_unary(lifter, (struct node){NODE_FUNCTION, 2}, lifter->held[location]);
    return lifter->held[location];
}

uint32_t address_of(struct lifter *lifter, unsigned operand)
{
    const ZydisDecodedOperand *at = &lifter->decoded.operands[operand];
    int64_t rest = at->mem.disp.value, offset = frame_offset(lifter, at->mem.base);
    /* A `lea` is plain arithmetic, at the size of its result. */
    uint8_t size = at->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? operand_size(lifter, 0) : 8;
    uint32_t sum;
    if (offset != NO_OFFSET) {
        sum = emit_frame(lifter, offset + rest);
        rest = 0;
    } else if (!at->mem.base || at->mem.base == ZYDIS_REGISTER_RIP) {
        uint64_t fixed = fixed_address(&lifter->decoded, at);
        sum = emit_constant(lifter, fixed ? (int64_t)fixed : rest, 8);
        rest = 0;
    } else {
        sum = read_register(lifter, at->mem.base);
    }
    if (at->mem.index) {
        uint32_t index = read_register(lifter, at->mem.index);
        if (at->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
            index = emit_unary(lifter, (struct node){NODE_FUNCTION, WHOLE}, index);
        if (at->mem.scale > 1)
            index = emit_operator(lifter, SD3_OP_MULTIPLY, size, index,
                                  emit_constant(lifter, at->mem.scale, size));
        sum = emit_operator(lifter, SD3_OP_ADD, size, sum, index);
    }
    return rest ? emit_operator(lifter, SD3_OP_ADD, size, sum, emit_constant(lifter, rest, size))
                : sum;
}

/* The location of a memory operand that is a silent slot, or NO_INDEX. */
static uint32_t slot_location(const struct lifter *lifter, const ZydisDecodedOperand *operand)
{
    int64_t offset = frame_offset(lifter, operand->mem.base);
    uint32_t slot = offset == NO_OFFSET || operand->mem.index
                        ? NO_INDEX
                        : silent_slot_at(&lifter->flow->frame, offset + operand->mem.disp.value);
    return slot == NO_INDEX ? NO_INDEX : FIRST_SLOT + slot;
}

uint32_t read_operand(struct lifter *lifter, unsigned operand)
{
    const ZydisDecodedOperand *at = &lifter->decoded.operands[operand];
    uint8_t size = operand_size(lifter, operand);
    if (at->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return read_register(lifter, at->reg.value);
    if (at->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return emit_constant(lifter, at->imm.value.s, operand_size(lifter, 0));
    uint32_t location = slot_location(lifter, at);
    bool is_guard = at->mem.segment == ZYDIS_REGISTER_FS && !at->mem.base && !at->mem.index &&
                    at->mem.disp.value == STACK_GUARD;
    if (location != NO_INDEX || is_guard)
        lifter->flow->instructions[lifter->instruction].flags |= SILENT_READ;
    if (location != NO_INDEX)
        return emit_copy(lifter, lifter->held[location], size);
    struct input address = {address_of(lifter, operand), 8};
    return emit(lifter, (struct node){NODE_LOAD, size, .constant = lifter->held[MEMORY]}, &address,
                1);
}

static void write_slot(struct lifter *lifter, uint32_t location, uint32_t node, uint8_t size)
{
    struct dataflow *flow = lifter->flow;
    const struct silent_slot *slot = slot_of(flow, location);
    flow->instructions[lifter->instruction].flags |= SILENT_WRITE;
    node = size < slot->range.size ? emit_merge(lifter, node, size, lifter->held[location])
                                   : emit_copy(lifter, node, size);
    node_at(flow, node)->location = location;
    assign(lifter, location, node);
    if (slot->is_outgoing || (!slot->variable && !slot->is_read && !flow->is_literal))
        emit_unary(lifter, (struct node){slot->is_outgoing ? NODE_USE : NODE_GUESS, size}, node);
}

static void write_register(struct lifter *lifter, ZydisRegister name, uint32_t node, uint8_t size)
{
    uint32_t location = location_of(name);
    if (location == NO_INDEX || location == RSP) {
        emit_unary(lifter, (struct node){NODE_USE, size, .is_stack_pointer = location == RSP},
                   node);
        return;
    }
    uint32_t old = lifter->held[location];
    if (location == OTHER_REGISTERS)
        node = emit_binary(lifter, (struct node){NODE_FOREIGN, WHOLE}, node, old);
    else if (is_high_byte(name))
        node = emit_binary(lifter, (struct node){NODE_FUNCTION, 8, 2}, node, old);
    else if (size < 4)
        node = emit_merge(lifter, node, size, old);
    assign(lifter, location, node);
}

/* Literal code keeps nothing in a register once the statement that stored it is over. */
static void note_stored(struct lifter *lifter, uint32_t node)
{
    struct dataflow *flow = lifter->flow;
    if (!flow->is_literal || lifter->instruction + 1 == flow->routine->instructions.count)
        return;
    uint32_t line = line_of(flow, lifter->instruction);
    if (line && line_of(flow, lifter->instruction + 1) != line)
        for (uint32_t location = 0; location < REGISTER_COUNT; location++) {
            struct node *held = node_at(flow, lifter->held[location]);
            if (original_of(flow, lifter->held[location]) == original_of(flow, node) &&
                held->spent_after > line)
                held->spent_after = line;
        }
}

void write_operand(struct lifter *lifter, unsigned operand, uint32_t node)
{
    const ZydisDecodedOperand *at = &lifter->decoded.operands[operand];
    uint8_t size = operand_size(lifter, operand);
    if (at->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        write_register(lifter, at->reg.value, node, size);
        return;
    }
    note_stored(lifter, node);
    uint32_t location = slot_location(lifter, at);
    if (location != NO_INDEX) {
        write_slot(lifter, location, node, size);
        return;
    }
    struct input inputs[] = {{address_of(lifter, operand), 8}, {node, size}};
    struct node store = {NODE_STORE, size, .constant = lifter->held[MEMORY]};
    assign(lifter, MEMORY, emit(lifter, store, inputs, 2));
}
