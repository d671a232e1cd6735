/*
 * pointers.h - where each pointer in a function points.
 *
 * Addresses pass through getelementptr, casts, phis, selects and *pointer variables*: locals that
 * are only loaded and stored as pointers, as most are at -O0. Any other pointer is its own base,
 * and so is one where two bases meet.
 */
#ifndef SD3_STATIC_POINTERS_H
#define SD3_STATIC_POINTERS_H

#include "static/read/body.h"
#include "static/read/index.h"
#include "static/read/offsets.h"

struct pointers {
    const struct body *body;
    LLVMTargetDataRef layout;
    bool hides_casts;      /* See sd3i_address_step. */
    struct index numbers;  /* Of the instructions. */
    struct pointer *facts; /* By instruction. */
};

/* False if memory ran out. They must be freed even then. */
bool sd3i_pointers_find(struct pointers *pointers, const struct body *body);
void sd3i_pointers_free(struct pointers *pointers);

/* The base is null for a pointer that is never given a value. */
struct address sd3i_pointer_address(const struct pointers *pointers, LLVMValueRef pointer);

/* Whether an instruction that uses a pointer into `base` only hands it on as such a pointer. */
bool sd3i_pointer_is_followed(const struct pointers *pointers, uint32_t user, LLVMValueRef base);

#endif
