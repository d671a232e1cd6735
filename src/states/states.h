/*
 * states.h - the state of each byte in each open invocation of one thread, and their sums.
 *
 * Events have been validated. Functions that return false have run out of memory.
 */
#ifndef SD3_STATES_STATES_H
#define SD3_STATES_STATES_H

#include "states/sums.h"

/*
 * `totals` is borrowed. It has a list for each loop, keyed by holder, and gets each invocation as
 * it ends. Times are renumbered when they reach `last_time`, which must exceed the greatest depth;
 * only tests have cause to make it less than UINT32_MAX. NULL if memory ran out.
 */
struct states *sd3i_states_create(sum_table *totals, uint32_t last_time);

/* NULL is fine. */
void sd3i_states_destroy(struct states *states);

bool sd3i_states_apply(struct states *states, const sd3_event *event);

/* Adds to `totals` what the open invocations have done so far. */
bool sd3i_states_add_open(const struct states *states, sum_table *totals);

#endif
