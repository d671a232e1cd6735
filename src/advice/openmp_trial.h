/*
 * openmp_trial.h - what the parts of the OpenMP check share while they try one pragma.
 *
 * A pragma is refuted only by what is certain, and confirmed only if nothing is in doubt. So each
 * part reports whatever it cannot clear, and a pragma with no finding is confirmed.
 */
#ifndef SD3_ADVICE_OPENMP_TRIAL_H
#define SD3_ADVICE_OPENMP_TRIAL_H

#include "advice/evidence.h"

struct facts {
    const sd3_openmp_fact *begin;
    const sd3_openmp_fact *end;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared. */
#define FOR_EACH_FACT(each, facts) \
    for (const sd3_openmp_fact *each = (facts).begin; (each) < (facts).end; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct trial {
    const struct evidence *evidence;
    struct facts ranges; /* Those that belong to no pragma. */
    struct facts own;
    const sd3_openmp_info *pragma;
    const sd3_openmp_info *text; /* The range of its outermost loop. */
    ARRAY_OF(const sd3_loop *) loops;
    bool *inside; /* By loop: it is the outermost of those, or has run inside it. */
    ARRAY_OF(sd3_finding) findings;
    const char *doubt; /* If set, why no dependence can refute the pragma. */
    bool out_of_memory;
};

/* Adds a finding with this reason, unless its variable has one that is as bad. */
__attribute__((format(printf, 3, 4))) void sd3i_find(struct trial *trial, sd3_finding finding,
                                                     const char *reason, ...);

/* The clause that the loop's own analysis gives the variable, or NULL. */
const char *sd3i_needed_clause(struct trial *trial, const sd3_variable *variable);

/* Whether the clauses suit what the loops do with each thread's copies. */
void sd3i_try_copies(struct trial *trial);

/* Whether what the loops carry, and their hazards, are harmless. */
void sd3i_try_conflicts(struct trial *trial);

/* The fact that makes an object the thread's own, or NULL. */
const sd3_openmp_info *sd3i_copy_of_object(const struct trial *trial, sd3_ref object);

/* The fact that makes what the site names the thread's own, or NULL. */
const sd3_openmp_info *sd3i_copy_by_name(const struct trial *trial, const sd3_site_info *site);

/* Whether the site is the one that runs for an index outside the section. */
bool sd3i_is_outside_section(const sd3_openmp_info *section, const sd3_site_info *site);

bool sd3i_is_in_range(const sd3_openmp_info *range, const char *file, uint32_t line,
                      uint32_t column);

static inline bool is_site_in(const sd3_openmp_info *range, const sd3_site_info *site)
{
    return sd3i_is_in_range(range, site->file, site->line, site->column);
}

static inline const sd3_site_info *site_at(const struct trial *trial, uint32_t site)
{
    return site_info(trial->evidence->profile, site);
}

static inline bool is_inside(const struct trial *trial, const sd3_dependence *dependence)
{
    return dependence->loop != SD3_NO_LOOP && trial->inside[dependence->loop];
}

#endif
