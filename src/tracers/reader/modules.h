/* modules.h - the descriptions seen so far, so that a program that runs again costs no memory. */
#ifndef SD3_READER_MODULES_H
#define SD3_READER_MODULES_H

#include "tracers/reader/catalog.h"

/* All zero is an empty set. */
struct modules {
    void *tree;
};

/* Adds the description to the catalog unless it is there, and gives its first segment's number. */
enum read_status modules_add(struct modules *modules, struct catalog *catalog,
                             const uint64_t *description, size_t words, struct sink sink,
                             uint32_t *first_segment);

void modules_free(struct modules *modules);

#endif
