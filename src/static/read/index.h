/* index.h - numbers for LLVM's objects, or for any other keys but 0. */
#ifndef SD3_STATIC_INDEX_H
#define SD3_STATIC_INDEX_H

#include "base/graph.h"

/* All zero is an empty index; free(index.slots) releases it. */
struct index {
    struct index_slot *slots;
    size_t count;
    unsigned bits;
};

/* False if memory ran out. */
bool sd3i_index_put(struct index *index, uintptr_t key, uint32_t number);

/* NO_NODE if the key is absent. */
uint32_t sd3i_index_get(const struct index *index, uintptr_t key);

#endif
