/*
 * pairwise.h - the baseline engine: a pending and a history table for each open invocation.
 *
 * Events have been validated and ranges are not empty. After an error the engine can only be
 * destroyed.
 */
#ifndef SD3_ENGINE_PAIRWISE_H
#define SD3_ENGINE_PAIRWISE_H

#include "engine/records.h"

struct pairwise;

/* NULL if memory ran out. */
struct pairwise *sd3i_pairwise_create(void);
void sd3i_pairwise_destroy(struct pairwise *engine);

/* Takes a read, write, iter, begin, end, alloc or free. */
sd3_status sd3i_pairwise_apply(struct pairwise *engine, const sd3_event *event);

/* Adds the records of all events so far to `records`. More events may follow. */
sd3_status sd3i_pairwise_collect(struct pairwise *engine, struct records *records);

#endif
