/* registers.h - the variables that debug data puts in registers. */
#ifndef SD3_BINARY_SOURCE_REGISTERS_H
#define SD3_BINARY_SOURCE_REGISTERS_H

#include "tracers/binary/source/scopes.h"

struct held_variable {
    const struct local *local; /* NULL if there is none. */
    bool is_indirect;          /* The register has its address. */
};

/* Before the instruction at an address. The number is DWARF's. */
struct held_variable held_in(struct source *source, uint64_t address, unsigned number);

#endif
