/*
 * store.h - what a source has learned so far, and the memory that lasts as long as it does.
 *
 * Running out of memory sets `failed`. Callers then carry on as if nothing was known.
 */
#ifndef SD3_BINARY_SOURCE_STORE_H
#define SD3_BINARY_SOURCE_STORE_H

#include "base/ledger.h"
#include "tracers/binary/source.h"
#include "tracers/binary/spans.h"

#include <elfutils/libdw.h>

/* Lists of these are sorted, and have no overlaps that matter. */
struct owned_span {
    uint64_t address;
    uint64_t size;
    void *owner;
};

typedef ARRAY_OF(struct owned_span) span_list;

struct file_name {
    const char *name;
    struct source_file *file;
};

struct source {
    struct image *image;
    bool failed;
    Dwarf *dwarf; /* NULL without debug data. */
    Elf *debug_file;
    Dwarf_CFI *unwinding;
    bool has_listed_units;
    span_list units;
    void *files; /* Trees of <search.h>. */
    void *texts;
    struct ledger file_names;
    ARRAY_OF(struct source_file *) new_files; /* For source_take_new_file. */
    void *cxx_library;
    ARRAY_OF(struct study *) studies; /* By the routine's number. */
    ARRAY_OF(void *) owned;
};

static inline bool note_success(struct source *source, bool succeeded)
{
    source->failed |= !succeeded;
    return succeeded;
}

/* Zeroed room, or NULL. */
void *source_allocate(struct source *source, size_t count, size_t size);

/* Takes over a block from malloc. If that fails, the block is freed and the result is false. */
bool source_adopt(struct source *source, void *block);

/* Hands over an array that will grow no more. */
#define ADOPT_ARRAY(source, array)                        \
    do {                                                  \
        if (!source_adopt(source, (void *)(array).items)) \
            (array).count = 0;                            \
    } while (0)

/* Equal texts are one pointer. NULL if memory ran out. */
__attribute__((format(printf, 2, 3))) const char *source_print(struct source *source,
                                                               const char *format, ...);

static inline const struct owned_span *span_at(const span_list *spans, uint64_t address)
{
    return item_around(ITEMS_OF(*spans), address);
}

#endif
