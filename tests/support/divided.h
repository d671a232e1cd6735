/* divided.h - a run analyzed as shards, which are then merged. */
#ifndef SD3_TESTS_DIVIDED_H
#define SD3_TESTS_DIVIDED_H

#include <sd3/sd3.h>

/* Gives a shard's session the run's events, in whatever form it likes. */
typedef void shard_feeder(sd3_session *session, uint32_t shard, void *context);

/* The seed chooses how many shards there are, each one's engine and jobs, and their order. No shard
   may call a loop parallel. If they do not merge, it says why and returns NULL. */
sd3_profile *merge_of_shards(sd3_options options, uint64_t seed, shard_feeder *feed, void *context);

/* Whether the merge has this profile_text. If not, it says how they differ. */
bool shards_give(const char *expected, uint64_t seed, shard_feeder *feed, void *context);

#endif
