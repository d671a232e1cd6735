/* designators.h - expressions such as `p->items[].key`, built by following types. */
#ifndef SD3_BINARY_SOURCE_DESIGNATORS_H
#define SD3_BINARY_SOURCE_DESIGNATORS_H

#include "tracers/binary/source/entries.h"
#include "tracers/binary/source/store.h"

/* An address in the object `text`, or in the one that `text` points to. */
struct designator {
    const char *text; /* NULL if it is unknown. */
    Dwarf_Die type;   /* Of the object, if known. */
    int64_t offset;   /* A variable subscript counts as zero. */
    bool is_pointee;
    bool is_subscripted;
    bool is_part; /* Of a library's class or of Fortran's descriptor, which have no more names. */
};

/* The element or member that holds so many bytes there. A plain array goes by its name. */
struct designator narrowed(struct source *source, struct designator place, uint64_t size);

/* Where the value of an object leads, if it may be a pointer. */
struct designator pointee_of(struct source *source, struct designator pointer);

#endif
