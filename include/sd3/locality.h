/*
 * locality.h - how each site moves through memory in each loop, what data it reuses, and which
 * order of a nest would suit the cache. With sd3_options.nests, a profile has it in `locality`.
 */
#ifndef SD3_LOCALITY_H
#define SD3_LOCALITY_H

#include <sd3/nests.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_CACHE_LINE 64u /**< Bytes, on any machine. */

/** Accesses by their distance from the site's one before, in the same thread. */
typedef struct sd3_access_classes {
    uint64_t fixed;   /**< It is 0. */
    uint64_t strided; /**< It is the same as the distance before. */
    uint64_t point;   /**< The others, and a site's first. */
    double lines;     /**< The distances in cache lines, each counted as one at most. */
} sd3_access_classes;

typedef enum sd3_movement {
    SD3_MOVEMENT_UNMEASURED = 0, /**< It took no step. */
    SD3_MOVEMENT_FIXED = 1,
    SD3_MOVEMENT_UNIT = 2, /**< By its narrowest access, up or down. */
    SD3_MOVEMENT_CONSTANT = 3,
    SD3_MOVEMENT_IRREGULAR = 4 /**< Over a quarter of its steps differ from the one before. */
} sd3_movement;

/** Data that different iterations of a loop, or different sites in it, share. As bits. */
enum {
    SD3_REUSE_SELF_TEMPORAL = 1 << 0,  /**< The site is fixed. */
    SD3_REUSE_SELF_SPATIAL = 1 << 1,   /**< It mostly moves by less than a cache line. */
    SD3_REUSE_GROUP_TEMPORAL = 1 << 2, /**< Another with its stride passes the same addresses. */
    SD3_REUSE_GROUP_SPATIAL = 1 << 3   /**< Another does so, or passes within a cache line. */
};

/**
 * A site in one of the SD3_MAX_NEST_DEPTH innermost loops around it, through calls too.
 *
 * A *step* is how far the site moves from one iteration to the next, with the counters of the loops
 * in between held equal.
 */
typedef struct sd3_access_pattern {
    uint32_t site;
    sd3_movement movement;
    int64_t stride;      /**< In bytes: the step that it kept longest. 0 if it is irregular. */
    uint32_t reuse;      /**< SD3_REUSE_ bits. */
    uint32_t group;      /**< The site with the most accesses in its group. Without one, itself. */
    uint64_t accesses;   /**< Inner loops included; once for each invocation around them. */
    uint64_t iterations; /**< In which it ran. */
    uint64_t steps;
    uint64_t changes; /**< Steps that differ from the one before. */
    double lines;     /**< The mean step in cache lines, each counted as one at most. */
    SD3_ROOM(1);
} sd3_access_pattern;

/** Another order for the nest that a loop heads. */
typedef struct sd3_reordering {
    uint32_t depth;
    uint32_t written[SD3_MAX_ORDER_DEPTH]; /**< The loops as they are, outermost first. */
    uint32_t loops[SD3_MAX_ORDER_DEPTH];   /**< As they would be. */
    sd3_ruling ruling;
    /** The estimated cache cost of the nest as written, over that of this order. */
    double gain;
    bool parallel_outermost;  /**< Its first loop would be parallel, and today's is not. */
    bool serial_outermost;    /**< Today's first loop is parallel, and its own may not be. */
    const uint32_t *improved; /**< Sites that become fixed or unit-stride in the innermost loop. */
    size_t improved_count;
    SD3_ROOM(2);
} sd3_reordering;

typedef struct sd3_loop_locality {
    const sd3_access_pattern *patterns; /**< By site. */
    size_t pattern_count;
    /** Whichever exist of: the best legal order for the cache, a much better one that is not legal,
        and the best that moves a parallel loop outermost. */
    const sd3_reordering *reorderings;
    size_t reordering_count;
    SD3_ROOM(2);
} sd3_loop_locality;

struct sd3_locality {
    sd3_access_classes run;
    const sd3_access_classes *sites; /**< One for each of sd3_profile.sites, in that order. */
    const sd3_loop_locality *loops;  /**< Likewise for sd3_profile.loops. */
};

/** NULL if the site did not run in the loop, or the profile has no locality. */
SD3_API const sd3_access_pattern *sd3_find_pattern(const sd3_profile *profile, uint32_t loop,
                                                   uint32_t site);

/** The words that JSON profiles use, such as "unit"; NULL past the last. */
SD3_API const char *sd3_movement_name(sd3_movement movement);

/** Likewise for the reuse `1 << bit`. */
SD3_API const char *sd3_reuse_name(unsigned bit);

#ifdef __cplusplus
}
#endif

#endif
