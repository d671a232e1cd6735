/* decode.h - an image's instructions, as Zydis reads them. */
#ifndef SD3_BINARY_DECODE_H
#define SD3_BINARY_DECODE_H

#include "tracers/binary/image.h"

#include <Zydis/Zydis.h>

struct decoded {
    uint64_t address;
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; /* The visible ones come first. */
};

/* False if no valid instruction is there. That is never so for one of a routine's. */
bool decode(const struct image *image, uint64_t address, struct decoded *decoded);

/* Quicker, as it leaves the operands out. */
bool decode_briefly(const struct image *image, uint64_t address, ZydisDecodedInstruction *info);

/* The address of a memory operand that needs no register but the instruction pointer, or 0. */
uint64_t fixed_address(const struct decoded *decoded, const ZydisDecodedOperand *operand);

/* The widest register that has it as a part: RAX for AL, ZMM0 for XMM0. */
static inline ZydisRegister whole_register(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

#endif
