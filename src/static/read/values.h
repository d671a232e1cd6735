/* values.h - small questions about LLVM's values and types. */
#ifndef SD3_STATIC_VALUES_H
#define SD3_STATIC_VALUES_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include <stdbool.h>
#include <stdint.h>

#define UNKNOWN_SIZE UINT64_MAX

/* In the IR, or "". */
const char *sd3i_value_name(LLVMValueRef value);

bool sd3i_is_pointer(LLVMValueRef value);

/* A call, invoke or callbr. */
bool sd3i_is_call(LLVMValueRef value);

/* Null unless `value` calls a function directly. */
LLVMValueRef sd3i_callee(LLVMValueRef value);

/* Whether `value` calls an intrinsic whose name starts so. */
bool sd3i_calls_intrinsic(LLVMValueRef value, const char *prefix);

/* Null if it is absent. `place` is LLVM's index of attributes. */
LLVMAttributeRef sd3i_attribute(LLVMValueRef function, unsigned place, const char *name);

/* The same, of a call itself and of the function that it calls. */
LLVMAttributeRef sd3i_site_attribute(LLVMValueRef call, unsigned place, const char *name);
LLVMAttributeRef sd3i_callee_attribute(LLVMValueRef call, unsigned place, const char *name);
bool sd3i_call_has(LLVMValueRef call, unsigned place, const char *name);

#define WHOLE_FUNCTION ((unsigned)LLVMAttributeFunctionIndex)

/* The bytes that a load or store touches, and those between elements of an array. Either may be
   UNKNOWN_SIZE. */
uint64_t sd3i_stored_size(LLVMTargetDataRef layout, LLVMTypeRef type);
uint64_t sd3i_element_size(LLVMTargetDataRef layout, LLVMTypeRef type);

/* False unless `value` is an integer constant of at most 64 bits. */
bool sd3i_constant(LLVMValueRef value, int64_t *number);

/* Whether the type-based alias tag of an access says that it is to the field at `offset`. */
bool sd3i_is_tagged_as_field(LLVMValueRef access, int64_t offset);

#endif
