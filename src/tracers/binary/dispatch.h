/* dispatch.h - reads the code before an indirect jump, to learn which table it goes through. */
#ifndef SD3_BINARY_DISPATCH_H
#define SD3_BINARY_DISPATCH_H

#include "tracers/binary/survey.h"

struct jump_table {
    uint64_t address;
    uint64_t base;  /* What is added to an entry. */
    uint64_t count; /* As the compare that guards it has it, or 0. */
    unsigned width; /* Of an entry: 4 or 8 bytes. */
};

/* Searches share this, which starts as zero but for the survey. */
struct slicer {
    struct survey *survey;
    index_list queue;
    uint32_t searches;
    uint64_t work;
};

bool find_table(struct slicer *slicer, uint32_t jump, struct jump_table *table);

/* Whether the code before a jump takes down a frame, as it does before a tail call. */
bool follows_epilogue(const struct survey *survey, uint32_t jump);

#endif
