#include "engine/points/shard.h"

#include <stdlib.h>

enum {
    /* Renumbering visits every mark, so it waits until the list of starts is a fair share of the
       shard's memory. */
    FEW_STARTS = 1 << 16,
    TABLE_BYTES_PER_START = 16
};

static work_function *fastest_work(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        return sd3i_work_with_bit_instructions;
#endif
    return sd3i_work_portably;
}

bool sd3i_shard_init(struct shard *shard)
{
    *shard = (struct shard){.work = fastest_work()};
    /* Fetching from an address that is not mapped is slow. */
    shard->no_line.cells = (char *)shard;
    return sd3i_records_init(&shard->records) && sd3i_timeline_init(&shard->timeline);
}

void sd3i_shard_destroy(struct shard *shard)
{
    sd3i_timeline_destroy(&shard->timeline);
    sd3i_records_destroy(&shard->records);
    sd3i_slab_destroy(&shard->slab);
    free((void *)shard->pages.items);
    free(shard->last_met.items);
}

static void renumber_marks(const struct timeline *timeline, struct marks marks)
{
    for (size_t i = 0; i < marks.count; i++)
        marks.items[i] = sd3i_timeline_renumbered(timeline, marks.items[i]);
}

static void renumber_line(const struct timeline *timeline, struct line *line)
{
    for (unsigned i = 0; i < line_cell_count(line); i++) {
        struct cell *cell = line_cell(line, i);
        renumber_marks(timeline, cell_written(cell));
        renumber_marks(timeline, cell_newest(cell, line_room(line)));
        renumber_marks(timeline, cell_spilled(cell, line_room(line)));
    }
}

/* Keeps the clock in range, and its memory in proportion, for a skip and the rest of a batch. */
static void renumber_if_crowded(struct shard *shard, uint64_t skip)
{
    size_t table_bytes =
        shard->slab.total_bytes + shard->pages.count * PAGE_LINES * sizeof(struct line);
    if (!sd3i_timeline_is_crowded(&shard->timeline, skip,
                                  FEW_STARTS + timeline_depth(&shard->timeline) +
                                      table_bytes / TABLE_BYTES_PER_START))
        return;
    sd3i_timeline_prepare_renumbering(&shard->timeline);
    for (size_t page = 0; page < shard->pages.count; page++)
        for (size_t line = 0; line < PAGE_LINES; line++)
            renumber_line(&shard->timeline, &shard->pages.items[page][line]);
    sd3i_timeline_finish_renumbering(&shard->timeline);
}

bool sd3i_shard_keep_books(struct shard *shard, const struct op *op)
{
    switch (op->kind) {
    case OP_ADOPT_PAGE:
        return ARRAY_PUSH(shard->pages, op->line);
    case OP_SKIP:
        renumber_if_crowded(shard, op->value);
        return timeline_iterate(&shard->timeline, op->value);
    default:
        return ARRAY_RESERVE(shard->last_met, op->id);
    }
}

void sd3i_shard_run(struct shard *shard, struct op *ops, size_t count)
{
    if (shard->records.status)
        return;
    _Static_assert(BATCH_OPS <= SPARE_TICKS / (MOST_ITERATIONS_IN_OP + 1),
                   "a batch fits the clock");
    for (size_t i = 0; i <= OPS_READ_AHEAD; i++)
        ops[count + i] = (struct op){.kind = OP_STOP};
    renumber_if_crowded(shard, 0);
    if (!sd3i_timeline_reserve(&shard->timeline, count) || !shard->work(shard, ops))
        shard->records.status = SD3_E_MEMORY;
}
