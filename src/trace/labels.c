#include "trace/labels.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

uint32_t sd3i_labels_find(const struct labels *labels, const char *text, size_t length)
{
    if (labels->count == 0)
        return NO_LABEL;
    uint32_t hash = (uint32_t)hash_text(text, length);
    size_t mask = labels->slot_count - 1;
    for (size_t i = hash & mask; labels->slots[i].id_plus_one; i = (i + 1) & mask) {
        uint32_t id = labels->slots[i].id_plus_one - 1;
        const char *label = labels->by_id.items[id];
        if (labels->slots[i].hash == hash && strncmp(label, text, length) == 0 && !label[length])
            return id;
    }
    return NO_LABEL;
}

static void place(struct label_slot *slots, size_t slot_count, struct label_slot entry)
{
    size_t i = entry.hash & (slot_count - 1);
    while (slots[i].id_plus_one)
        i = (i + 1) & (slot_count - 1);
    slots[i] = entry;
}

static bool grow(struct labels *labels)
{
    size_t slot_count = labels->slot_count ? 2 * labels->slot_count : 1024;
    struct label_slot *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < labels->slot_count; i++)
        if (labels->slots[i].id_plus_one)
            place(slots, slot_count, labels->slots[i]);
    free(labels->slots);
    labels->slots = slots;
    labels->slot_count = slot_count;
    return true;
}

bool sd3i_labels_add(struct labels *labels, const char *text, size_t length, uint32_t id)
{
    if ((2 * labels->count >= labels->slot_count && !grow(labels)) ||
        !ARRAY_RESERVE(labels->by_id, (size_t)id + 1))
        return false;
    labels->by_id.items[id] = strndup(text, length);
    if (!labels->by_id.items[id])
        return false;
    place(labels->slots, labels->slot_count,
          (struct label_slot){(uint32_t)hash_text(text, length), id + 1});
    labels->count++;
    while (label_of(labels, labels->lowest_free))
        labels->lowest_free++;
    return true;
}

void sd3i_labels_destroy(struct labels *labels)
{
    for (size_t id = 0; id < labels->by_id.capacity; id++)
        free(labels->by_id.items[id]);
    free((void *)labels->by_id.items);
    free(labels->slots);
}
