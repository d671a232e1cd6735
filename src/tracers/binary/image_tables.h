/* image_tables.h - what the files that implement image.h share. */
#ifndef SD3_BINARY_IMAGE_TABLES_H
#define SD3_BINARY_IMAGE_TABLES_H

#include "base/array.h"
#include "tracers/binary/image.h"
#include "tracers/binary/spans.h"

#include <gelf.h>

typedef ARRAY_OF(struct symbol) symbol_list;

struct relocation {
    uint64_t address;
    uint64_t value; /* Or 0 if another module gives it. */
    const char *name;
};

struct image {
    char *path;
    int descriptor;
    Elf *elf;
    GElf_Ehdr header;
    const uint8_t *file;
    size_t file_size;
    ARRAY_OF(GElf_Phdr) segments; /* The bytes of each lie in the file. */

    symbol_list functions, objects; /* These and the next are by address. */
    ARRAY_OF(struct relocation) relocations;
    const char *soname;

    enum code_kind kind;
    struct span libc; /* Empty unless it is linked statically. */
    struct span start;
    ARRAY_OF(struct span) stubs;
};

/* Each returns false if memory ran out. */
bool read_symbols(struct image *image);
bool find_origins(struct image *image);

#endif
