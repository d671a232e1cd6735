/*
 * parts.h - an image's code, cut into parts as its unwind tables and symbols have it.
 *
 * A part is a function, or a cold piece that the compiler moved out of one.
 */
#ifndef SD3_BINARY_PARTS_H
#define SD3_BINARY_PARTS_H

#include "tracers/binary/spans.h"
#include "tracers/binary/step.h"
#include "tracers/binary/unwind.h"

struct part {
    struct unwound_code code;
    const struct routine *owner;
    bool was_tried; /* As the start of a routine. */
    enum {
        RETURNS_UNASKED,
        RETURNS_MAYBE,
        RETURNS_NEVER
    } returns;
};

struct parts {
    const struct image *image;
    struct Dwarf_CFI_s *frames;
    ARRAY_OF(struct part) list; /* By address, with no overlaps. */
};

static inline struct span span_of(const struct part *part)
{
    return (struct span){part->code.address, part->code.size};
}

/* False if memory ran out. They must be freed even so. */
bool parts_read(struct parts *parts, const struct image *image);
void parts_free(struct parts *parts);

struct part *part_at(const struct parts *parts, uint64_t address);

/* Whether it cannot be the start of a function. */
bool is_cold(const struct parts *parts, const struct part *part);

enum jump_kind {
    JUMP_DIRECT,
    JUMP_TO_CASE, /* By an entry that is known to be in a table. */
    JUMP_GUESSED  /* By one that may lie past its table's end. */
};

/* Whether a jump from `function` to `target`, which is in `part`, stays in that function. */
bool continues(const struct parts *parts, struct span function, const struct part *part,
               uint64_t target, enum jump_kind kind);

/* The name that the loader looks up for a call or jump, or NULL. */
const char *import_of(const struct image *image, const struct step *step);

/* True only if control does not come back from that call or tail call. */
bool never_returns(struct parts *parts, const struct step *step);

#endif
