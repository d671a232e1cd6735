#include "static/read/values.h"

#include <string.h>

const char *sd3i_value_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool sd3i_is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

bool sd3i_is_call(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMCall || opcode == LLVMInvoke || opcode == LLVMCallBr;
}

LLVMValueRef sd3i_callee(LLVMValueRef value)
{
    return sd3i_is_call(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool sd3i_calls_intrinsic(LLVMValueRef value, const char *prefix)
{
    LLVMValueRef callee = sd3i_callee(value);
    return callee && LLVMGetIntrinsicID(callee) &&
           strncmp(sd3i_value_name(callee), prefix, strlen(prefix)) == 0;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef sd3i_attribute(LLVMValueRef function, unsigned place, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, place, attribute_kind(name));
}

LLVMAttributeRef sd3i_site_attribute(LLVMValueRef call, unsigned place, const char *name)
{
    return LLVMGetCallSiteEnumAttribute(call, place, attribute_kind(name));
}

LLVMAttributeRef sd3i_callee_attribute(LLVMValueRef call, unsigned place, const char *name)
{
    LLVMValueRef callee = sd3i_callee(call);
    if (!callee || LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(call))
        return NULL;
    return sd3i_attribute(callee, place, name);
}

bool sd3i_call_has(LLVMValueRef call, unsigned place, const char *name)
{
    return sd3i_site_attribute(call, place, name) || sd3i_callee_attribute(call, place, name);
}

/* LLVM aborts if asked for the size of any other type. Scalable structs have one type of field. */
static bool has_fixed_size(LLVMTypeRef type)
{
    if (!LLVMTypeIsSized(type))
        return false;
    for (;;) {
        LLVMTypeKind kind = LLVMGetTypeKind(type);
        if (kind == LLVMArrayTypeKind)
            type = LLVMGetElementType(type);
        else if (kind == LLVMStructTypeKind && LLVMCountStructElementTypes(type))
            type = LLVMStructGetTypeAtIndex(type, 0);
        else
            return kind != LLVMScalableVectorTypeKind && kind != LLVMTargetExtTypeKind;
    }
}

uint64_t sd3i_stored_size(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    return has_fixed_size(type) ? LLVMStoreSizeOfType(layout, type) : UNKNOWN_SIZE;
}

uint64_t sd3i_element_size(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    return has_fixed_size(type) ? LLVMABISizeOfType(layout, type) : UNKNOWN_SIZE;
}

bool sd3i_constant(LLVMValueRef value, int64_t *number)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!LLVMIsAConstantInt(value) || LLVMGetTypeKind(type) != LLVMIntegerTypeKind ||
        LLVMGetIntTypeWidth(type) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}

bool sd3i_is_tagged_as_field(LLVMValueRef access, int64_t offset)
{
    enum {
        STRUCT_TYPE,
        FIELD_TYPE,
        OFFSET,
        MOST_PARTS = 5
    };
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(access));
    LLVMValueRef tag = LLVMGetMetadata(access, LLVMGetMDKindIDInContext(context, "tbaa", 4));
    unsigned count = tag ? LLVMGetMDNodeNumOperands(tag) : 0;
    if (count <= OFFSET || count > MOST_PARTS)
        return false;
    LLVMValueRef parts[MOST_PARTS];
    LLVMGetMDNodeOperands(tag, parts);
    int64_t tagged;
    return parts[STRUCT_TYPE] != parts[FIELD_TYPE] && parts[OFFSET] &&
           sd3i_constant(parts[OFFSET], &tagged) && tagged == offset;
}
