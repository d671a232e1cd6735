/*
 * pack.h - lines that are not in use, in a fraction of their memory.
 *
 * Once a loop is over, neighbouring bytes mostly have equal pasts, and otherwise similar ones. A
 * packed line has each different past once, as differences between marks. It must be unpacked
 * before an op can use it.
 *
 * Functions that return false have run out of memory, and leave the line safe to destroy.
 */
#ifndef SD3_ENGINE_PACK_H
#define SD3_ENGINE_PACK_H

#include "engine/points/table.h"

/* All zero is a new one. */
struct packer {
    ARRAY_OF(uint8_t) bytes; /* Of the line being packed. */
    ARRAY_OF(uint64_t) marks;
    uint64_t packed_bytes; /* Of all packed lines. */
    uint64_t former_bytes; /* What they took before. */
    uint64_t effort;       /* Spent on unpacking, ever, in about the time that a mark takes. */
};

static inline bool line_is_packed(const struct line *line)
{
    return !line->starts && line->cells;
}

void sd3i_packer_destroy(struct packer *packer);

/* The line has cells. */
bool sd3i_line_pack(struct packer *packer, struct slab *slab, struct line *line);

bool sd3i_line_unpack(struct packer *packer, struct slab *slab, struct line *line);

/* Lists a packed line's marks in `packer->marks`, where pasts that are equal count once. */
bool sd3i_list_packed(struct packer *packer, const struct line *line);

/* Leaves a packed line with no past. */
void sd3i_discard_packed(struct packer *packer, struct slab *slab, struct line *line);

/* Passes a packed line's marks through sd3i_timeline_renumbered. */
bool sd3i_renumber_packed(struct packer *packer, struct slab *slab, struct line *line,
                          const struct timeline *timeline);

#endif
