/* pieces.h - items from several profiles, sorted so that those which become one lie together. */
#ifndef SD3_MERGE_PIECES_H
#define SD3_MERGE_PIECES_H

#include "base/array.h"

#include <stdint.h>

/* The key is `major`, `name` and `minor`, in that order. Equal keys go by part, then by tag. */
struct piece {
    uint64_t major;
    uint64_t minor;
    const struct part *part;
    const void *item;
    const char *name; /* NULL in all the pieces of a list, or in none. */
    uint32_t tag;
};

typedef ARRAY_OF(struct piece) pieces;

/* The pieces that have one key. */
struct group {
    const struct piece *first;
    const struct piece *end;
};

/* Sorts the list, and returns how many groups it has. */
size_t sd3i_sort_pieces(pieces *list);

/* Moves on from a group, or from one that is all zero to the first. False after the last. */
bool sd3i_next_group(const pieces *list, struct group *group);

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared. */
#define FOR_EACH_GROUP(each, list) for (struct group each = {0}; sd3i_next_group(list, &(each));)
#define FOR_EACH_PIECE(each, group) \
    for (const struct piece *each = (group).first; (each) < (group).end; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint64_t pair_of(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint32_t high_of(uint64_t pair)
{
    return (uint32_t)(pair >> 32);
}

#endif
