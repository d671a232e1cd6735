/* Finds where the x87 stack is in use. Its values are not followed. */
#include "tracers/binary/values/loop.h"

#include <string.h>

enum {
    STACK_SIZE = 8
};

/* Entries pushed, less those popped. */
static int growth_of(ZydisMnemonic mnemonic)
{
    const char *name = ZydisMnemonicGetString(mnemonic);
    size_t length = strlen(name);
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_FLDCW:
    case ZYDIS_MNEMONIC_FLDENV:
    case ZYDIS_MNEMONIC_FNOP:
        return 0;
    case ZYDIS_MNEMONIC_FILD:
    case ZYDIS_MNEMONIC_FBLD:
    case ZYDIS_MNEMONIC_FPTAN:
    case ZYDIS_MNEMONIC_FSINCOS:
    case ZYDIS_MNEMONIC_FXTRACT:
        return 1;
    case ZYDIS_MNEMONIC_FPATAN:
    case ZYDIS_MNEMONIC_FYL2X:
    case ZYDIS_MNEMONIC_FYL2XP1:
        return -1;
    default:
        if (name[0] != 'f' || name[length - 1] != 'p')
            return strncmp(name, "fld", 3) == 0;
        return name[length - 2] == 'p' ? -2 : -1;
    }
}

/* The entries that must be there before a block, given those after it. */
static int needed_before(const struct routine *routine, const struct block *block, int needed)
{
    /* The stack is empty at a call. */
    if (block->end == ENDS_IN_CALL)
        needed = 0;
    for (uint32_t i = block->first + block->count; i-- > block->first;) {
        struct decoded decoded;
        if (!decode(routine->image, routine->instructions.items[i].address, &decoded))
            continue;
        needed -= growth_of(decoded.info.mnemonic);
        needed = needed < 0 ? 0 : needed > STACK_SIZE ? STACK_SIZE : needed;
        for (unsigned k = 0; k < decoded.info.operand_count; k++) {
            const ZydisDecodedOperand *operand = &decoded.operands[k];
            int depth = (int)operand->reg.value - ZYDIS_REGISTER_ST0 + 1;
            if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && depth > needed &&
                depth <= STACK_SIZE && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
                needed = depth;
        }
    }
    return needed;
}

uint8_t *find_x87_depths(struct dataflow *flow)
{
    const struct routine *routine = flow->routine;
    uint8_t *depths = flow_allocate(flow, routine->blocks.count, 1);
    for (bool has_changed = depths && flow->has_x87; has_changed;) {
        has_changed = false;
        for (size_t b = routine->blocks.count; b-- > 0;) {
            const struct block *block = &routine->blocks.items[b];
            int after = 0;
            for (size_t i = 0; i < block->successors.count; i++)
                if (depths[block->successors.items[i]] > after)
                    after = depths[block->successors.items[i]];
            int before = needed_before(routine, block, after);
            has_changed |= before > depths[b];
            depths[b] = before > depths[b] ? (uint8_t)before : depths[b];
        }
    }
    return depths;
}
