#include "static/read/effects.h"

#include "base/compiler.h"

#include <string.h>

/* Intrinsics that touch nothing, and claim to only so that the optimizer leaves them in place. */
static bool is_marker(LLVMValueRef call)
{
    static const char *const markers[] = {
        "llvm.lifetime.",
        "llvm.assume",
        "llvm.invariant.",
        "llvm.prefetch",
        "llvm.stacksave",
        "llvm.stackrestore",
        "llvm.sideeffect",
        "llvm.pseudoprobe",
        "llvm.va_end",
        "llvm.objectsize",
        "llvm.experimental.noalias.scope.decl",
    };
    if (!sd3i_calls_intrinsic(call, ""))
        return false;
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (sd3i_calls_intrinsic(call, markers[i]))
            return true;
    return false;
}

static bool starts_list(LLVMValueRef call)
{
    return sd3i_calls_intrinsic(call, "llvm.va_start") ||
           sd3i_calls_intrinsic(call, "llvm.va_copy");
}

/* Two bits each for arguments, inaccessible memory and the rest. */
static unsigned memory_bits(LLVMAttributeRef memory)
{
    return memory ? (unsigned)LLVMGetEnumAttributeValue(memory) : ~0U;
}

static bool has_pointer_vector(LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, i));
        LLVMTypeKind kind = LLVMGetTypeKind(type);
        if ((kind == LLVMVectorTypeKind || kind == LLVMScalableVectorTypeKind) &&
            LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMPointerTypeKind)
            return true;
    }
    return false;
}

static struct wider_effect call_effect(LLVMValueRef call)
{
    if (is_marker(call) || starts_list(call))
        return (struct wider_effect){0};
    unsigned bits = memory_bits(sd3i_site_attribute(call, WHOLE_FUNCTION, "memory"));
    /* Operand bundles may do more than the callee does. */
    if (!LLVMGetNumOperandBundles(call))
        bits &= memory_bits(sd3i_callee_attribute(call, WHOLE_FUNCTION, "memory"));
    struct wider_effect effect = {bits >> 4 & 3, bits >> 2 & 3, bits & 3};
    if (has_pointer_vector(call))
        effect.escaped |= effect.arguments;
    return effect;
}

struct wider_effect sd3i_wider_effect(LLVMValueRef instruction)
{
    if (sd3i_is_call(instruction))
        return call_effect(instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMFence:
    case LLVMCatchPad:
    case LLVMCatchRet:
        return (struct wider_effect){READS | WRITES};
    case LLVMVAArg:
        return (struct wider_effect){READS};
    default:
        return (struct wider_effect){0};
    }
}

static struct pointer_effect anywhere(unsigned modes)
{
    return (struct pointer_effect){modes, modes, UNKNOWN_SIZE, .is_anywhere = true};
}

static struct pointer_effect moves(unsigned modes, unsigned optional, LLVMValueRef value,
                                   LLVMTargetDataRef layout)
{
    return (struct pointer_effect){modes, optional, sd3i_stored_size(layout, LLVMTypeOf(value))};
}

static struct pointer_effect argument_effect(LLVMValueRef call, unsigned argument, unsigned modes,
                                             LLVMTargetDataRef layout)
{
    unsigned place = argument + 1;
    LLVMAttributeRef copy = sd3i_site_attribute(call, place, "byval");
    if (copy)
        return (struct pointer_effect){READS, 0,
                                       sd3i_stored_size(layout, LLVMGetTypeAttributeValue(copy))};
    if (sd3i_call_has(call, place, "readnone"))
        modes = 0;
    if (sd3i_call_has(call, place, "readonly"))
        modes &= READS;
    if (sd3i_call_has(call, place, "writeonly"))
        modes &= WRITES;
    struct pointer_effect effect = anywhere(modes);
    effect.is_kept = !sd3i_call_has(call, place, "nocapture");
    effect.is_lent = !sd3i_calls_intrinsic(call, "");
    return effect;
}

static struct pointer_effect call_operand_effect(LLVMValueRef call, unsigned operand,
                                                 unsigned modes, LLVMTargetDataRef layout)
{
    if (is_marker(call))
        return (struct pointer_effect){0};
    if (operand >= LLVMGetNumArgOperands(call))
        return (struct pointer_effect){.is_kept = true};
    if (sd3i_calls_intrinsic(call, "llvm.memcpy") || sd3i_calls_intrinsic(call, "llvm.memmove") ||
        sd3i_calls_intrinsic(call, "llvm.memset")) {
        int64_t size;
        bool is_known = sd3i_constant(LLVMGetOperand(call, 2), &size) && size >= 0;
        return (struct pointer_effect){operand ? READS : WRITES, 0,
                                       is_known ? (uint64_t)size : UNKNOWN_SIZE};
    }
    if (sd3i_calls_intrinsic(call, "llvm.masked.load") ||
        sd3i_calls_intrinsic(call, "llvm.masked.expandload"))
        return moves(READS, READS, call, layout);
    if (sd3i_calls_intrinsic(call, "llvm.masked.store") ||
        sd3i_calls_intrinsic(call, "llvm.masked.compressstore"))
        return moves(WRITES, WRITES, LLVMGetOperand(call, 0), layout);
    if (starts_list(call))
        return anywhere(operand ? READS : WRITES);
    return argument_effect(call, operand, modes, layout);
}

struct pointer_effect sd3i_pointer_effect(LLVMValueRef instruction, unsigned operand,
                                          const struct wider_effect *wider,
                                          LLVMTargetDataRef layout)
{
    if (sd3i_is_call(instruction))
        return call_operand_effect(instruction, operand, wider->arguments, layout);
    struct pointer_effect kept = {.is_kept = true};
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        return moves(READS, 0, instruction, layout);
    case LLVMStore:
        return operand == 1 ? moves(WRITES, 0, LLVMGetOperand(instruction, 0), layout) : kept;
    case LLVMAtomicRMW:
        return operand ? kept : moves(READS | WRITES, 0, instruction, layout);
    case LLVMAtomicCmpXchg:
        return operand ? kept
                       : moves(READS | WRITES, WRITES, LLVMGetOperand(instruction, 1), layout);
    case LLVMVAArg:
        return anywhere(READS | WRITES);
    case LLVMICmp:
        return (struct pointer_effect){0};
    default:
        return kept;
    }
}

bool sd3i_is_allocation(LLVMValueRef value)
{
    return sd3i_is_call(value) && sd3i_is_pointer(value) &&
           sd3i_call_has(value, LLVMAttributeReturnIndex, "noalias");
}

bool sd3i_is_errno(LLVMValueRef value)
{
    LLVMValueRef callee = sd3i_callee(value);
    return callee && strcmp(sd3i_value_name(callee), "__errno_location") == 0;
}
