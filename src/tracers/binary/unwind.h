/* unwind.h - what an image's tables for exceptions say of its code. */
#ifndef SD3_BINARY_UNWIND_H
#define SD3_BINARY_UNWIND_H

#include "base/array.h"
#include "tracers/binary/image.h"

/* The code that one entry of .eh_frame describes. */
struct unwound_code {
    uint64_t address;
    uint64_t size;
    uint64_t handlers; /* The address of its language-specific data, or 0. */
    uint64_t follows;  /* The address of the entry before it in the table, or 0. */
};

/* Where an exception from some calls lands. */
struct landing {
    uint64_t address;
    uint64_t size;
    uint64_t pad;
};

typedef ARRAY_OF(struct unwound_code) unwound_list;
typedef ARRAY_OF(struct landing) landing_list;

/* These append in no order, and skip what they cannot read. False if memory ran out. */
bool read_unwound_code(const struct image *image, unwound_list *list);
bool read_landings(const struct image *image, const struct unwound_code *code, landing_list *list);

/* Whether the stack is known to hold more of a function than its return address. */
struct Dwarf_CFI_s;
bool has_frame_at(struct Dwarf_CFI_s *frames, uint64_t address);

#endif
