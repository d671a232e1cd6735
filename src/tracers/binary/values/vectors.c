/* The meaning of SSE and AVX instructions, and how much of their registers they read. */
#include "tracers/binary/values/lifter.h"

#include <string.h>

enum shape {
    UNLISTED,
    MOVE,        /* Of `lane` bytes or, with 0, of all. The rest becomes zero. */
    SCALAR_MOVE, /* Between registers, it keeps the rest. */
    PACKED,      /* Lane by lane. */
    CANCELLING,  /* The same, and constant if its operands are one register. */
    SCALAR,      /* The low lane of two operands. It keeps the rest. */
    UNARY,       /* The same, of the last operand. */
    LOW_PARTS,   /* All of its result comes from `lane` bytes of each operand. */
    COMPARISON,
    BLEND
};

struct meaning {
    uint8_t shape;
    uint8_t lane;
    uint8_t kind;
    uint8_t op;
    uint8_t arithmetic;
    uint8_t read; /* Of a unary one: the bytes of a vector operand. */
};

#define BOTH(name, ...) \
    [ZYDIS_MNEMONIC_##name] = {__VA_ARGS__}, [ZYDIS_MNEMONIC_V##name] = {__VA_ARGS__}
#define FLOATS(name, kind, op)                                                                    \
    BOTH(name##SS, SCALAR, 4, kind, op, FLOATING), BOTH(name##SD, SCALAR, 8, kind, op, FLOATING), \
        BOTH(name##PS, PACKED, 4, kind, op, FLOATING),                                            \
        BOTH(name##PD, PACKED, 8, kind, op, FLOATING)
#define BITS(name, shape, kind, op)                                        \
    BOTH(P##name, shape, 1, kind, op), BOTH(name##PS, shape, 1, kind, op), \
        BOTH(name##PD, shape, 1, kind, op)
#define UP_TO_32(name, shape, ...)                                              \
    BOTH(name##B, shape, 1, __VA_ARGS__), BOTH(name##W, shape, 2, __VA_ARGS__), \
        BOTH(name##D, shape, 4, __VA_ARGS__)
#define INTEGERS(name, shape, ...) \
    UP_TO_32(name, shape, __VA_ARGS__), BOTH(name##Q, shape, 8, __VA_ARGS__)

static const struct meaning meanings[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    BOTH(MOVAPS, MOVE),
    BOTH(MOVAPD, MOVE),
    BOTH(MOVUPS, MOVE),
    BOTH(MOVUPD, MOVE),
    BOTH(MOVDQA, MOVE),
    BOTH(MOVDQU, MOVE),
    BOTH(MOVD, MOVE, 4),
    BOTH(MOVQ, MOVE, 8),
    BOTH(MOVSS, SCALAR_MOVE, 4),
    BOTH(MOVSD, SCALAR_MOVE, 8),
    BOTH(MOVLPS, SCALAR_MOVE, 8, NODE_MERGE),
    BOTH(MOVLPD, SCALAR_MOVE, 8, NODE_MERGE),
    FLOATS(ADD, NODE_OPERATOR, SD3_OP_ADD),
    FLOATS(SUB, NODE_SUBTRACT, 0),
    FLOATS(MUL, NODE_OPERATOR, SD3_OP_MULTIPLY),
    FLOATS(MIN, NODE_OPERATOR, SD3_OP_MIN),
    FLOATS(MAX, NODE_OPERATOR, SD3_OP_MAX),
    FLOATS(DIV, NODE_FUNCTION, 0),
    FLOATS(CMP, NODE_FUNCTION, 0),
    BITS(AND, PACKED, NODE_OPERATOR, SD3_OP_BIT_AND),
    BITS(OR, PACKED, NODE_OPERATOR, SD3_OP_BIT_OR),
    BITS(XOR, CANCELLING, NODE_OPERATOR, SD3_OP_BIT_XOR),
    BITS(ANDN, CANCELLING, NODE_FUNCTION, 0),
    INTEGERS(PADD, PACKED, NODE_OPERATOR, SD3_OP_ADD),
    INTEGERS(PSUB, CANCELLING, NODE_SUBTRACT),
    INTEGERS(PCMPEQ, CANCELLING, NODE_FUNCTION),
    INTEGERS(PCMPGT, CANCELLING, NODE_FUNCTION),
    UP_TO_32(PMINS, PACKED, NODE_OPERATOR, SD3_OP_MIN, SIGNED),
    UP_TO_32(PMINU, PACKED, NODE_OPERATOR, SD3_OP_MIN, UNSIGNED),
    UP_TO_32(PMAXS, PACKED, NODE_OPERATOR, SD3_OP_MAX, SIGNED),
    UP_TO_32(PMAXU, PACKED, NODE_OPERATOR, SD3_OP_MAX, UNSIGNED),
    BOTH(PMULLW, PACKED, 2, NODE_OPERATOR, SD3_OP_MULTIPLY),
    BOTH(PMULLD, PACKED, 4, NODE_OPERATOR, SD3_OP_MULTIPLY),
    BOTH(CVTSI2SS, UNARY, 4, NODE_FUNCTION),
    BOTH(CVTSI2SD, UNARY, 8, NODE_FUNCTION),
    BOTH(CVTSD2SS, UNARY, 4, NODE_CONVERT, .read = 8),
    BOTH(CVTSS2SD, UNARY, 8, NODE_CONVERT, .read = 4),
    BOTH(SQRTSS, UNARY, 4, NODE_FUNCTION, .read = 4),
    BOTH(SQRTSD, UNARY, 8, NODE_FUNCTION, .read = 8),
    BOTH(ROUNDSS, UNARY, 4, NODE_FUNCTION, .read = 4),
    BOTH(ROUNDSD, UNARY, 8, NODE_FUNCTION, .read = 8),
    BOTH(RCPSS, UNARY, 4, NODE_FUNCTION, .read = 4),
    BOTH(RSQRTSS, UNARY, 4, NODE_FUNCTION, .read = 4),
    BOTH(CVTTSS2SI, LOW_PARTS, 4),
    BOTH(CVTTSD2SI, LOW_PARTS, 8),
    BOTH(CVTSS2SI, LOW_PARTS, 4),
    BOTH(CVTSD2SI, LOW_PARTS, 8),
    BOTH(UNPCKLPS, LOW_PARTS, 8),
    BOTH(UNPCKLPD, LOW_PARTS, 8),
    BOTH(PUNPCKLDQ, LOW_PARTS, 8),
    BOTH(PUNPCKLQDQ, LOW_PARTS, 8),
    BOTH(MOVLHPS, LOW_PARTS, 8),
    BOTH(MOVDDUP, LOW_PARTS, 8),
    BOTH(CVTDQ2PD, LOW_PARTS, 8),
    BOTH(CVTPS2PD, LOW_PARTS, 8),
    BOTH(COMISS, COMPARISON, 4),
    BOTH(COMISD, COMPARISON, 8),
    BOTH(UCOMISS, COMPARISON, 4),
    BOTH(UCOMISD, COMPARISON, 8),
    BOTH(BLENDVPS, BLEND, 4),
    BOTH(BLENDVPD, BLEND, 8),
    BOTH(PBLENDVB, BLEND, 1),
};

static void write_low_lane(struct lifter *lifter, uint32_t value, uint8_t lane, unsigned keeper)
{
    write_operand(lifter, 0, emit_merge(lifter, value, lane, read_operand(lifter, keeper)));
}

/* The names are vf[n]m{add,sub}{132,213,231}{s,p}{s,d}. The digits order a * b + c. */
static bool lift_fused(struct lifter *lifter)
{
    const char *name = ZydisMnemonicGetString(lifter->decoded.info.mnemonic);
    const char *digits = name + strcspn(name, "123");
    bool is_negated = name[2] == 'n';
    if (digits - name != (is_negated ? 7 : 6) || strlen(digits) != 5)
        return false;
    bool is_scalar = digits[3] == 's';
    uint8_t lane = digits[4] == 'd' ? 8 : 4;
    uint32_t terms[3];
    for (unsigned i = 0; i < 3; i++)
        terms[i] = read_operand(lifter, (unsigned)(digits[i] - '1'));
    struct node node = {NODE_OPERATOR,
                        is_scalar ? lane : operand_size(lifter, 0),
                        lane,
                        FLOATING,
                        .is_vector = !is_scalar,
                        .constant = SD3_OP_MULTIPLY};
    uint32_t result = emit_binary(lifter, node, terms[0], terms[1]);
    node.constant = SD3_OP_ADD;
    if (digits[-1] == 'b') {
        node.kind = is_negated ? NODE_FUNCTION : NODE_SUBTRACT;
        result = emit_binary(lifter, node, result, terms[2]);
    } else {
        node.kind = is_negated ? NODE_SUBTRACT : NODE_OPERATOR;
        result = emit_binary(lifter, node, terms[2], result);
    }
    if (is_scalar)
        write_low_lane(lifter, result, lane, 0);
    else
        write_operand(lifter, 0, result);
    return true;
}

static void lift_move(struct lifter *lifter, struct meaning meaning, unsigned last)
{
    const ZydisDecodedOperand *operands = lifter->decoded.operands;
    uint32_t value = read_operand(lifter, last);
    bool keeps_rest = meaning.shape == SCALAR_MOVE &&
                      (operands[last].type == ZYDIS_OPERAND_TYPE_REGISTER || meaning.kind);
    if (operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
        write_operand(lifter, 0, value);
    else if (keeps_rest)
        write_low_lane(lifter, value, meaning.lane, last - 1);
    else
        write_operand(
            lifter, 0,
            emit_copy(lifter, value, meaning.lane ? meaning.lane : operand_size(lifter, 0)));
}

static bool lift_low_parts(struct lifter *lifter, struct node node, unsigned last)
{
    struct input inputs[3];
    size_t count = 0;
    if (operand_size(lifter, 0) == WHOLE)
        return false;
    for (unsigned i = 0; i <= last; i++)
        if (lifter->decoded.operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            inputs[count++] = (struct input){read_operand(lifter, i), node.lane};
    node.kind = NODE_FUNCTION;
    node.lane = 0;
    write_operand(lifter, 0, emit(lifter, node, inputs, count));
    return true;
}

static void lift_unary(struct lifter *lifter, struct node node, uint8_t read, unsigned last)
{
    struct input input = {read_operand(lifter, last), read ? read : operand_size(lifter, last)};
    node.lane = 0;
    write_low_lane(lifter, emit(lifter, node, &input, 1), node.size, last - 1);
}

static uint32_t emit_blend(struct lifter *lifter, struct node node, bool has_own_target)
{
    struct input inputs[3] = {{read_operand(lifter, 1u + has_own_target), node.size}};
    inputs[1] = (struct input){read_operand(lifter, has_own_target), node.size};
    inputs[2].node = has_own_target ? read_operand(lifter, 3) : lifter->held[XMM0];
    inputs[2].width = node.size;
    node.kind = NODE_SELECT;
    return emit(lifter, node, inputs, 3);
}

bool lift_vector_instruction(struct lifter *lifter)
{
    const struct decoded *decoded = &lifter->decoded;
    struct meaning meaning = meanings[decoded->info.mnemonic];
    /* Two string instructions have the names of scalar ones, and no visible operand. */
    if (decoded->info.operand_count_visible < 2 ||
        decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return false;
    if (decoded->info.meta.category == ZYDIS_CATEGORY_VFMA)
        return lift_fused(lifter);
    unsigned last = decoded->info.operand_count_visible - 1u;
    int64_t function = (int64_t)decoded->info.mnemonic << 8;
    if (decoded->operands[last].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        function |= decoded->operands[last--].imm.value.s & 0xff;
    bool is_scalar =
        meaning.shape == SCALAR || meaning.shape == UNARY || meaning.shape == COMPARISON;
    struct node node = {meaning.kind,
                        is_scalar ? meaning.lane : operand_size(lifter, 0),
                        meaning.lane,
                        meaning.arithmetic,
                        .is_vector = !is_scalar,
                        .constant = meaning.op ? meaning.op : function};
    switch (meaning.shape) {
    case UNLISTED:
        return false;
    case MOVE:
    case SCALAR_MOVE:
        lift_move(lifter, meaning, last);
        return true;
    case UNARY:
        lift_unary(lifter, node, meaning.read, last);
        return true;
    case LOW_PARTS:
        return lift_low_parts(lifter, node, last);
    case BLEND:
        write_operand(
            lifter, 0,
            emit_blend(lifter, node, decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX));
        return true;
    default:
        break;
    }
    if (meaning.shape == CANCELLING && are_same_register(lifter, last - 1, last)) {
        bool is_ones = strstr(ZydisMnemonicGetString(decoded->info.mnemonic), "eq");
        write_operand(lifter, 0, emit_constant(lifter, -(int64_t)is_ones, node.size));
        return true;
    }
    if (meaning.shape == COMPARISON)
        node = (struct node){NODE_COMPARE, meaning.lane, .arithmetic = FLOATING};
    uint32_t left = read_operand(lifter, last - 1);
    uint32_t result = emit_binary(lifter, node, left, read_operand(lifter, last));
    if (meaning.shape == COMPARISON)
        lifter->held[CARRY_FLAG] = lifter->held[OTHER_FLAGS] = result;
    else if (is_scalar)
        write_operand(lifter, 0, emit_merge(lifter, result, meaning.lane, left));
    else
        write_operand(lifter, 0, result);
    return true;
}
