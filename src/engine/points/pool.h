/*
 * pool.h - runs batches of ops on the shards.
 *
 * There is one shard for each job, and one thread for each job but the first: that one is the
 * caller, which works on a shard whenever a queue is full. So N jobs keep N cores busy however
 * the time divides between making ops and running them. Each shard has its own bounded queue. Idle
 * threads sleep.
 */
#ifndef SD3_ENGINE_POOL_H
#define SD3_ENGINE_POOL_H

#include "engine/points/shard.h"

struct pool;

/* @retval SD3_E_MEMORY, SD3_E_THREAD */
sd3_status sd3i_pool_create(unsigned jobs, uint64_t other_shares, struct pool **pool);
void sd3i_pool_destroy(struct pool *pool);

/* Room for a shard's next batch of BATCH_OPS ops. */
struct op *sd3i_pool_batch(struct pool *pool, unsigned shard);

/* Queues that batch, and waits for room for another. Returns any error that a shard has met. */
sd3_status sd3i_pool_submit(struct pool *pool, unsigned shard, size_t count);

/* Waits until every batch has run. Returns any error that a shard has met. */
sd3_status sd3i_pool_finish(struct pool *pool);

/* The caller may use it from sd3i_pool_finish until the next batch. */
struct shard *sd3i_pool_shard(struct pool *pool, unsigned shard);

/* Finishes, frees the cells, and leaves the records that are right. No batch may follow. */
void sd3i_pool_salvage(struct pool *pool);

/* Adds the shards' records to `records`. The pool has finished. */
void sd3i_pool_collect(const struct pool *pool, struct records *records);

#endif
