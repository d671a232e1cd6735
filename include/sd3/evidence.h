/*
 * evidence.h - what judging a profile needs besides its records, so that a merge can judge again.
 *
 * Like the rest of a profile, it depends on the events alone. Reports have no use for it.
 */
#ifndef SD3_EVIDENCE_H
#define SD3_EVIDENCE_H

#include <sd3/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The part of a dependence whose ends hit these watched variables, or none. */
typedef struct sd3_link {
    sd3_dependence_type type;
    uint32_t source; /**< This and all but the objects are as in sd3_dependence. */
    uint32_t sink;
    uint32_t loop;
    bool carried;
    sd3_ref source_object;
    sd3_ref sink_object;
    uint64_t bytes;
    uint64_t min_distance;
    uint64_t max_distance;
    SD3_ROOM(1);
} sd3_link;

typedef struct sd3_variable_evidence {
    sd3_variable_role role; /**< This and the next are as declared. */
    sd3_operator op;
    bool unseen_birth;     /**< A thread ran the loop without having made the variable. */
    sd3_obstacle obstacle; /**< What denied it a clause in one of the merged runs. */
    const uint32_t *hits;  /**< If it is watched: the sites that hit it during the loop, by id. */
    size_t hit_count;
    SD3_ROOM(1);
} sd3_variable_evidence;

/** Merged runs did not agree on how many loops a place has. */
#define SD3_DISPUTED_PEERS UINT32_MAX

typedef struct sd3_loop_evidence {
    uint32_t ordinal;        /**< How many loops were declared before it with its name and place. */
    uint32_t peers;          /**< How many others were in all. */
    sd3_ref around;          /**< The innermost loop that began, of those whose text holds it. */
    const uint32_t *parents; /**< The loops that it has run directly inside, by id. */
    size_t parent_count;
    const sd3_variable_evidence *variables; /**< One for each of the loop's, in that order. */
    sd3_verdict at_best;                    /**< What the merged runs, each taken alone, allow. */
    /** A merged run had no evidence, so variables in memory have only clauses that all gave them.
     */
    bool hearsay;
    SD3_ROOM(2);
} sd3_loop_evidence;

typedef struct sd3_openmp_fact {
    uint32_t id; /**< Of its pragma. */
    sd3_openmp_info info;
} sd3_openmp_fact;

typedef struct sd3_call_evidence {
    uint64_t made;
    bool unfinished; /**< One of them was unwound, or is still open. */
    SD3_ROOM(1);
} sd3_call_evidence;

struct sd3_evidence {
    bool ran_untraced_code;         /**< In a loop or not. */
    const sd3_loop_evidence *loops; /**< One for each of sd3_profile.loops, in that order. */
    /** All the parts of each dependence that has a watched variable in one, and those that gaps
        keep out of the profile if they concern an object. In the order of dependences, then by
        their objects. */
    const sd3_link *links;
    size_t link_count;
    /** Likewise the first accesses to variables. The source is the variable's object. */
    const sd3_link *births;
    size_t birth_count;
    /** Those that belong to no pragma, then each pragma's own, by kind and then as declared. */
    const sd3_openmp_fact *facts;
    size_t fact_count;
    const sd3_call_evidence *calls; /**< If there are regions, one for each of their calls. */
};

#ifdef __cplusplus
}
#endif

#endif
