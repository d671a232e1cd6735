/* The meaning of general instructions. Of most, it is enough to know what they read and write. */
#include "tracers/binary/values/lifter.h"

#include "base/compiler.h"

enum {
    STATUS_FLAGS = ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF | ZYDIS_CPUFLAG_PF
};

static void set_flags(struct lifter *lifter, uint32_t carry, uint32_t others)
{
    const ZydisAccessedFlags *flags = lifter->decoded.info.cpu_flags;
    uint32_t written = flags ? flags->modified | flags->set_0 | flags->set_1 | flags->undefined : 0;
    if (written & ZYDIS_CPUFLAG_CF)
        assign(lifter, CARRY_FLAG, carry);
    if (written & STATUS_FLAGS)
        assign(lifter, OTHER_FLAGS, others);
}

static size_t read_flags(const struct lifter *lifter, struct input *inputs)
{
    const ZydisAccessedFlags *flags = lifter->decoded.info.cpu_flags;
    uint32_t tested = flags ? flags->tested : 0;
    size_t count = 0;
    if (tested & ZYDIS_CPUFLAG_CF)
        inputs[count++] = (struct input){lifter->held[CARRY_FLAG], 1};
    if ((tested & STATUS_FLAGS) && (count == 0 || inputs[0].node != lifter->held[OTHER_FLAGS]))
        inputs[count++] = (struct input){lifter->held[OTHER_FLAGS], 1};
    return count;
}

/* Jumps, moves and sets all have the condition in the low bits of their opcode. */
static uint32_t emit_condition(struct lifter *lifter)
{
    struct input flags[2];
    size_t count = read_flags(lifter, flags);
    struct node node = {NODE_CONDITION, 1, .constant = lifter->decoded.info.opcode & 0xf};
    return emit(lifter, node, flags, count);
}

static uint32_t emit_compare(struct lifter *lifter, uint32_t left, uint32_t right)
{
    return emit_binary(lifter, (struct node){NODE_COMPARE, operand_size(lifter, 0)}, left, right);
}

static uint32_t compare_with_zero(struct lifter *lifter, uint32_t node)
{
    return emit_compare(lifter, node, emit_constant(lifter, 0, operand_size(lifter, 0)));
}

static bool is_value(const ZydisDecodedOperand *operand)
{
    return operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
           location_of(operand->reg.value) != NO_INDEX;
}

/* Everything that it writes is some function of everything that it reads. */
static void lift_any(struct lifter *lifter)
{
    const struct decoded *decoded = &lifter->decoded;
    struct input inputs[ZYDIS_MAX_OPERAND_COUNT + 2];
    size_t count = read_flags(lifter, inputs);
    bool is_x87 = decoded->info.meta.isa_ext == ZYDIS_ISA_EXT_X87 ||
                  decoded->info.meta.category == ZYDIS_CATEGORY_X87_ALU;
    lifter->flow->has_x87 |= is_x87;
    for (unsigned i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        bool keeps_part = operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                          ((operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE) ||
                           operand->size / 8 < operand_size(lifter, i));
        if (is_value(operand) &&
            ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) || keeps_part))
            inputs[count++] = (struct input){read_operand(lifter, i), operand_size(lifter, i)};
    }
    ZydisInstructionCategory category = decoded->info.meta.category;
    bool jumps = category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR;
    if (is_x87 || jumps)
        emit(lifter, (struct node){NODE_USE}, inputs, count);
    struct node node = {is_x87 || count == 0 ? NODE_FOREIGN : NODE_FUNCTION, 1,
                        .constant = (int64_t)decoded->info.mnemonic << 8};
    uint32_t flags = emit(lifter, node, inputs, count);
    set_flags(lifter, flags, flags);
    /* Memory goes first, while the registers of its address are as they were. */
    for (unsigned registers = 0; registers < 2; registers++)
        for (unsigned i = 0; i < decoded->info.operand_count; i++) {
            const ZydisDecodedOperand *operand = &decoded->operands[i];
            if (!is_value(operand) || !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) ||
                (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) != registers)
                continue;
            node.size = operand_size(lifter, i);
            node.constant++;
            write_operand(lifter, i, emit(lifter, node, inputs, count));
        }
}

static void finish_arithmetic(struct lifter *lifter, uint32_t result, uint32_t left)
{
    /* A sum has carried if it is below its first term. */
    set_flags(lifter, emit_compare(lifter, result, left), compare_with_zero(lifter, result));
    write_operand(lifter, 0, result);
}

static void lift_operator(struct lifter *lifter, sd3_operator op, uint32_t left, uint32_t right)
{
    uint32_t result = emit_operator(lifter, op, operand_size(lifter, 0), left, right);
    if (op == SD3_OP_ADD) {
        finish_arithmetic(lifter, result, left);
        return;
    }
    uint32_t flags =
        op == SD3_OP_MULTIPLY
            ? emit_binary(lifter, (struct node){NODE_FUNCTION, operand_size(lifter, 0)}, left,
                          right)
            : compare_with_zero(lifter, result);
    set_flags(lifter, flags, flags);
    write_operand(lifter, 0, result);
}

static void lift_binary(struct lifter *lifter, sd3_operator op)
{
    unsigned last = lifter->decoded.info.operand_count_visible - 1u;
    uint32_t left = read_operand(lifter, last - 1);
    lift_operator(lifter, op, left, read_operand(lifter, last));
}

static void lift_by_constant(struct lifter *lifter, sd3_operator op, int64_t constant)
{
    uint32_t left = read_operand(lifter, 0);
    lift_operator(lifter, op, left, emit_constant(lifter, constant, operand_size(lifter, 0)));
}

/* What it writes does not depend on what the register held. */
static void lift_fresh(struct lifter *lifter, uint32_t value)
{
    set_flags(lifter, value, value);
    write_operand(lifter, 0, value);
}

static void lift_subtract(struct lifter *lifter, bool is_written)
{
    uint32_t left = read_operand(lifter, 0), right = read_operand(lifter, 1);
    uint32_t flags = emit_compare(lifter, left, right);
    set_flags(lifter, flags, flags);
    struct node difference = {NODE_SUBTRACT, operand_size(lifter, 0), 1};
    if (is_written)
        write_operand(lifter, 0, emit_binary(lifter, difference, left, right));
}

static void lift_with_carry(struct lifter *lifter)
{
    uint8_t size = operand_size(lifter, 0);
    bool borrows = lifter->decoded.info.mnemonic == ZYDIS_MNEMONIC_SBB;
    struct node term = {NODE_FUNCTION, size,
                        .constant = (int64_t)lifter->decoded.info.mnemonic << 8};
    if (borrows && are_same_register(lifter, 0, 1)) {
        lift_fresh(lifter, emit_unary(lifter, term, lifter->held[CARRY_FLAG]));
        return;
    }
    uint32_t left = read_operand(lifter, 0), right = read_operand(lifter, 1);
    uint32_t carry = emit_unary(lifter, term, lifter->held[CARRY_FLAG]);
    struct node step = {borrows ? NODE_SUBTRACT : NODE_OPERATOR, size, 1, .constant = SD3_OP_ADD};
    uint32_t result = emit_binary(lifter, step, emit_binary(lifter, step, left, right), carry);
    lift_fresh(lifter, result);
}

static void lift_bit_set(struct lifter *lifter)
{
    struct node node = {NODE_FUNCTION, operand_size(lifter, 0),
                        .constant = ZYDIS_MNEMONIC_BTS << 8};
    uint32_t old = read_operand(lifter, 0), bit = emit_unary(lifter, node, read_operand(lifter, 1));
    assign(lifter, CARRY_FLAG, emit_binary(lifter, node, old, bit));
    write_operand(lifter, 0, emit_operator(lifter, SD3_OP_BIT_OR, node.size, old, bit));
}

static void lift_test(struct lifter *lifter)
{
    uint32_t tested = read_operand(lifter, 0);
    if (!are_same_register(lifter, 0, 1))
        tested = emit_operator(lifter, SD3_OP_BIT_AND, operand_size(lifter, 0), tested,
                               read_operand(lifter, 1));
    uint32_t flags = compare_with_zero(lifter, tested);
    set_flags(lifter, flags, flags);
}

static void lift_move(struct lifter *lifter, enum arithmetic extension)
{
    const ZydisDecodedOperand *from = &lifter->decoded.operands[1];
    uint8_t size = operand_size(lifter, 0);
    if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        int64_t value = size == 4 ? (uint32_t)from->imm.value.s : from->imm.value.s;
        write_operand(lifter, 0, emit_constant(lifter, value, size));
        return;
    }
    struct node copy = {NODE_COPY, operand_size(lifter, 1), 1, (uint8_t)extension};
    uint32_t value = read_operand(lifter, 1);
    bool is_store = lifter->decoded.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
    write_operand(lifter, 0, is_store ? value : emit_unary(lifter, copy, value));
}

static void lift_system_call(struct lifter *lifter)
{
    static const uint8_t passed[] = {RAX, RDI, RSI, RDX, R10, R8, R9},
                         changed[] = {RAX, RCX, R11, MEMORY};
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        emit_unary(lifter, (struct node){NODE_GUESS, 8}, lifter->held[passed[i]]);
    for (size_t i = 0; i < COUNT_OF(changed); i++)
        assign(lifter, changed[i], emit(lifter, (struct node){NODE_VARYING, 8}, NULL, 0));
}

static bool lift_by_mnemonic(struct lifter *lifter)
{
    const struct decoded *decoded = &lifter->decoded;
    const ZydisDecodedOperand *second = &decoded->operands[1];
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
        lift_move(lifter, UNSIGNED);
        return true;
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_CWDE:
        lift_move(lifter, SIGNED);
        return true;
    case ZYDIS_MNEMONIC_LEA:
        write_operand(lifter, 0, emit_copy(lifter, address_of(lifter, 1), operand_size(lifter, 0)));
        return true;
    case ZYDIS_MNEMONIC_ADD:
        lift_binary(lifter, SD3_OP_ADD);
        return true;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        lift_by_constant(lifter, SD3_OP_ADD, decoded->info.mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1);
        return true;
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_XOR:
        if (are_same_register(lifter, 0, 1))
            lift_fresh(lifter, emit_constant(lifter, 0, operand_size(lifter, 0)));
        else if (decoded->info.mnemonic == ZYDIS_MNEMONIC_XOR)
            lift_binary(lifter, SD3_OP_BIT_XOR);
        else
            lift_subtract(lifter, true);
        return true;
    case ZYDIS_MNEMONIC_CMP:
        lift_subtract(lifter, false);
        return true;
    case ZYDIS_MNEMONIC_AND:
        lift_binary(lifter, SD3_OP_BIT_AND);
        return true;
    case ZYDIS_MNEMONIC_OR:
        lift_binary(lifter, SD3_OP_BIT_OR);
        return true;
    case ZYDIS_MNEMONIC_IMUL:
        if (decoded->info.operand_count_visible < 2)
            return false;
        lift_binary(lifter, SD3_OP_MULTIPLY);
        return true;
    case ZYDIS_MNEMONIC_SHL:
        if (second->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || second->imm.value.u > 31)
            return false;
        lift_by_constant(lifter, SD3_OP_MULTIPLY, INT64_C(1) << second->imm.value.u);
        return true;
    case ZYDIS_MNEMONIC_BTS:
        if (decoded->operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER)
            return false;
        lift_bit_set(lifter);
        return true;
    case ZYDIS_MNEMONIC_ADC:
    case ZYDIS_MNEMONIC_SBB:
        lift_with_carry(lifter);
        return true;
    case ZYDIS_MNEMONIC_TEST:
        lift_test(lifter);
        return true;
    case ZYDIS_MNEMONIC_SYSCALL:
        lift_system_call(lifter);
        return true;
    default:
        return false;
    }
}

/* Pushes save registers or pass arguments, and pops only restore. */
static void lift_pop(struct lifter *lifter)
{
    uint32_t popped = emit(lifter, (struct node){NODE_VARYING, 8}, NULL, 0);
    node_at(lifter->flow, popped)->spent_after = 0;
    lifter->flow->instructions[lifter->instruction].flags |= SILENT_READ;
    if (lifter->decoded.info.mnemonic == ZYDIS_MNEMONIC_LEAVE)
        assign(lifter, RBP, popped);
    else if (lifter->decoded.info.operand_count_visible)
        write_operand(lifter, 0, popped);
}

static bool lift_by_category(struct lifter *lifter)
{
    const ZydisDecodedInstruction *info = &lifter->decoded.info;
    uint8_t *flags = &lifter->flow->instructions[lifter->instruction].flags;
    switch (info->mnemonic == ZYDIS_MNEMONIC_LEAVE ? ZYDIS_CATEGORY_POP : info->meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
        return true;
    case ZYDIS_CATEGORY_PUSH:
        *flags |= SILENT_WRITE;
        if (info->operand_count_visible)
            emit_unary(lifter, (struct node){NODE_GUESS, 8}, read_operand(lifter, 0));
        return true;
    case ZYDIS_CATEGORY_POP:
        lift_pop(lifter);
        return true;
    case ZYDIS_CATEGORY_CALL:
        *flags |= SILENT_WRITE;
        emit_unary(lifter, (struct node){NODE_USE, 8}, read_operand(lifter, 0));
        return true;
    case ZYDIS_CATEGORY_RET:
        *flags |= SILENT_READ;
        return true;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return lifter->decoded.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    case ZYDIS_CATEGORY_COND_BR:
        if (info->opcode >> 4 != 0x7 && info->opcode >> 4 != 0x8)
            return false;
        emit_unary(lifter, (struct node){NODE_BRANCH, 1}, emit_condition(lifter));
        return true;
    case ZYDIS_CATEGORY_SETCC:
        write_operand(lifter, 0, emit_condition(lifter));
        return true;
    case ZYDIS_CATEGORY_CMOV: {
        uint8_t size = operand_size(lifter, 0);
        struct input inputs[3] = {{read_operand(lifter, 1), size}};
        inputs[1] = (struct input){read_operand(lifter, 0), size};
        inputs[2] = (struct input){emit_condition(lifter), 1};
        write_operand(lifter, 0, emit(lifter, (struct node){NODE_SELECT, size, 1}, inputs, 3));
        return true;
    }
    default:
        return false;
    }
}

void lift_instruction(struct lifter *lifter)
{
    if (!lift_by_mnemonic(lifter) && !lift_by_category(lifter) && !lift_vector_instruction(lifter))
        lift_any(lifter);
}
