/*
 * ranking.h - which loops ran inside which, and what running them in parallel might gain.
 *
 * Speed-ups are estimates by Amdahl's law. They take work to be time, iterations to be equal, and
 * threads to cost nothing. A loop is sped up by the cores or by its mean trips, whichever is less.
 */
#ifndef SD3_RANKING_H
#define SD3_RANKING_H

#include <sd3/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_MAX_TREE_NODES 65536u /**< Later ones are left out: see sd3_loop_tree. */
#define SD3_DEFAULT_CORES 8u      /**< Of reports, on any machine. */
#define SD3_MAX_CORES 1000000u

/** An invocation with less work, or if none is counted fewer accesses, would not pay for threads.
 */
#define SD3_SHORT_WORK 10000u
#define SD3_SHORT_ACCESSES 2500u

/**
 * A loop inside one chain of other loops, through calls too, summed over the threads.
 *
 * Recursion is folded: a loop that runs inside itself is a node with no work, accesses or children,
 * and the loops in it join the chain as it was. So siblings share no work.
 */
typedef struct sd3_loop_node {
    uint32_t loop;   /**< SD3_NO_LOOP for the root. */
    uint32_t parent; /**< A place in sd3_loop_tree.nodes. The root's is 0. */
    uint32_t first_child;
    uint32_t child_count;
    bool recursive;
    uint64_t invocations;
    uint64_t iterations;
    uint64_t work; /**< This and the next include its children. */
    uint64_t accesses;
    SD3_ROOM(1);
} sd3_loop_node;

struct sd3_loop_tree {
    const sd3_loop_node *nodes; /**< The root, then level by level. Siblings go by loop. */
    size_t node_count;
    bool cut; /**< Nodes were left out. Their work counts for the nodes around them. */
};

/** What one loop offers. Shares are of the whole run, from 0 to 1, and speed-ups of the program. */
typedef struct sd3_prospect {
    const sd3_loop *loop;
    double share;   /**< Inner loops included. */
    double speedup; /**< If this loop alone ran in parallel, whatever its verdict. */

    /** The rest is of its *outer* invocations: those inside no parallel loop. */
    double outer_share;
    double outer_trips; /**< In the mean invocation. */
    bool is_short;      /**< The mean invocation would not pay for threads. */
    /** The share of the time that they would save. For a loop that is not parallel, it is what they
        would save beyond the parallel loops inside them. */
    double gain;
    /** If the loop is parallel, from that gain alone. If not, sd3_ranking.speedup once it is. */
    double outer_speedup;
    SD3_ROOM(2);
} sd3_prospect;

typedef struct sd3_ranking {
    unsigned cores;
    bool by_work;              /**< Otherwise by accesses: there is no work, or some was lost. */
    const sd3_prospect *loops; /**< One for each of sd3_profile.loops, in that order. */
    /** Parallel loops with a gain, the greatest first. Their outer invocations share no work. */
    const sd3_prospect *const *parallel;
    size_t parallel_count;
    double share;   /**< Of all those. */
    double speedup; /**< With all those in parallel. */
    /** The other loops with a gain, likewise. They may lie in each other, so gains do not add. */
    const sd3_prospect *const *blocked;
    size_t blocked_count;
} sd3_ranking;

/**
 * Ranks a profile's loops for a machine with so many cores.
 *
 * @param ranking  Receives the ranking, which points into @p profile, or NULL on an error.
 * @retval SD3_E_ARGUMENT  A pointer is NULL, or @p cores is not from 1 to SD3_MAX_CORES.
 * @retval SD3_E_MEMORY
 */
SD3_API sd3_status sd3_rank_loops(const sd3_profile *profile, unsigned cores,
                                  sd3_ranking **ranking);

/** NULL is fine. */
SD3_API void sd3_ranking_destroy(sd3_ranking *ranking);

#ifdef __cplusplus
}
#endif

#endif
