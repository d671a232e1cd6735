/* labels.h - the words by which a text trace calls its sites, or its loops. */
#ifndef SD3_TRACE_LABELS_H
#define SD3_TRACE_LABELS_H

#include "base/array.h"

#include <stdint.h>

#define NO_LABEL UINT32_MAX

struct label_slot {
    uint32_t hash;
    uint32_t id_plus_one; /* 0 in an empty slot. */
};

/* All zero is empty. */
struct labels {
    ARRAY_OF(char *) by_id; /* NULL where an id is free. */
    struct label_slot *slots;
    size_t slot_count; /* 0 or a power of two, over twice `count`. */
    size_t count;
    uint32_t lowest_free;
};

/* The id that has this label, or NO_LABEL. */
uint32_t sd3i_labels_find(const struct labels *labels, const char *text, size_t length);

/* The label and the id must both be free. False if memory ran out. */
bool sd3i_labels_add(struct labels *labels, const char *text, size_t length, uint32_t id);

void sd3i_labels_destroy(struct labels *labels);

static inline const char *label_of(const struct labels *labels, uint32_t id)
{
    return id < labels->by_id.capacity ? labels->by_id.items[id] : NULL;
}

#endif
