#include "regions/cells.h"

#include "resources/account.h"

enum {
    ADDRESS_BITS = 64,
    FAN_BITS = 4, /* Small, so that scattered addresses cost little. */
    WORD_BITS = 3,
    FEW_PAGES = 512
};

struct walk {
    struct cells *cells;
    struct lineage *lineage;
    struct range range;
    sd3_event_kind kind;
    cell_visitor *visit;
    void *context;
};

void sd3i_cell_erase(struct cell *cell, struct lineage *lineage)
{
    if (cell->node)
        release_node(lineage, cell->node);
    clear_readers(&cell->readers, lineage);
    sd3i_free(cell->readers.items);
    *cell = (struct cell){0};
}

/* Recursion is as deep as the tree: 17 at most. */
// NOLINTNEXTLINE(misc-no-recursion)
static void erase(struct cells *cells, struct lineage *lineage, struct cell *cell, uint64_t first,
                  unsigned bits)
{
    if (!cell->is_split) {
        sd3i_cell_erase(cell, lineage);
        return;
    }
    for (uint64_t i = 0; i >> (bits - cell->part_bits) == 0; i++)
        erase(cells, lineage, &cell->parts[i], first + (i << cell->part_bits), cell->part_bits);
    if (recent_page(cells, first)->lines == cell->parts)
        recent_page(cells, first)->lines = NULL;
    sd3i_free(cell->parts);
    *cell = (struct cell){0};
}

void sd3i_cells_destroy(struct cells *cells, struct lineage *lineage)
{
    erase(cells, lineage, &cells->root, 0, ADDRESS_BITS);
}

/* Small frees leave their pages split, and the program may never come back to them. This joins
   those that have no past. Returns whether the cell has any. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool prune(struct cells *cells, struct lineage *lineage, struct cell *cell, uint64_t first,
                  unsigned bits)
{
    if (!cell->is_split)
        return cell->node || cell->readers.count;
    bool has_past = false;
    for (uint64_t i = 0; i >> (bits - cell->part_bits) == 0 && (!has_past || bits > CELL_PAGE_BITS);
         i++)
        has_past |=
            prune(cells, lineage, &cell->parts[i], first + (i << cell->part_bits), cell->part_bits);
    if (!has_past && bits >= CELL_PAGE_BITS)
        erase(cells, lineage, cell, first, bits);
    cells->pages_after_pruning += has_past && bits == CELL_PAGE_BITS;
    return has_past;
}

/* A line is cut as its first access suggests, but one narrow field does not cut it into bytes. */
static unsigned part_bits_for(unsigned bits, struct range range)
{
    if (bits > CELL_LINE_BITS)
        return bits > CELL_PAGE_BITS ? bits - FAN_BITS : CELL_LINE_BITS;
    unsigned aligned = (unsigned)__builtin_ctzll(range.first | (range.last + 1) | 1 << WORD_BITS);
    return bits == CELL_LINE_BITS && aligned < WORD_BITS ? WORD_BITS - 1 : aligned;
}

static bool split(const struct walk *walk, struct cell *cell, unsigned bits)
{
    unsigned part_bits = part_bits_for(bits, walk->range);
    size_t count = (size_t)1 << (bits - part_bits);
    struct cell whole = *cell, *parts = sd3i_calloc(count, sizeof *parts);
    if (!parts)
        return false;
    *cell = (struct cell){.is_split = true, .part_bits = (uint16_t)part_bits, .parts = parts};
    walk->cells->new_pages += bits == CELL_PAGE_BITS;
    bool copied = true;
    for (size_t i = 0; copied && i < count && (whole.node || whole.readers.count); i++) {
        parts[i] = (struct cell){whole.stamp, whole.node};
        if (whole.node)
            retain_node(walk->lineage, whole.node);
        copied = sd3i_readers_copy(&parts[i].readers, &whole.readers, walk->lineage);
    }
    sd3i_cell_erase(&whole, walk->lineage);
    return copied;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool visit_block(const struct walk *walk, struct cell *cell, uint64_t first, unsigned bits)
{
    uint64_t last = first + (bits ? UINT64_MAX >> (ADDRESS_BITS - bits) : 0);
    bool covered = walk->range.first <= first && last <= walk->range.last;
    bool forgets = walk->kind != SD3_READ && walk->kind != SD3_WRITE;
    if (!cell->is_split) {
        if (covered)
            return walk->visit(walk->context, cell, first);
        if (forgets && !cell->node && !cell->readers.count)
            return true;
        if (!split(walk, cell, bits))
            return false;
    }
    if (bits == CELL_PAGE_BITS)
        *recent_page(walk->cells, first) =
            (struct recent_page){first >> CELL_PAGE_BITS, cell->parts};

    unsigned part_bits = cell->part_bits;
    uint64_t end = (min_u64(walk->range.last, last) - first) >> part_bits;
    for (uint64_t i = (max_u64(walk->range.first, first) - first) >> part_bits; i <= end; i++)
        if (!visit_block(walk, &cell->parts[i], first + (i << part_bits), part_bits))
            return false;
    /* Small blocks stay split, since the next accesses would mostly split them again. */
    if (!covered || walk->kind == SD3_READ || bits < (forgets ? CELL_LINE_BITS : CELL_PAGE_BITS))
        return true;
    erase(walk->cells, walk->lineage, cell, first, bits);
    return walk->visit(walk->context, cell, first);
}

bool sd3i_cells_visit(struct cells *cells, struct lineage *lineage, struct range range,
                      sd3_event_kind kind, cell_visitor *visit, void *context)
{
    if (kind > SD3_WRITE && cells->new_pages >= FEW_PAGES + cells->pages_after_pruning) {
        cells->new_pages = cells->pages_after_pruning = 0;
        prune(cells, lineage, &cells->root, 0, ADDRESS_BITS);
    }
    struct walk walk = {cells, lineage, range, kind, visit, context};
    struct cell *line =
        (range.first ^ range.last) >> CELL_LINE_BITS ? NULL : line_at_hand(cells, range.first);
    return line ? visit_block(&walk, line, range.first >> CELL_LINE_BITS << CELL_LINE_BITS,
                              CELL_LINE_BITS)
                : visit_block(&walk, &cells->root, 0, ADDRESS_BITS);
}

void sd3i_cells_fetch(struct cells *cells, const sd3_event *events, size_t count)
{
    struct {
        const struct cell *cell;
        uint64_t address;
    } cold[FETCHED_EVENTS];
    size_t cold_count = 0;
    for (const sd3_event *event = events; event < events + count; event++) {
        uint64_t line = event->address >> CELL_LINE_BITS;
        uint32_t *fetched = &cells->fetched[(hash_u64(line) >> 32) % FETCHED_LINES];
        if (event->kind > SD3_WRITE || *fetched == (uint32_t)line)
            continue;
        *fetched = (uint32_t)line;
        cold[cold_count].cell = line_at_hand(cells, event->address);
        cold[cold_count].address = event->address;
        __builtin_prefetch(cold[cold_count].cell);
        cold_count += cold[cold_count].cell != NULL;
    }
    for (size_t i = 0; i < cold_count; i++) {
        const struct cell *line = cold[i].cell;
        if (line->is_split)
            cold[i].cell = &line->parts[cold[i].address % (1 << CELL_LINE_BITS) >> line->part_bits];
        __builtin_prefetch(cold[i].cell);
    }
    for (size_t i = 0; i < cold_count; i++)
        __builtin_prefetch(cold[i].cell->is_split ? (void *)cold[i].cell->parts
                                                  : cold[i].cell->readers.items);
}
