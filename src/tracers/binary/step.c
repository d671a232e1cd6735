#include "tracers/binary/step.h"

#include "tracers/binary/decode.h"

static enum flow flow_of(const ZydisDecodedInstruction *info)
{
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return FLOW_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return FLOW_TRAP;
    default:
        return info->meta.category == ZYDIS_CATEGORY_RET ? FLOW_RETURN
               : info->raw.imm[0].is_relative            ? FLOW_BRANCH
                                                         : FLOW_ON;
    }
}

bool read_step(const struct image *image, uint64_t address, struct step *step)
{
    ZydisDecodedInstruction info;
    if (!decode_briefly(image, address, &info))
        return false;
    *step = (struct step){address, .length = info.length, .flow = (uint8_t)flow_of(&info),
                          .is_padding = info.mnemonic == ZYDIS_MNEMONIC_NOP ||
                                        info.mnemonic == ZYDIS_MNEMONIC_INT3};
    if (info.raw.imm[0].is_relative)
        step->target = address + info.length + info.raw.imm[0].value.u;
    else if (info.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
        step->named = address + info.length + (uint64_t)info.raw.disp.value;
    else if (image_is_fixed(image))
        step->named =
            info.raw.imm[0].size >= 32 ? info.raw.imm[0].value.u : (uint64_t)info.raw.disp.value;
    return true;
}
