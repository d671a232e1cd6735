/*
 * regions.h - follows one thread's loops and calls access by access, for <sd3/regions.h>.
 *
 * Events have been validated. Functions that return false or NULL have run out of memory.
 */
#ifndef SD3_REGIONS_REGIONS_H
#define SD3_REGIONS_REGIONS_H

#include "profile/profile.h"

/* What all threads have found. */
struct findings *sd3i_findings_create(void);
void sd3i_findings_destroy(struct findings *findings);

/* `findings` is borrowed, and is always up to date with the events so far. */
struct regions *sd3i_regions_create(struct findings *findings, uint32_t thread);
void sd3i_regions_destroy(struct regions *regions);

/* Takes any events of one thread. SD3_E_LIMIT if more than SD3_MAX_DEPTH calls would be open. */
sd3_status sd3i_regions_apply(struct regions *regions, const sd3_event *events, size_t count);

/* Gives a profile its regions and details. The contexts' verdicts are left to advice. */
bool sd3i_add_regions(struct draft *draft, const struct findings *findings);

/* The same, but for the calls and their pairs. */
bool sd3i_add_loop_regions(sd3_profile *profile, const struct findings *findings);

#endif
