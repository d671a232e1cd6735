/* libraries.h - what a call to the C or C++ library means, beyond the accesses that it makes. */
#ifndef SD3_BINARY_LIBRARIES_H
#define SD3_BINARY_LIBRARIES_H

#include "tracers/binary/atlas.h"

enum library_trait {
    DOES_IO = 1 << 0, /* Even when it only reaches a buffer. */
    KEEPS_STATE = 1 << 1,
    READS_ERRNO = 1 << 2,
    /* It only keeps the books of an exception, as each thread does for itself. */
    HANDLES_EXCEPTION = 1 << 3
};

/* Of the function that an instruction calls or jumps to. 0 for any other instruction. */
unsigned traits_of_callee(const struct function *function, uint32_t instruction);

/* Whether one of the library's functions on locks starts there. With one thread they use no atomic
   instruction, and their callers may be in system headers, which have no routines. */
bool starts_locking(const struct module *module, uint64_t address);

/* Notes that the loops at a block of a function were open while the library set errno. */
void note_errno_set(struct atlas *atlas, const struct function *function, uint32_t block);

/*
 * Call it when the run ends. Each thread has its own errno, so setting it orders no iterations.
 * But a program that reads errno might miss a change that another thread made.
 */
void settle_errno(struct atlas *atlas);

#endif
