/*
 * oracle.h - the definition of a profile, by brute force.
 *
 * It keeps every byte's last write and all reads since, and shares no analysis with the library.
 */
#ifndef SD3_TESTS_ORACLE_H
#define SD3_TESTS_ORACLE_H

#include <sd3/profile.h>

struct oracle;

struct oracle *oracle_create(void);
void oracle_destroy(struct oracle *oracle);

/* The event must be valid. */
void oracle_apply(struct oracle *oracle, const sd3_event *event);

/* The profile of the events so far. It lasts as long as the oracle. */
const sd3_profile *oracle_profile(struct oracle *oracle);

#endif
