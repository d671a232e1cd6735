#include "tracers/binary/dispatch.h"

#include "tracers/binary/decode.h"

enum {
    MOST_DEFINITIONS = 6, /* How long a chain of them may compute a target. */
    MOST_DISTANCE = 32, /* From a table's load back to its guard, or from a jump to its epilogue. */
    /* Searches may visit so many stops for each that there is, and so many besides. */
    WORK_PER_STOP = 256,
    FREE_WORK = 1 << 16
};

/* A register or a place in memory. */
struct place {
    ZydisRegister base;
    ZydisRegister index;
    uint64_t offset;
    bool is_memory;
};

/* A constant, plus perhaps something unknown: a table's entry, or else some index. */
struct term {
    uint64_t constant;
    enum {
        TERM_CONSTANT,
        TERM_INDEX,
        TERM_ENTRY
    } kind;
    uint64_t table;
    unsigned width;
    struct place index; /* Where the index is before the stop `indexed`. */
    uint32_t indexed;
};

static bool decode_stop(const struct survey *survey, uint32_t stop, struct decoded *decoded)
{
    return decode(survey->parts->image, stop_of(survey, stop)->step.address, decoded);
}

static struct place place_of(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return (struct place){whole_register(operand->reg.value)};
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return (struct place){0};
    uint64_t fixed = fixed_address(decoded, operand);
    return fixed ? (struct place){.offset = fixed, .is_memory = true}
                 : (struct place){operand->mem.base, operand->mem.index,
                                  (uint64_t)operand->mem.disp.value, true};
}

static bool is_same(struct place a, struct place b)
{
    return (a.base || a.is_memory) && a.base == b.base && a.index == b.index &&
           a.offset == b.offset && a.is_memory == b.is_memory;
}

static bool assigns(const struct decoded *decoded, struct place place)
{
    for (size_t i = 0; i < decoded->info.operand_count; i++)
        if (decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            is_same(place_of(decoded, &decoded->operands[i]), place))
            return true;
    return false;
}

static bool is_copy(const struct decoded *decoded)
{
    ZydisMnemonic mnemonic = decoded->info.mnemonic;
    return mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVZX ||
           mnemonic == ZYDIS_MNEMONIC_MOVSX || mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
           mnemonic == ZYDIS_MNEMONIC_CDQE;
}

static uint32_t bit_of(ZydisRegister whole)
{
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? 1U << (whole - ZYDIS_REGISTER_RAX)
               : 0;
}

static bool writes_register(struct survey *survey, uint32_t index, ZydisRegister whole)
{
    struct stop *stop = stop_of(survey, index);
    struct decoded decoded;
    if (!stop->knows_writes && decode_stop(survey, index, &decoded)) {
        stop->knows_writes = true;
        stop->writes = stop->step.flow == FLOW_CALL ? bit_of(ZYDIS_REGISTER_RAX) : 0;
        for (const ZydisDecodedOperand *at = decoded.operands;
             at < decoded.operands + decoded.info.operand_count; at++)
            if (at->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                at->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                stop->writes |= bit_of(whole_register(at->reg.value));
    }
    return stop->writes & bit_of(whole);
}

/* The nearest stop before that one which assigns a register, or NO_INDEX. */
static uint32_t find_definition(struct slicer *slicer, uint32_t user, ZydisRegister whole)
{
    struct survey *survey = slicer->survey;
    uint64_t most_work = FREE_WORK + WORK_PER_STOP * survey->stops.count;
    slicer->searches++;
    slicer->queue.count = 0;
    survey_check(survey, ARRAY_PUSH(slicer->queue, user));
    for (size_t i = 0; i < slicer->queue.count; i++) {
        for (uint32_t edge = stop_of(survey, slicer->queue.items[i])->last_arrival;
             edge != NO_INDEX; edge = survey->arrivals.items[edge].earlier) {
            uint32_t from = survey->arrivals.items[edge].edge.from;
            if (++slicer->work > most_work)
                return NO_INDEX;
            if (stop_of(survey, from)->visit == slicer->searches)
                continue;
            stop_of(survey, from)->visit = slicer->searches;
            if (writes_register(survey, from, whole))
                return from;
            survey_check(survey, ARRAY_PUSH(slicer->queue, from));
        }
    }
    return NO_INDEX;
}

static struct term index_in(struct place place, uint32_t stop)
{
    return (struct term){.kind = TERM_INDEX, .index = place, .indexed = stop};
}

static struct term sum_of(struct term a, struct term b)
{
    struct term sum = a.kind == TERM_CONSTANT ? b : a;
    if (a.kind != TERM_CONSTANT && b.kind != TERM_CONSTANT)
        return (struct term){.kind = TERM_INDEX, .indexed = NO_INDEX};
    sum.constant = a.constant + b.constant;
    return sum;
}

static struct term register_value(struct slicer *slicer, uint32_t user, ZydisRegister part,
                                  unsigned depth);

static struct term address_value(struct slicer *slicer, uint32_t stop,
                                 const struct decoded *decoded, const ZydisDecodedOperand *operand,
                                 unsigned depth)
{
    struct term sum = {fixed_address(decoded, operand)};
    if (sum.constant)
        return sum;
    sum.constant = (uint64_t)operand->mem.disp.value;
    if (operand->mem.base)
        sum = sum_of(sum, register_value(slicer, stop, operand->mem.base, depth));
    if (operand->mem.index)
        sum = sum_of(sum, operand->mem.scale > 1
                              ? index_in((struct place){whole_register(operand->mem.index)}, stop)
                              : register_value(slicer, stop, operand->mem.index, depth));
    return sum;
}

static struct term operand_value(struct slicer *slicer, uint32_t stop,
                                 const struct decoded *decoded, const ZydisDecodedOperand *operand,
                                 unsigned depth)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return (struct term){operand->imm.value.u};
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return register_value(slicer, stop, operand->reg.value, depth);
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base != ZYDIS_REGISTER_RSP &&
        (operand->size == 32 || operand->size == 64)) {
        struct term address = address_value(slicer, stop, decoded, operand, depth);
        if (address.kind != TERM_CONSTANT && address.constant)
            return (struct term){0,
                                 TERM_ENTRY,
                                 address.constant,
                                 operand->size / 8U,
                                 address.index,
                                 address.indexed};
    }
    return index_in(place_of(decoded, operand), stop);
}

static struct term register_value(struct slicer *slicer, uint32_t user, ZydisRegister part,
                                  unsigned depth)
{
    struct place place = {whole_register(part)};
    uint32_t stop = depth < MOST_DEFINITIONS ? find_definition(slicer, user, place.base) : NO_INDEX;
    struct decoded decoded;
    if (stop == NO_INDEX || !decode_stop(slicer->survey, stop, &decoded))
        return index_in(place, user);
    const ZydisDecodedOperand *operands = decoded.operands;
    struct term value = index_in(place, user);
    if (is_copy(&decoded))
        value = operand_value(slicer, stop, &decoded, &operands[1], depth + 1);
    else if (decoded.info.mnemonic == ZYDIS_MNEMONIC_LEA)
        value = address_value(slicer, stop, &decoded, &operands[1], depth + 1);
    else if (decoded.info.mnemonic == ZYDIS_MNEMONIC_ADD)
        value = sum_of(operand_value(slicer, stop, &decoded, &operands[0], depth + 1),
                       operand_value(slicer, stop, &decoded, &operands[1], depth + 1));
    return value.kind == TERM_INDEX && !value.constant ? index_in(place, user) : value;
}

/* Moves a place to where its value, or that before scaling, was before an instruction. */
static struct place place_before(const struct decoded *decoded, struct place place)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    if (!assigns(decoded, place) || decoded->info.mnemonic == ZYDIS_MNEMONIC_SHL)
        return place;
    if (is_copy(decoded))
        return place_of(decoded, source);
    if (decoded->info.mnemonic == ZYDIS_MNEMONIC_LEA && !source->mem.base &&
        !source->mem.disp.value)
        return (struct place){whole_register(source->mem.index)};
    return (struct place){0};
}

/* What a branch on the way to `next` adds to the compared constant to give a count, or -1. */
static int slack_of(const struct decoded *branch, uint64_t next)
{
    bool is_taken = next != branch->address + branch->info.length;
    ZydisMnemonic mnemonic = branch->info.mnemonic;
    if (mnemonic == (is_taken ? ZYDIS_MNEMONIC_JBE : ZYDIS_MNEMONIC_JNBE))
        return 1;
    return mnemonic == (is_taken ? ZYDIS_MNEMONIC_JB : ZYDIS_MNEMONIC_JNB) ? 0 : -1;
}

/* Follows both the index and the compared value back, until they prove to be the same. */
static uint64_t guarded_count(const struct survey *survey, struct place index, uint32_t stop)
{
    struct place compared = {0};
    uint64_t count = 0;
    int slack = -1;
    for (int i = 0; i < MOST_DISTANCE && stop != NO_INDEX; i++) {
        uint64_t next = stop_of(survey, stop)->step.address;
        struct decoded decoded;
        if ((stop = sole_predecessor(survey, stop)) == NO_INDEX ||
            !decode_stop(survey, stop, &decoded))
            break;
        const ZydisDecodedOperand *operands = decoded.operands;
        index = place_before(&decoded, index);
        compared = place_before(&decoded, compared);
        if (!count && slack < 0) {
            slack = slack_of(&decoded, next);
        } else if (!count && decoded.info.cpu_flags && decoded.info.cpu_flags->modified) {
            if ((decoded.info.mnemonic != ZYDIS_MNEMONIC_CMP &&
                 decoded.info.mnemonic != ZYDIS_MNEMONIC_SUB) ||
                operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
                break;
            count =
                (operands[1].imm.value.u & UINT64_MAX >> (64 - operands[0].size)) + (uint64_t)slack;
            compared = place_of(&decoded, &operands[0]);
        }
        if (is_same(index, compared))
            return count;
    }
    return 0;
}

bool find_table(struct slicer *slicer, uint32_t jump, struct jump_table *table)
{
    struct decoded decoded;
    if (!decode_stop(slicer->survey, jump, &decoded))
        return false;
    struct term target = operand_value(slicer, jump, &decoded, &decoded.operands[0], 0);
    if (target.kind != TERM_ENTRY)
        return false;
    *table = (struct jump_table){target.table, target.constant,
                                 guarded_count(slicer->survey, target.index, target.indexed),
                                 target.width};
    return true;
}

bool follows_epilogue(const struct survey *survey, uint32_t jump)
{
    if (has_frame_at(survey->parts->frames, stop_of(survey, jump)->step.address))
        return false;
    uint32_t stop = jump;
    struct decoded decoded;
    for (int i = 0;
         i < MOST_DISTANCE && (stop = sole_predecessor(survey, stop)) != NO_INDEX &&
         stop_of(survey, stop)->step.flow == FLOW_ON && decode_stop(survey, stop, &decoded);
         i++)
        if (assigns(&decoded, (struct place){ZYDIS_REGISTER_RSP}))
            return decoded.info.mnemonic != ZYDIS_MNEMONIC_PUSH &&
                   decoded.info.mnemonic != ZYDIS_MNEMONIC_SUB;
    return false;
}
