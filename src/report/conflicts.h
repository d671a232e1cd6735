/* conflicts.h - a loop's carried dependences that stand, gathered as a reader of the source sees
   them. */
#ifndef SD3_REPORT_CONFLICTS_H
#define SD3_REPORT_CONFLICTS_H

#include <sd3/profile.h>

/* The dependences of one type and remedy between the same variables on the same two lines. */
struct conflict {
    sd3_dependence_type type;
    sd3_remedy remedy;
    const sd3_dependence *first;
    const sd3_site *source; /* Of the first. */
    const sd3_site *sink;
    uint64_t count;
    uint64_t min_distance;
    uint64_t max_distance;
    bool repeats_variable; /* A more frequent conflict has the same type and variable. */
};

/* Of two writes, the later. */
static inline const sd3_site *writer_of(const struct conflict *conflict)
{
    return conflict->type == SD3_RAW ? conflict->source : conflict->sink;
}

/* Orders sites by their variable, file and line. */
int sd3i_compare_lines(const sd3_site *a, const sd3_site *b);

struct conflicts {
    struct conflict *items; /* To be freed. */
    size_t count;
};

/*
 * The most important come first: RAW, then each variable once before any is repeated, then the
 * most frequent. False if memory ran out.
 */
bool sd3i_find_conflicts(const sd3_profile *profile, const sd3_loop *loop,
                         struct conflicts *conflicts);

/* Whether a reader who has seen `shown` would learn little from `other`, which ranks below it. */
bool sd3i_conflict_implies(const struct conflict *shown, const struct conflict *other);

#endif
