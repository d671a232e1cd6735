#include "engine/points/shard.h"

#include "engine/points/upkeep.h"
#include "resources/account.h"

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
    sd3i_aside_destroy(shard->aside);
    sd3i_slab_destroy(&shard->slab);
    sd3i_free((void *)shard->pages.items);
    sd3i_packer_destroy(&shard->packer);
    sd3i_free(shard->last_met.items);
}

bool sd3i_shard_keep_books(struct shard *shard, const struct op *op)
{
    switch (op->kind) {
    case OP_ADOPT_PAGE:
        return ARRAY_PUSH(shard->pages, op->line);
    case OP_SKIP:
        return sd3i_renumber_if_crowded(shard, op->value) &&
               timeline_iterate(&shard->timeline, op->value);
    case OP_START_RECKONING:
        sd3i_start_reckoning(&shard->records, &shard->aside);
        return true;
    case OP_END_RECKONING:
        sd3i_end_reckoning(
            &shard->records, &shard->aside,
            (struct reckoning){op->value, shard->arguments.value, shard->arguments.id});
        return true;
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
    if (!sd3i_renumber_if_crowded(shard, 0) || !sd3i_timeline_reserve(&shard->timeline, count) ||
        !shard->work(shard, ops) || (!shard->records.status && !sd3i_pack_if_bloated(shard, count)))
        sd3i_records_fail(&shard->records, SD3_E_MEMORY);
}
