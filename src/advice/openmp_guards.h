/*
 * openmp_guards.h - which accesses exclude each other, by `critical`, `ordered` or `atomic`.
 *
 * Dependences are direct, so two accesses that race may be joined only by a chain of them. A site
 * is therefore safe only if one guard holds every site that the loop's dependences connect it to.
 */
#ifndef SD3_ADVICE_OPENMP_GUARDS_H
#define SD3_ADVICE_OPENMP_GUARDS_H

#include "advice/openmp_trial.h"

/* A bit for each kind of guard that is certain to hold the site. */
uint64_t sd3i_guards_of(const struct trial *trial, const sd3_site_info *site);

/* Whether a guard that cannot be relied on, or one around a call, may hold the site. */
bool sd3i_may_be_guarded(const struct trial *trial, const sd3_site_info *site);

/* By site: the guards that hold it and all that it is connected to. To be freed; NULL if memory
   ran out. */
uint64_t *sd3i_common_guards(const struct trial *trial);

#endif
