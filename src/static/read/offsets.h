/* offsets.h - addresses as a base and an offset, and the arithmetic of getelementptr on them. */
#ifndef SD3_STATIC_OFFSETS_H
#define SD3_STATIC_OFFSETS_H

#include "static/read/values.h"
#include "static/solve/problem.h"

/*
 * An array that is a field of a struct, but not the last, which C lets grow. An index into it is
 * trusted to stay in [start, start + size) + k * period. A size of 0 stands for none.
 */
struct field {
    int64_t start;
    uint32_t size;
    uint32_t period;
    uint64_t room; /* The size of the part of it that is pointed to. */
};

/* base + offset + k * stride, for some integer k. A stride of 1 says nothing. */
struct address {
    LLVMValueRef base; /* Null until something is known. */
    int64_t offset;
    uint32_t stride;
    uint32_t grain; /* Arithmetic on the base shows that it may itself move by multiples of this. */
    struct field field;
};

/*
 * Applies the indices of a getelementptr, constant or not, to the address of its operand.
 * With `hides_casts`, a step to a first field may be a cast of the whole struct, and bounds
 * nothing.
 */
void sd3i_address_step(struct address *address, LLVMValueRef step, LLVMTargetDataRef layout,
                       bool hides_casts);

/* Widens `address` for a base that differs from call to call: one's p[1] may be the next's p[0]. */
void sd3i_address_let_base_move(struct address *address);

/* Widens `address` to cover `other`, which has the same base. */
void sd3i_address_join(struct address *address, const struct address *other);

bool sd3i_address_equal(const struct address *a, const struct address *b);

/* The bytes of an access of `size` bytes, or of UNKNOWN_SIZE. The base is left 0. */
struct location sd3i_address_extent(const struct address *address, uint64_t size);

#define EVERY_BYTE ((struct location){.low = INT64_MIN, .high = INT64_MAX})

#endif
