/*
 * pairwise.h - the baseline engine: a pending and a history table for each open invocation.
 *
 * Events have been validated and ranges are not empty. After an error the engine can only be
 * salvaged or destroyed.
 */
#ifndef SD3_ENGINE_PAIRWISE_H
#define SD3_ENGINE_PAIRWISE_H

#include "engine/common/records.h"
#include "engine/common/share.h"

struct pairwise;

/* NULL if memory ran out. */
struct pairwise *sd3i_pairwise_create(struct share share);
void sd3i_pairwise_destroy(struct pairwise *engine);

/* Takes a read, write, iter, begin, end, alloc or free. */
sd3_status sd3i_pairwise_apply(struct pairwise *engine, const sd3_event *event);

/* As sd3i_engine_salvage. */
void sd3i_pairwise_salvage(struct pairwise *engine);

/* Adds the records of all events so far to `records`. More events may follow. */
void sd3i_pairwise_collect(const struct pairwise *engine, struct records *records);

#endif
