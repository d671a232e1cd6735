/*
 * merger.h - what the stages of one merge share.
 *
 * The parts are the shards of one run, or whole runs. Either way they are matched by place, their
 * dependences and evidence are united, and advice judges the result. Shards all have the run's
 * tally, so only the first one's counts, and the result keeps its ids.
 *
 * Stages return false once they have failed, as a rule because memory ran out.
 */
#ifndef SD3_MERGE_MERGER_H
#define SD3_MERGE_MERGER_H

#include "merge/files.h"
#include "merge/pieces.h"
#include "profile/profile.h"

#include <sd3/merge.h>
#include <sd3/regions.h>

/* In the order of matching: a site is known by its object and its loop too. */
enum place_kind {
    OBJECTS,
    LOOPS,
    SITES,
    CALLS,
    PLACE_KINDS
};

struct part {
    const sd3_profile *profile;
    const char *name;
    uint32_t number;
    uint32_t first_input;       /* Its place in the merged profile's inputs. */
    uint32_t *ids[PLACE_KINDS]; /* The merged id for each place in its arrays. */
};

struct merger {
    struct part *parts;
    uint32_t part_count;
    uint32_t tallied; /* So many parts, from the first, have counts to add. */
    bool adds_runs;
    struct files files;
    const char **file_names; /* The profile's copies, as in `files`. */
    pieces pieces;           /* For each stage in turn. */
    pieces loop_parts;       /* The tallied parts' loops, by their merged ids. */

    sd3_profile *profile;
    sd3_evidence *evidence;
    sd3_site *calls; /* For the regions, if they are kept. */
    size_t call_count;
    bool keeps_nests;

    sd3_status status; /* If the parts were refused. */
    sd3_problem *problem;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared. */
#define FOR_EACH_PART(each, merger)                                                            \
    for (struct part *each = (merger)->parts; (each) < (merger)->parts + (merger)->part_count; \
         (each)++)
#define FOR_EACH_TALLIED(each, merger)                                                      \
    for (struct part *each = (merger)->parts; (each) < (merger)->parts + (merger)->tallied; \
         (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define NEW_ITEMS(merger, type, count) \
    ((type *)sd3_profile_allocate((merger)->profile, count, sizeof(type)))

/* Words the problem, and returns false. */
__attribute__((format(printf, 3, 4))) bool
sd3i_refuse_merge(struct merger *merger, sd3_status status, const char *cause, ...);

/* The stages, in order. */
bool sd3i_admit_parts(struct merger *merger);
bool sd3i_match_places(struct merger *merger);
bool sd3i_merge_loops(struct merger *merger);
bool sd3i_merge_variables(struct merger *merger);
bool sd3i_merge_dependences(struct merger *merger);
bool sd3i_merge_tree(struct merger *merger);
bool sd3i_merge_openmp_facts(struct merger *merger);
bool sd3i_merge_regions(struct merger *merger);
bool sd3i_merge_calls(struct merger *merger);
bool sd3i_merge_locality(struct merger *merger);
bool sd3i_merge_unexecuted(struct merger *merger); /* It needs the verdicts. */

/* The merged profile's name for a part's file. */
const char *sd3i_merged_file(struct merger *merger, const struct part *part, const char *name);

static inline uint32_t merged_site(const struct part *part, uint32_t id)
{
    return part->ids[SITES][sd3_find_site(part->profile, id) - part->profile->sites];
}

static inline sd3_ref merged_loop_ref(const struct part *part, sd3_ref loop)
{
    const sd3_loop *found = loop ? sd3_find_loop(part->profile, SD3_REF_ID(loop)) : NULL;
    return found ? SD3_REF(part->ids[LOOPS][found - part->profile->loops]) : 0;
}

/* SD3_NO_LOOP stays. */
static inline uint32_t merged_loop(const struct part *part, uint32_t id)
{
    return SD3_REF_ID(merged_loop_ref(part, SD3_REF(id)));
}

static inline sd3_ref merged_object(const struct part *part, sd3_ref object)
{
    const sd3_site *found = object ? sd3_find_object(part->profile, object) : NULL;
    return found ? SD3_REF(part->ids[OBJECTS][found - part->profile->objects]) : 0;
}

static inline sd3_ref merged_call(const struct part *part, sd3_ref call)
{
    const sd3_site *found = call ? sd3_find_call(part->profile, SD3_REF_ID(call)) : NULL;
    return found ? SD3_REF(part->ids[CALLS][found - part->profile->regions->calls]) : 0;
}

/* For the `input` of a part's dependence or hazard. */
static inline sd3_ref merged_input(const struct merger *merger, const struct part *part,
                                   sd3_ref input)
{
    return merger->adds_runs ? part->first_input + (input ? input : 1) : input;
}

static inline sd3_loop *loop_to_fill(const struct merger *merger, uint32_t id)
{
    return (sd3_loop *)sd3_find_loop(merger->profile, id);
}

static inline sd3_loop_evidence *evidence_to_fill(const struct merger *merger, uint32_t loop)
{
    return (sd3_loop_evidence *)&merger->evidence
        ->loops[loop_to_fill(merger, loop) - merger->profile->loops];
}

/* NULL if the part has none. */
static inline const sd3_loop_evidence *evidence_in(const struct part *part, const sd3_loop *loop)
{
    const sd3_profile *profile = part->profile;
    return profile->evidence ? &profile->evidence->loops[loop - profile->loops] : NULL;
}

/* For a piece whose item is a loop, and whose tag is a place in that one's variables. */
static inline const sd3_variable *variable_of(const struct piece *piece)
{
    return &((const sd3_loop *)piece->item)->variables[piece->tag];
}

static inline void add_up(uint64_t *sum, uint64_t more)
{
    *sum = saturating_sum(*sum, more);
}

#endif
