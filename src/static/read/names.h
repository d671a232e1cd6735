/* names.h - what a function's values are called, in the source and in the IR. */
#ifndef SD3_STATIC_NAMES_H
#define SD3_STATIC_NAMES_H

#include "base/array.h"
#include "static/read/index.h"

#include <llvm-c/Core.h>

/* Strings are LLVM's, which ends each with a NUL and keeps it as long as the context. */
struct names {
    LLVMValueRef function;
    struct index slots;     /* The numbers of unnamed values, as in "%3". */
    struct index variables; /* Into `texts`. */
    ARRAY_OF(const char *) texts;
};

/* False if memory ran out. They must be freed even then. */
bool sd3i_names_find(struct names *names, LLVMValueRef function);
void sd3i_names_free(struct names *names);

/* The variable that an instruction accesses, declares or computes, or "". */
const char *sd3i_variable_of(const struct names *names, LLVMValueRef instruction);

/* From debug data, or else the symbol. */
const char *sd3i_source_name(LLVMValueRef function);

const char *sd3i_opcode_name(LLVMValueRef instruction);

#endif
