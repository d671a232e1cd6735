/*
 * churn.h - makes shards pack their lines and renumber their clocks every few ops, which by
 * themselves they do only in long runs. The linker's --wrap sends their batches here.
 */
#ifndef SD3_TESTS_CHURN_H
#define SD3_TESTS_CHURN_H

#include <stdatomic.h>

extern atomic_bool churns;

/* Counts what shards have done while churning. */
extern atomic_ulong churned_unpackings, churned_packed_renumberings;

#endif
