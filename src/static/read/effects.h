/* effects.h - what one instruction does to memory, in terms of its operands. */
#ifndef SD3_STATIC_EFFECTS_H
#define SD3_STATIC_EFFECTS_H

#include "static/read/values.h"

/* The bits of LLVM's ModRefInfo. */
enum {
    READS = 1,
    WRITES = 2
};

/* What is done through an operand that is a pointer. */
struct pointer_effect {
    unsigned modes;
    unsigned optional; /* Those of `modes` that may leave bytes alone. */
    uint64_t size;     /* From the pointer on; may be UNKNOWN_SIZE. */
    bool is_anywhere;  /* In the whole object, whatever `size` says. */
    bool is_kept;      /* The pointer may be stored, returned or turned into a number. */
    bool is_lent;      /* To a function that is no intrinsic. */
};

/* What is done by other ways. */
struct wider_effect {
    unsigned escaped;   /* To all that any pointer can reach. */
    unsigned hidden;    /* To files, and the state of libraries. */
    unsigned arguments; /* The most that a call does through its arguments. */
};

struct wider_effect sd3i_wider_effect(LLVMValueRef instruction);

struct pointer_effect sd3i_pointer_effect(LLVMValueRef instruction, unsigned operand,
                                          const struct wider_effect *wider,
                                          LLVMTargetDataRef layout);

/* Whether `value` is a call that returns a new object. */
bool sd3i_is_allocation(LLVMValueRef value);

/* Whether `value` is the address of errno, which LLVM counts as the hidden state of malloc. */
bool sd3i_is_errno(LLVMValueRef value);

#endif
