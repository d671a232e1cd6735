#include "engine/points/shard.h"

#include "engine/points/cell.h"

#include <stdlib.h>

enum {
    /* Ops between one stage of fetching and the next: enough to wait for memory. */
    STAGE = 16,
    TWO_STAGES = 2 * STAGE,
    THREE_STAGES = 3 * STAGE,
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
        struct cell cell = line_cell(line, i);
        if (*cell_writer(cell))
            *cell_writer(cell) = sd3i_timeline_renumbered(timeline, *cell_writer(cell));
        size_t count;
        uint64_t *readers = cell_readers(cell, &count);
        for (size_t k = 0; k < count; k++)
            readers[k] = sd3i_timeline_renumbered(timeline, readers[k]);
    }
}

/* Keeps the clock in range, and its memory in proportion, for a skip and the rest of a batch. */
static void renumber_if_crowded(struct shard *shard, uint64_t skip)
{
    size_t table_bytes =
        shard->slab.total_bytes + shard->pages.count * PAGE_LINES * sizeof(struct line);
    size_t depth = (size_t)(shard->timeline.top - shard->timeline.spans.items);
    if (!sd3i_timeline_is_crowded(&shard->timeline, skip,
                                  FEW_STARTS + depth + table_bytes / TABLE_BYTES_PER_START))
        return;
    sd3i_timeline_prepare_renumbering(&shard->timeline);
    for (size_t page = 0; page < shard->pages.count; page++)
        for (size_t line = 0; line < PAGE_LINES; line++)
            renumber_line(&shard->timeline, &shard->pages.items[page][line]);
    sd3i_timeline_finish_renumbering(&shard->timeline);
}

static void catch_up(const struct shard *shard, struct cell cell)
{
    const struct timeline *timeline = &shard->timeline;
    const struct span *earlier = timeline->top - 1;
    uint64_t from =
        timeline_start_of(timeline, earlier, earlier->iteration - shard->arguments.value);
    uint64_t to = timeline_start_of(timeline, earlier, earlier->iteration - 1);

    if (*cell_writer(cell) >= from)
        *cell_writer(cell) = to | (*cell_writer(cell) & SITE_MASK);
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

static ALWAYS_INLINE void run_on_cell(struct shard *shard, const struct op *op, unsigned index,
                                      uint64_t width)
{
    struct cell cell = line_cell(op->line, index);
    bool repeats = op->kind == OP_READ_TIMES || op->kind == OP_WRITE_TIMES || op->kind == OP_PROBE;
    uint64_t bytes = repeats ? width * shard->arguments.value : width;
    switch (op->kind) {
    case OP_READ:
    case OP_READ_TIMES:
        cell_read(shard, op->line, index, op->id, bytes);
        break;
    case OP_WRITE:
    case OP_WRITE_TIMES:
        cell_write(shard, cell, op->id, bytes);
        break;
    case OP_FREE:
    case OP_FORGET:
        if (op->kind == OP_FREE)
            sd3i_cell_note_free(shard, cell);
        *cell_writer(cell) = 0;
        cell_keep_readers(cell, 0);
        break;
    case OP_PROBE:
        if (*cell_writer(cell))
            note_dependence(shard, SD3_RAW, *cell_writer(cell), op->id, bytes);
        break;
    case OP_CATCH_UP:
        catch_up(shard, cell);
        break;
    case OP_PLANT_WRITER:
        *cell_writer(cell) = planted_mark(shard, op->id);
        break;
    default:
        cell_add_reader(shard, op->line, index, planted_mark(shard, op->id));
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

    unsigned first = line_index_at(line, offset), index = first;
    for (unsigned width; offset < end; offset += width) {
        width = line_width_from(line, offset);
        run_on_cell(shard, op, index++, width);
    }

    if (ends_life && op->size == LINE_BYTES)
        sd3i_line_clear(&shard->slab, line);
    /* After a write the bytes share one past. Joining them undoes the layout of earlier tenants. */
    return op->kind != OP_WRITE || index == first + 1 ||
           sd3i_line_join(&shard->slab, line, op->offset, op->size);
}

static NOINLINE bool run_bookkeeping(struct shard *shard, const struct op *op)
{
    switch (op->kind) {
    case OP_ADOPT_PAGE:
        return ARRAY_PUSH(shard->pages, op->line);
    case OP_SKIP:
        renumber_if_crowded(shard, op->value);
        return timeline_iterate(&shard->timeline, op->value);
    default:
        return ARRAY_RESERVE(shard->kept_since, op->id);
    }
}

/* `a` if the condition holds, else `b`, with no branch to mispredict. */
static ALWAYS_INLINE const void *choose(bool condition, uintptr_t a, const void *b)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (const void *)((uintptr_t)b ^ ((a ^ (uintptr_t)b) & -(uintptr_t)condition));
}

static const struct line no_line = {0};
static const uint64_t no_tail = 0;

/*
 * An access misses the cache on its line, then on its cell, and perhaps on a list. So each op to
 * come passes three stages. The table may change meanwhile, but a stale address is still the
 * slab's, and only wastes a fetch. `tail` passes a cell from the second stage to the third.
 */
static ALWAYS_INLINE void fetch_ahead(const struct op *op, const uint64_t **tail)
{
    __builtin_prefetch(choose(**tail >= READERS_LISTED, **tail - READERS_LISTED, *tail));

    const struct op *near = op + TWO_STAGES, *far = op + THREE_STAGES;
    const struct line *line = choose(near->kind < LINE_OPS, (uintptr_t)near->line, &no_line);
    unsigned widenings = line_widenings(line);
    uintptr_t cell_end =
        (uintptr_t)line->cells - widenings +
        ((line_index_at(line, near->offset) + 1) << NARROWEST_CELL_ORDER << widenings);
    *tail = choose(line->starts, cell_end - sizeof **tail, &no_tail);
    __builtin_prefetch(*tail);

    __builtin_prefetch(choose(far->kind < LINE_OPS, (uintptr_t)far->line, &no_line));
}

static ALWAYS_INLINE bool run_ops(struct shard *shard, const struct op *ops, size_t count)
{
    bool fetches = count > THREE_STAGES && shard->slab.total_bytes > BYTES_TO_FETCH_AHEAD;
    size_t fetching = fetches ? count - THREE_STAGES : 0;
    const uint64_t *tails[STAGE];
    for (size_t i = 0; i < STAGE; i++)
        tails[i] = &no_tail;

    for (size_t i = 0; i < count; i++) {
        const struct op *op = &ops[i];
        if (i < fetching)
            fetch_ahead(op, &tails[i % STAGE]);
        if (op->iterations && !timeline_iterate(&shard->timeline, op->iterations))
            return false;
        if (op->kind <= OP_WRITE && LIKELY(line_has_cell(op->line, op->offset, op->size))) {
            unsigned index = line_index_at(op->line, op->offset);
            if (op->kind == OP_READ)
                cell_read(shard, op->line, index, op->id, op->size);
            else
                cell_write(shard, line_cell(op->line, index), op->id, op->size);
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

/* The same source twice: finding a cell counts bits, which baseline x86-64 cannot do quickly. */
static NOINLINE bool run_portably(struct shard *shard, const struct op *ops, size_t count)
{
    return run_ops(shard, ops, count);
}

#ifdef __x86_64__
__attribute__((target("popcnt,bmi,bmi2")))
#endif
static NOINLINE bool
run_with_bit_instructions(struct shard *shard, const struct op *ops, size_t count)
{
    return run_ops(shard, ops, count);
}

void sd3i_shard_run(struct shard *shard, const struct op *ops, size_t count)
{
    if (shard->records.status)
        return;
    _Static_assert(BATCH_OPS <= SPARE_TICKS / (MOST_ITERATIONS_IN_OP + 1),
                   "a batch fits the clock");
    renumber_if_crowded(shard, 0);
    if (!sd3i_timeline_reserve(&shard->timeline, count) ||
        !(shard->has_bit_instructions ? run_with_bit_instructions : run_portably)(shard, ops,
                                                                                  count))
        shard->records.status = SD3_E_MEMORY;
}
