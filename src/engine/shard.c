#include "engine/shard.h"

#include "engine/cell.h"

#include <stdlib.h>

enum {
    /* Ops are fetched for in groups, each step of the way a group earlier than the next. */
    GROUP = 16,
    /* A smaller table stays in the cache by itself. */
    BYTES_TO_FETCH_AHEAD = 1 << 20,
    /* Renumbering visits every mark, so it waits until the list of starts is a fair share of the
       shard's memory. */
    FEW_STARTS = 1 << 16,
    TABLE_BYTES_PER_START = 16
};

bool sd3i_shard_init(struct shard *shard)
{
    *shard = (struct shard){0};
#ifdef __x86_64__
    shard->has_bit_instructions =
        __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi2");
#endif
    return sd3i_records_init(&shard->records) && sd3i_timeline_init(&shard->timeline);
}

void sd3i_shard_destroy(struct shard *shard)
{
    sd3i_timeline_destroy(&shard->timeline);
    sd3i_records_destroy(&shard->records);
    sd3i_slab_destroy(&shard->slab);
    free((void *)shard->pages.items);
    free(shard->kept_since.items);
}

static void renumber_line(const struct timeline *timeline, struct line *line)
{
    for (unsigned i = 0; i < line_cell_count(line); i++) {
        struct cell *cell = &line->cells[i];
        if (cell->writer)
            cell->writer = sd3i_timeline_renumbered(timeline, cell->writer);
        size_t count;
        uint64_t *readers = cell_readers(cell, &count);
        for (size_t k = 0; k < count; k++)
            readers[k] = sd3i_timeline_renumbered(timeline, readers[k]);
    }
}

/* Keeps the clock in range, and its memory in proportion, for `ticks` more. */
static void renumber_if_crowded(struct shard *shard, uint64_t ticks)
{
    size_t table_bytes =
        shard->slab.total_bytes + shard->pages.count * PAGE_LINES * sizeof(struct line);
    size_t depth = (size_t)(shard->timeline.top - shard->timeline.spans.items);
    if (!sd3i_timeline_is_crowded(&shard->timeline, ticks,
                                  FEW_STARTS + depth + table_bytes / TABLE_BYTES_PER_START))
        return;
    sd3i_timeline_prepare_renumbering(&shard->timeline);
    for (size_t page = 0; page < shard->pages.count; page++)
        for (size_t line = 0; line < PAGE_LINES; line++)
            renumber_line(&shard->timeline, &shard->pages.items[page][line]);
    sd3i_timeline_finish_renumbering(&shard->timeline);
}

static void catch_up(const struct shard *shard, struct cell *cell)
{
    const struct timeline *timeline = &shard->timeline;
    const struct span *earlier = timeline->top - 1;
    uint64_t from =
        timeline_start_of(timeline, earlier, earlier->iteration - shard->arguments.value);
    uint64_t to = timeline_start_of(timeline, earlier, earlier->iteration - 1);

    if (cell->writer >= from)
        cell->writer = to | (cell->writer & SITE_MASK);
    size_t count;
    uint64_t *readers = cell_readers(cell, &count);
    for (; count > 0 && readers[count - 1] >= from; count--)
        readers[count - 1] = to | (readers[count - 1] & SITE_MASK);
}

static uint64_t planted_mark(const struct shard *shard, uint32_t site)
{
    return sd3i_timeline_time_of(&shard->timeline, shard->arguments.id, shard->arguments.value) |
           site;
}

static ALWAYS_INLINE void run_on_cell(struct shard *shard, const struct op *op, struct cell *cell,
                                      uint64_t width)
{
    bool repeats = op->kind == OP_READ_TIMES || op->kind == OP_WRITE_TIMES;
    uint64_t bytes = repeats ? width * shard->arguments.value : width;
    switch (op->kind) {
    case OP_READ:
    case OP_READ_TIMES:
        cell_read(shard, cell, op->id, bytes);
        break;
    case OP_WRITE:
    case OP_WRITE_TIMES:
        cell_write(shard, cell, op->id, bytes);
        break;
    case OP_FREE:
    case OP_FORGET:
        if (op->kind == OP_FREE)
            sd3i_cell_note_free(shard, cell);
        cell->writer = 0;
        cell_forget_readers(cell);
        break;
    case OP_CATCH_UP:
        catch_up(shard, cell);
        break;
    case OP_PLANT_WRITER:
        cell->writer = planted_mark(shard, op->id);
        break;
    default:
        sd3i_cell_add_reader(shard, cell, planted_mark(shard, op->id));
    }
}

/* Any op on a line, however its bytes fall on the cells. False if memory ran out. */
static ALWAYS_INLINE bool run_on_line(struct shard *shard, const struct op *op)
{
    struct line *line = op->line;
    unsigned offset = op->offset, end = offset + op->size;
    bool ends_life = op->kind == OP_FREE || op->kind == OP_FORGET;
    if (ends_life && !line->starts)
        return true;
    bool isolated =
        (line->starts >> offset & 1) && (end == LINE_BYTES || (line->starts >> end & 1));
    if (!isolated && !sd3i_line_isolate(&shard->slab, line, offset, op->size))
        return false;

    struct cell *first = &line->cells[line_index_at(line, offset)], *cell = first;
    for (unsigned width; offset < end; offset += width) {
        width = line_width_from(line, offset);
        run_on_cell(shard, op, cell++, width);
    }

    if (ends_life && op->size == LINE_BYTES)
        sd3i_line_clear(&shard->slab, line);
    /* After a write the bytes share one past. Joining them undoes the layout of earlier tenants. */
    return op->kind != OP_WRITE || cell == first + 1 ||
           sd3i_line_join(&shard->slab, line, op->offset, op->size);
}

static NOINLINE bool run_bookkeeping(struct shard *shard, const struct op *op)
{
    switch (op->kind) {
    case OP_ADOPT_PAGE:
        return ARRAY_PUSH(shard->pages, op->line);
    case OP_SKIP:
        renumber_if_crowded(shard, op->value + BATCH_OPS);
        return sd3i_timeline_skip(&shard->timeline, op->value);
    default:
        return ARRAY_RESERVE(shard->kept_since, op->id);
    }
}

/* `a` if the condition holds, else `b`, with no branch to mispredict. */
static ALWAYS_INLINE const void *choose(bool condition, uintptr_t a, const void *b)
{
    return (const void *)((uintptr_t)b ^ ((a ^ (uintptr_t)b) & -(uintptr_t)condition)); /* NOLINT */
}

/*
 * A read misses the cache up to three times in a row: on its line, its cell and its readers. So the
 * ops to come pass through three stages. The table may change meanwhile, but a stale address is
 * still the slab's, and only wastes a fetch.
 */
struct lookahead {
    const struct line *lines[GROUP];
    const struct cell *cells[GROUP];
};

static const struct line no_line = {0};
static const struct cell no_cell = {0};

static ALWAYS_INLINE void fetch_ahead(struct lookahead *ahead, const struct op *group)
{
    for (size_t i = 0; i < GROUP; i++) {
        const struct cell *cell = ahead->cells[i];
        __builtin_prefetch(choose(cell_has_list(cell), (uintptr_t)cell_list(cell), cell), 1);

        const struct line *line = ahead->lines[i];
        unsigned index = line_index_at(line, group[2 * GROUP + i].offset);
        ahead->cells[i] =
            choose(line->starts, (uintptr_t)line->cells + index * sizeof *cell, &no_cell);
        __builtin_prefetch(ahead->cells[i], 1);

        const struct op *far = &group[3 * GROUP + i];
        ahead->lines[i] = choose(far->kind < LINE_OPS, (uintptr_t)far->line, &no_line);
        __builtin_prefetch(ahead->lines[i]);
    }
}

static ALWAYS_INLINE bool run_group(struct shard *shard, const struct op *op, const struct op *end)
{
    for (; op < end; op++) {
        if (op->kind <= OP_WRITE && LIKELY(line_has_cell(op->line, op->offset, op->size))) {
            struct cell *cell = &op->line->cells[line_index_at(op->line, op->offset)];
            if (op->kind == OP_READ)
                cell_read(shard, cell, op->id, op->size);
            else
                cell_write(shard, cell, op->id, op->size);
        } else if (op->kind == OP_ITER) {
            timeline_iter(&shard->timeline);
        } else if (op->kind == OP_BEGIN) {
            timeline_begin(&shard->timeline, op->id);
        } else if (op->kind == OP_END) {
            timeline_end(&shard->timeline);
        } else if (op->kind == OP_ARGUMENTS) {
            shard->arguments = *op;
        } else if (!(op->kind < LINE_OPS ? run_on_line(shard, op) : run_bookkeeping(shard, op))) {
            return false;
        }
    }
    return true;
}

static ALWAYS_INLINE bool run_ops(struct shard *shard, const struct op *op, const struct op *end)
{
    struct lookahead ahead;
    for (size_t i = 0; i < GROUP; i++) {
        ahead.lines[i] = &no_line;
        ahead.cells[i] = &no_cell;
    }
    for (const struct op *stop; op < end; op = stop) {
        stop = end;
        if (end - op >= 4 * GROUP && shard->slab.total_bytes > BYTES_TO_FETCH_AHEAD) {
            fetch_ahead(&ahead, op);
            stop = op + GROUP;
        }
        if (!run_group(shard, op, stop))
            return false;
    }
    return true;
}

/* The same source twice: finding a cell counts bits, which baseline x86-64 cannot do quickly. */
static NOINLINE bool run_portably(struct shard *shard, const struct op *ops, size_t count)
{
    return run_ops(shard, ops, ops + count);
}

#ifdef __x86_64__
__attribute__((target("popcnt,bmi,bmi2")))
#endif
static NOINLINE bool
run_with_bit_instructions(struct shard *shard, const struct op *ops, size_t count)
{
    return run_ops(shard, ops, ops + count);
}

void sd3i_shard_run(struct shard *shard, const struct op *ops, size_t count)
{
    if (shard->records.status)
        return;
    renumber_if_crowded(shard, count);
    if (!sd3i_timeline_reserve(&shard->timeline, count) ||
        !(shard->has_bit_instructions ? run_with_bit_instructions : run_portably)(shard, ops,
                                                                                  count))
        shard->records.status = SD3_E_MEMORY;
}
