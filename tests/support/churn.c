#include "support/churn.h"

#include "engine/points/upkeep.h"
#include "support/random.h"

#include <string.h>

enum {
    PIECES = 16, /* Of a batch, about. */
    PAGES_TO_PACK = 2,
    PIECES_PER_RENUMBERING = 8
};

atomic_bool churns;
atomic_ulong churned_unpackings, churned_packed_renumberings;

void real_run(struct shard *shard, struct op *ops, size_t count) __asm__("__real_sd3i_shard_run");
void wrapped_run(struct shard *shard, struct op *ops,
                 size_t count) __asm__("__wrap_sd3i_shard_run");

static bool churn(struct shard *shard, struct random *random)
{
    for (size_t i = 0; i < PAGES_TO_PACK && i < shard->pages.count; i++)
        if (!sd3i_pack_next_page(shard))
            return false;
    if (!random_one_in(random, PIECES_PER_RENUMBERING))
        return true;
    churned_packed_renumberings += shard->packer.packed_bytes > 0;
    return sd3i_renumber(shard);
}

void wrapped_run(struct shard *shard, struct op *ops, size_t count)
{
    if (!churns) {
        real_run(shard, ops, count);
        return;
    }
    struct random random = {shard->timeline.now + count};
    struct op piece[BATCH_OPS + OPS_READ_AHEAD + 1];
    for (size_t done = 0, size; done < count && !shard->records.status; done += size) {
        size = min_u64(1 + random_below(&random, 1 + 2 * count / PIECES), count - done);
        memcpy(piece, ops + done, size * sizeof *piece);
        uint64_t effort = shard->packer.effort;
        real_run(shard, piece, size);
        churned_unpackings += shard->packer.effort > effort;
        if (!shard->records.status && !churn(shard, &random))
            sd3i_records_fail(&shard->records, SD3_E_MEMORY);
    }
}
