/*
 * cells.h - the past of every byte, in a tree of aligned blocks.
 *
 * A cell stands for a whole block until a range cuts through it. So a range costs time for the
 * cells that it meets, and not for its length.
 */
#ifndef SD3_REGIONS_CELLS_H
#define SD3_REGIONS_CELLS_H

#include "engine/common/stride.h"
#include "regions/readers.h"

enum {
    CELL_PAGE_BITS = 12,
    CELL_LINE_BITS = 6,
    RECENT_PAGES = 4096,
    FETCHED_LINES = 512,
    FETCHED_EVENTS = 64
};

/* All zero has no past. */
struct cell {
    uint64_t stamp; /* With the node, the last write. That holds a reference. */
    uint32_t node;
    uint16_t is_split;
    uint16_t part_bits; /* Each part has 2^part_bits bytes. */
    union {
        struct readers readers;
        struct cell *parts;
    };
};

/* All zero has no past. */
struct cells {
    struct cell root;
    size_t pages_after_pruning;
    size_t new_pages; /* Split since then. */
    struct recent_page {
        uint64_t number;
        struct cell *lines; /* NULL in an empty slot. */
    } recent[RECENT_PAGES];
    uint32_t fetched[FETCHED_LINES]; /* The low bits of some lines' numbers. */
};

/* Gets a cell that is not split, and its first address. */
typedef bool cell_visitor(void *context, struct cell *cell, uint64_t address);

/* Visits cells that stand for exactly a range, in order. A visit for a write or a free must leave
   all with the same past. False if memory ran out, or a visit was false. */
bool sd3i_cells_visit(struct cells *cells, struct lineage *lineage, struct range range,
                      sd3_event_kind kind, cell_visitor *visit, void *context);

/* Leaves a cell that is not split with no past and no memory. */
void sd3i_cell_erase(struct cell *cell, struct lineage *lineage);

/* Asks the cache for the cells of some events, at most FETCHED_EVENTS,
   so that the misses overlap. */
void sd3i_cells_fetch(struct cells *cells, const sd3_event *events, size_t count);

void sd3i_cells_destroy(struct cells *cells, struct lineage *lineage);

static inline struct recent_page *recent_page(struct cells *cells, uint64_t address)
{
    uint64_t number = address >> CELL_PAGE_BITS;
    return &cells->recent[(number ^ number / RECENT_PAGES) % RECENT_PAGES];
}

/* The cell of an address's line, if that is at hand. */
static inline struct cell *line_at_hand(struct cells *cells, uint64_t address)
{
    const struct recent_page *page = recent_page(cells, address);
    return page->lines && page->number == address >> CELL_PAGE_BITS
               ? &page->lines[address % (1 << CELL_PAGE_BITS) >> CELL_LINE_BITS]
               : NULL;
}

/* The one cell for exactly these bytes, if there is one and it is at hand. */
static inline struct cell *cell_at_hand(struct cells *cells, uint64_t address, uint64_t size)
{
    struct cell *cell = line_at_hand(cells, address);
    if (!cell)
        return NULL;
    uint64_t bytes = 1 << CELL_LINE_BITS;
    while (cell->is_split) {
        unsigned bits = cell->part_bits;
        cell = &cell->parts[(address & (bytes - 1)) >> bits];
        bytes = UINT64_C(1) << bits;
    }
    return size == bytes && !(address & (bytes - 1)) ? cell : NULL;
}

#endif
