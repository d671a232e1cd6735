/* upkeep.h - keeps a shard's memory in proportion, by packing lines and renumbering the clock. */
#ifndef SD3_ENGINE_UPKEEP_H
#define SD3_ENGINE_UPKEEP_H

#include "engine/points/shard.h"

/* These move cells. They return false if memory ran out. */

/* Packs the lines of the page whose turn it is. The shard has pages. */
bool sd3i_pack_next_page(struct shard *shard);

bool sd3i_renumber(struct shard *shard);

/* Packs some lines if the table is large for its data, and unpacking has been cheap so far. */
bool sd3i_pack_if_bloated(struct shard *shard, size_t ops_run);

/* Keeps the clock in range, and its list short, for a skip and the rest of a batch. */
bool sd3i_renumber_if_crowded(struct shard *shard, uint64_t skip);

#endif
