/*
 * work.c - a shard's loop over its ops.
 *
 * Finding a cell counts bits, which baseline x86-64 cannot do quickly. So this file is compiled a
 * second time for processors that can, with WORK as the name of its function.
 */
#include "engine/points/cell.h"
#include "engine/points/upkeep.h"

#ifndef WORK
#define WORK sd3i_work_portably
#endif

static void redate(struct marks marks, uint64_t from, uint64_t to)
{
    for (size_t i = marks.count; i-- > 0 && marks.items[i] >= from;)
        marks.items[i] = to | (marks.items[i] & SITE_MASK);
}

static NOINLINE void catch_up(const struct shard *shard, struct cell *cell, size_t room)
{
    const struct timeline *timeline = &shard->timeline;
    size_t level = timeline_depth(timeline);
    uint64_t current = span_iteration(timeline->top - 1);
    uint64_t from = sd3i_timeline_time_of(timeline, level, current - shard->arguments.value);
    uint64_t to = sd3i_timeline_time_of(timeline, level, current - 1);
    redate(cell_written(cell), from, to);
    redate(cell_newest(cell, room), from, to);
    redate(cell_spilled(cell, room), from, to);
}

/* One bit for each of so many bytes from an offset. */
static ALWAYS_INLINE uint64_t byte_bits(unsigned offset, unsigned size)
{
    return UINT64_MAX >> (LINE_BYTES - size) << offset;
}

/* Steps through the cells of some isolated bytes, even as they move. */
struct cursor {
    const struct line *line;
    uint64_t starts; /* Of the cells to come. */
    struct cell *cell;
    uint64_t width;
};

static ALWAYS_INLINE struct cursor cursor_of(const struct op *op)
{
    return (struct cursor){op->line, op->line->starts & byte_bits(op->offset, op->size)};
}

static ALWAYS_INLINE bool next_cell(struct cursor *cursor)
{
    if (!cursor->starts)
        return false;
    unsigned offset = (unsigned)__builtin_ctzll(cursor->starts);
    cursor->starts &= cursor->starts - 1;
    cursor->cell = line_cell(cursor->line, line_cells_before(cursor->line, offset));
    cursor->width = line_width_at(cursor->line, offset);
    return true;
}

static ALWAYS_INLINE unsigned count_cells(const struct op *op)
{
    return count_bits(cursor_of(op).starts);
}

/* Neighbours often share their writer, and then one dependence. */
static ALWAYS_INLINE void probe_cells(struct shard *shard, const struct op *op, uint64_t times)
{
    uint64_t writer = 0, bytes = 0;
    for (struct cursor at = cursor_of(op); next_cell(&at); bytes += at.width) {
        if (at.cell->writer == writer)
            continue;
        note_dependence(shard, SD3_RAW, writer, sink_of(op->id, bytes * times));
        writer = at.cell->writer;
        bytes = 0;
    }
    note_dependence(shard, SD3_RAW, writer, sink_of(op->id, bytes * times));
}

static ALWAYS_INLINE void add_readers(struct shard *shard, struct line *line, struct cursor at,
                                      uint64_t mark)
{
    while (next_cell(&at))
        cell_add_reader(shard, line, at.cell, mark);
}

/* Whether two cells plainly have the same past. */
static ALWAYS_INLINE bool are_alike(struct cell *a, struct cell *b, size_t room)
{
    if (a->writer != b->writer || a->tail != b->tail)
        return false;
    const uint64_t *first = cell_words(a, room), *second = cell_words(b, room);
    for (size_t i = 0, used = cell_used(a, room); i < used; i++)
        if (first[i] != second[i])
            return false;
    return true;
}

/* Neighbours with one past share their dependences. Returns whether all the cells did. */
static ALWAYS_INLINE bool write_cells(struct shard *shard, const struct op *op, uint64_t times)
{
    size_t room = line_room(op->line);
    struct cursor at = cursor_of(op);
    next_cell(&at);
    for (bool has_more;;) {
        struct cell *first = at.cell;
        uint64_t bytes = at.width;
        while ((has_more = next_cell(&at)) && are_alike(first, at.cell, room)) {
            bytes += at.width;
            *at.cell = (struct cell){room - 1, shard->timeline.now | op->id};
        }
        cell_write(shard, first, room, op->id, bytes * times);
        if (!has_more)
            return bytes == op->size;
    }
}

/* Joining cells that had one past undoes the layout of earlier tenants. But a struct that is copied
   whole will be used by its fields again. */
static ALWAYS_INLINE void join_written(struct shard *shard, const struct op *op)
{
    unsigned most_fields = op->size > sizeof(uint64_t) ? 1 + op->size / sizeof(uint32_t) : 1;
    if (count_cells(op) > most_fields &&
        !sd3i_line_join(&shard->slab, op->line, op->offset, op->size))
        sd3i_records_fail(&shard->records, SD3_E_MEMORY);
}

/* Unpacking is no great loss to an op that visits most cells anyway. */
static bool unpack(struct shard *shard, const struct op *op)
{
    /* One batch could otherwise unpack many megabytes. */
    if (!sd3i_pack_if_bloated(shard, 0))
        return false;
    uint64_t effort = shard->packer.effort;
    bool unpacked = sd3i_line_unpack(&shard->packer, &shard->slab, op->line);
    if (op->size >= LINE_BYTES / 2)
        shard->upkeep.paid += shard->packer.effort - effort;
    return unpacked;
}

/* False if memory ran out. */
static ALWAYS_INLINE bool isolate(struct shard *shard, const struct op *op)
{
    if (line_isolates(op->line, op->offset, op->size) ||
        ((!line_is_packed(op->line) || unpack(shard, op)) &&
         sd3i_line_isolate(&shard->slab, op->line, op->offset, op->size)))
        return true;
    sd3i_records_fail(&shard->records, SD3_E_MEMORY);
    return false;
}

static void end_packed_life(struct shard *shard, struct line *line, bool is_noted)
{
    struct packer *packer = &shard->packer;
    if (is_noted && sd3i_list_packed(packer, line))
        note_freed(shard, (struct marks){packer->marks.items, packer->marks.count});
    else if (is_noted)
        sd3i_records_fail(&shard->records, SD3_E_MEMORY);
    sd3i_discard_packed(packer, &shard->slab, line);
}

static NOINLINE void end_life(struct shard *shard, const struct op *op)
{
    struct line *line = op->line;
    bool is_whole = op->size == LINE_BYTES;
    bool is_noted = op->kind == OP_FREE && shard->timeline.top != shard->timeline.spans.items;
    if (is_whole && line_is_packed(line))
        end_packed_life(shard, line, is_noted);
    if (!line->cells || !isolate(shard, op))
        return;

    size_t room = line_room(line), count = is_whole && !is_noted ? 0 : count_cells(op);
    struct cell *cell = line_cell(line, line_cells_before(line, op->offset));
    for (; count > 0; count--, cell += (room + 1) / 2) {
        if (is_noted)
            cell_note_free(shard, cell, room);
        cell_forget(shard, cell, room);
    }
    if (is_whole)
        sd3i_line_clear(&shard->slab, line);
}

/* The op's bytes have been isolated as a whole. */
static ALWAYS_INLINE void plant(struct shard *shard, const struct op *op)
{
    const struct op *arguments = &shard->arguments;
    uint64_t bytes = byte_bits(op->offset, op->size);
    if (arguments->offset) {
        uint64_t pattern = byte_bits(op->offset, arguments->size);
        for (unsigned period = arguments->offset; period < LINE_BYTES; period *= 2)
            pattern |= pattern << period;
        bytes &= pattern;
        if (!sd3i_line_split(&shard->slab, op->line, bytes ^ bytes << 1)) {
            sd3i_records_fail(&shard->records, SD3_E_MEMORY);
            return;
        }
    }
    uint64_t mark =
        sd3i_timeline_time_of(&shard->timeline, arguments->id, arguments->value) | op->id;
    struct cursor at = {op->line, op->line->starts & bytes};
    if (op->kind == OP_PLANT_READER)
        add_readers(shard, op->line, at, mark);
    else
        while (next_cell(&at))
            at.cell->writer = mark;
}

/* Puts a mark in its place among older and newer ones. Returns the one that no longer fits. */
static uint64_t shift_in(struct marks marks, uint64_t mark)
{
    for (uint64_t *at = marks.items; at < marks.items + marks.count; at++) {
        uint64_t newer = max_u64(*at, mark);
        *at = min_u64(*at, mark);
        mark = newer;
    }
    return mark;
}

static NOINLINE void insert_reader(struct shard *shard, const struct op *op)
{
    const struct op *arguments = &shard->arguments;
    uint64_t time = sd3i_timeline_time_of(&shard->timeline, arguments->id, arguments->value);
    for (struct cursor at = cursor_of(op); next_cell(&at);) {
        uint64_t mark = shift_in(cell_spilled(at.cell, line_room(op->line)), time | op->id);
        mark = shift_in(cell_newest(at.cell, line_room(op->line)), mark);
        cell_add_reader(shard, op->line, at.cell, mark);
    }
}

/* Only a writer in the earlier iterations at the given level has grown more distant. */
static NOINLINE void count_rereads(struct shard *shard, const struct op *op)
{
    const struct timeline *timeline = &shard->timeline;
    uint64_t count = shard->arguments.value >> REREAD_ITERATION_BITS;
    uint64_t iteration = shard->arguments.value - (count << REREAD_ITERATION_BITS);
    for (struct cursor at = cursor_of(op); next_cell(&at);) {
        uint64_t writer = at.cell->writer;
        if (!writer)
            continue;
        const struct span *span = timeline_span_of(timeline, writer);
        struct record found = {span->key | record_key(writer & SITE_MASK, op->id, 0),
                               at.width * count, UINT64_MAX, 0};
        if (span_is_carried(span))
            timeline_note_distance(timeline, span, writer, &found);
        if (span + 1 == timeline->spans.items + 2 * (size_t)shard->arguments.id)
            found.min_distance = found.max_distance -= span_iteration(span) - iteration;
        sd3i_records_add(&shard->records, SD3_RAW, found);
    }
}

/* Any other op on a line, however its bytes fall on the cells. */
static NOINLINE void run_on_line(struct shard *shard, const struct op *op)
{
    if (!isolate(shard, op))
        return;
    uint64_t times = op->kind > OP_WRITE ? shard->arguments.value : 1;
    switch (op->kind) {
    case OP_READ:
    case OP_READ_TIMES:
    case OP_PROBE:
        probe_cells(shard, op, times);
        if (op->kind != OP_PROBE)
            add_readers(shard, op->line, cursor_of(op), shard->timeline.now | op->id);
        break;
    case OP_WRITE:
    case OP_WRITE_TIMES:
        if (write_cells(shard, op, times) && op->kind == OP_WRITE)
            join_written(shard, op);
        break;
    case OP_CATCH_UP:
        for (struct cursor at = cursor_of(op); next_cell(&at);)
            catch_up(shard, at.cell, line_room(op->line));
        break;
    case OP_INSERT_READER:
        insert_reader(shard, op);
        break;
    case OP_COUNT_REREADS:
        count_rereads(shard, op);
        break;
    default:
        plant(shard, op);
    }
}

/*
 * An access misses the cache on its line and then on its cell, so each is fetched in its turn. The
 * table may change meanwhile, which only wastes a fetch. No branch here depends on the ops to come.
 */
static ALWAYS_INLINE void fetch_ahead(const struct shard *shard, const struct op *op)
{
    const struct op *near = op + OPS_READ_AHEAD / 2;
    const struct line *line = near->line, *none = &shard->no_line;
    __builtin_prefetch(op[OPS_READ_AHEAD].line);
    __asm__("" : "+r"(line)); /* Or the compiler would load it in a branch. */
    line = __builtin_expect_with_probability(near->kind < LINE_OPS, 1, 0.5) ? line : none;
    size_t distance = (size_t)line_cells_before(line, near->offset) << line_cell_order(line);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the line may have no cells to point into. */
    __builtin_prefetch((const void *)((uintptr_t)line->cells + distance));
}

/* Any op but an access to one cell, a `begin` or an `end`. False if memory ran out. */
static NOINLINE bool run_rare(struct shard *shard, const struct op *op)
{
    if (op->kind == OP_FREE || op->kind == OP_FORGET)
        end_life(shard, op);
    else if (op->kind < LINE_OPS)
        run_on_line(shard, op);
    else if (op->kind == OP_ARGUMENTS)
        shard->arguments = *op;
    else
        return sd3i_shard_keep_books(shard, op);
    return true;
}

bool WORK(struct shard *shard, const struct op *ops)
{
    for (const struct op *op = ops;; op++) {
        fetch_ahead(shard, op);
        if (op->iterations && !timeline_iterate(&shard->timeline, op->iterations))
            return false;
        struct line *line = op->line;
        if (LIKELY(op->kind <= OP_WRITE) && LIKELY(line_width_at(line, op->offset) == op->size)) {
            struct cell *cell = line_cell(line, line_cells_before(line, op->offset));
            if (op->kind == OP_READ)
                cell_read(shard, line, cell, op->id, op->size);
            else
                cell_write(shard, cell, line_room(line), op->id, op->size);
        } else if (op->kind == OP_BEGIN) {
            timeline_begin(&shard->timeline, op->id);
        } else if (op->kind == OP_END) {
            timeline_end(&shard->timeline);
        } else if (op->kind == OP_STOP || !run_rare(shard, op)) {
            return op->kind == OP_STOP;
        }
    }
}
