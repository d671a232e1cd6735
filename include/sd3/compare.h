/* compare.h - how alike the inputs of a merged profile are, and what changed between two profiles.
 */
#ifndef SD3_COMPARE_H
#define SD3_COMPARE_H

#include <sd3/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_SIMILARITY_LOOPS 20u /**< A profile's similarity is over so many loops. */

/**
 * The SD3 paper's measure. For each input, take the share of its dependences that some other input
 * lacks, however often they occur. The similarity is 1 less the sum of those shares, or else 0.
 */
typedef struct sd3_similarity {
    double value;         /**< 1 if all inputs showed the same dependences. */
    uint64_t common;      /**< Dependences that every input showed. */
    uint64_t dependences; /**< That any did. */
    size_t loop_count;    /**< That were compared. */
    SD3_ROOM(2);
} sd3_similarity;

/** Of one loop's dependences, among the inputs in which it began. */
SD3_API sd3_similarity sd3_loop_similarity(const sd3_loop *loop);

/**
 * Of the dependences of the hottest loops, among all inputs.
 *
 * @retval SD3_E_ARGUMENT  A pointer is NULL, or the profile is not a merge of runs.
 * @retval SD3_E_MEMORY
 */
SD3_API sd3_status sd3_profile_similarity(const sd3_profile *profile, sd3_similarity *similarity);

/** What happened to a loop, as bits. */
enum {
    SD3_CHANGE_APPEARED = 1 << 0,
    SD3_CHANGE_VANISHED = 1 << 1,
    SD3_CHANGE_VERDICT = 1 << 2,
    SD3_CHANGE_CLAUSES = 1 << 3,    /**< Its verdict is the same, but not its clauses or pragma. */
    SD3_CHANGE_SHARE = 1 << 4,      /**< By SD3_NOTABLE_SHARE of the run, or more. */
    SD3_CHANGE_DEPENDENCES = 1 << 5 /**< Those that it carries. */
};

#define SD3_NOTABLE_SHARE 0.05

typedef struct sd3_loop_change {
    const sd3_loop *before; /**< NULL if it appeared. */
    const sd3_loop *after;  /**< NULL if it vanished. */
    uint32_t changes;       /**< SD3_CHANGE_ bits. */
    double share_before;    /**< As in sd3_prospect. */
    double share_after;
    /** Carried dependences, if both profiles have the loop: of `after`, then of `before`. */
    const sd3_dependence *const *appeared;
    size_t appeared_count;
    const sd3_dependence *const *vanished;
    size_t vanished_count;
    SD3_ROOM(2);
} sd3_loop_change;

typedef struct sd3_diff {
    const sd3_profile *before;
    const sd3_profile *after;
    const sd3_loop_change *loops; /**< Those that changed, the largest share first. */
    size_t loop_count;
    size_t unchanged_count;
    /** Files whose digests differ, as `before` names them. Their lines may have moved, so their
        loops were matched by function and order, and their sites by function and variable. */
    const char *const *edited_files;
    size_t edited_file_count;
} sd3_diff;

/**
 * Finds what changed from one profile to another.
 *
 * @param diff  Receives a diff for sd3_diff_destroy, which points into both profiles, or NULL.
 * @retval SD3_E_ARGUMENT, SD3_E_MEMORY
 */
SD3_API sd3_status sd3_diff_profiles(const sd3_profile *before, const sd3_profile *after,
                                     sd3_diff **diff);

/** NULL is fine. */
SD3_API void sd3_diff_destroy(sd3_diff *diff);

/** The word that JSON uses for the change `1 << bit`, such as "verdict"; NULL past the last. */
SD3_API const char *sd3_change_name(unsigned bit);

#ifdef __cplusplus
}
#endif

#endif
