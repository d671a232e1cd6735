#include "tracers/binary/decode.h"

static bool decode_in(const struct image *image, uint64_t address, ZydisDecodedInstruction *info,
                      ZydisDecodedOperand *operands)
{
    size_t count;
    const uint8_t *bytes = image_bytes(image, address, &count);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return bytes &&
           ZYAN_SUCCESS(operands
                            ? ZydisDecoderDecodeFull(&decoder, bytes, count, info, operands)
                            : ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, count, info));
}

bool decode(const struct image *image, uint64_t address, struct decoded *decoded)
{
    decoded->address = address;
    return decode_in(image, address, &decoded->info, decoded->operands);
}

bool decode_briefly(const struct image *image, uint64_t address, ZydisDecodedInstruction *info)
{
    return decode_in(image, address, info, NULL);
}

uint64_t fixed_address(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.index ||
        operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS)
        return 0;
    uint64_t displacement = (uint64_t)operand->mem.disp.value;
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        return decoded->address + decoded->info.length + displacement;
    return operand->mem.base ? 0 : displacement;
}
