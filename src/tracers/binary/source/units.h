/* units.h - compilation units, their files and their static variables. Each is read on demand. */
#ifndef SD3_BINARY_SOURCE_UNITS_H
#define SD3_BINARY_SOURCE_UNITS_H

#include "tracers/binary/source/entries.h"
#include "tracers/binary/source/store.h"

struct source_file {
    const char *path;
    const char *shown; /* As the compiler was given it, if that leads to it from here. */
    bool is_system;
    bool is_fortran;
    bool was_read;
    const struct text *text;
    const char *folder; /* Of the compilation, if that is known. */
};

/* Without a file it is unknown. Column 0 is somewhere on the line. */
struct position {
    struct source_file *file;
    uint32_t line;
    uint32_t column;
};

struct unit {
    Dwarf_Die entry;
    Dwarf_Die with_lines; /* Its skeleton, if it is split. */
    bool is_fortran;
    bool is_indexed;
    bool has_listed_siblings;
    span_list procedures;
    span_list statics;           /* Each is owned by its Dwarf_Die. */
    ARRAY_OF(Dwarf_Die) externs; /* Variables that it only declares. */
};

/* The unit whose code is there, or NULL. */
struct unit *unit_at(struct source *source, uint64_t address);

struct position line_at(struct source *source, struct unit *unit, uint64_t address);

/* The file that an attribute such as DW_AT_call_file names, or NULL. */
struct source_file *file_of(struct source *source, struct unit *unit, Dwarf_Die entry,
                            unsigned attribute);

struct static_variable {
    const char *name; /* NULL if none is known. */
    uint64_t address;
    uint64_t size;
    Dwarf_Die entry; /* None if only a symbol tells of it. */
};

/* The variable that holds an address, as a unit knows it. The unit may be NULL. */
struct static_variable static_at(struct source *source, struct unit *unit, uint64_t address);

/* Adds an entry's addresses. */
void add_spans(struct source *source, span_list *spans, Dwarf_Die *entry, void *owner);

#endif
