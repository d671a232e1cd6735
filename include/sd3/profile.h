/*
 * profile.h - the result: plain, read-only structs and direct queries.
 *
 * A profile depends on the events alone, down to its order. Everything that it points to lasts
 * until sd3_profile_destroy. Any number of threads may read it.
 */
#ifndef SD3_PROFILE_H
#define SD3_PROFILE_H

#include <sd3/events.h>
#include <sd3/status.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The loop of a dependence whose accesses share no invocation. */
#define SD3_NO_LOOP UINT32_MAX

typedef enum sd3_dependence_type {
    SD3_RAW = 0,
    SD3_WAR = 1,
    SD3_WAW = 2
} sd3_dependence_type;

/** From best to worst. */
typedef enum sd3_verdict {
    SD3_PARALLEL = 0,  /**< Iterations may run in any order, given the clauses. */
    SD3_UNKNOWN = 1,   /**< Too little was seen. */
    SD3_RENAMABLE = 2, /**< Only the reuse of storage orders the iterations. */
    SD3_SERIAL = 3     /**< A value or an effect orders the iterations. */
} sd3_verdict;

typedef struct sd3_site {
    uint32_t id;
    sd3_site_info info;
    uint64_t narrowest; /**< Its narrowest access in bytes, or 0 if it only made hazards. */
} sd3_site;

typedef struct sd3_dependence {
    sd3_dependence_type type;
    uint32_t source; /**< The site of the earlier access. */
    uint32_t sink;   /**< The site of the later access. */
    uint32_t loop;   /**< The innermost loop that holds both, or SD3_NO_LOOP. */
    bool carried;    /**< They lie in different iterations of that loop. */
    uint64_t bytes;  /**< Byte-level dependences that this record stands for. */
    uint64_t count;  /**< Bytes over the narrowest access of either site, rounded up. */
    uint64_t min_distance;
    uint64_t max_distance;
} sd3_dependence;

typedef struct sd3_hazard {
    sd3_hazard_kind kind;
    uint32_t site;
} sd3_hazard;

typedef struct sd3_scalar {
    sd3_scalar_info info;
    sd3_verdict verdict; /**< The best verdict that this scalar leaves its loop. */
} sd3_scalar;

typedef struct sd3_loop {
    uint32_t id;
    sd3_loop_info info;
    uint64_t invocations;
    uint64_t iterations;        /**< `iter` events of all invocations. */
    uint64_t fewest_iterations; /**< `iter` events of the shortest invocation. */
    uint64_t most_iterations;   /**< `iter` events of the longest invocation. */
    uint64_t work;              /**< Inner loops included; recursion counts once. */
    uint64_t accesses;          /**< Counted as work is. */

    sd3_verdict verdict;
    const char *const *clauses; /**< One variable each; none unless the loop is parallel. */
    size_t clause_count;
    const char *pragma; /**< The whole directive, or NULL. */

    const sd3_dependence *dependences; /**< This loop's stretch of sd3_profile.dependences. */
    size_t dependence_count;
    const sd3_hazard *hazards; /**< By kind, then site. */
    size_t hazard_count;
    const sd3_scalar *scalars; /**< By name. */
    size_t scalar_count;
} sd3_loop;

typedef struct sd3_profile {
    bool complete; /**< False if events are missing or loops were open. */
    uint64_t work;
    uint64_t accesses;
    const sd3_site *sites; /**< Those that made an access or a hazard, by id. */
    size_t site_count;
    const sd3_loop *loops; /**< Those that began, by id. */
    size_t loop_count;
    /** By loop (SD3_NO_LOOP last), carried first, then type, source and sink. */
    const sd3_dependence *dependences;
    size_t dependence_count;
} sd3_profile;

/** NULL is fine. */
SD3_API void sd3_profile_destroy(sd3_profile *profile);

/** The site with this id, or NULL. */
SD3_API const sd3_site *sd3_find_site(const sd3_profile *profile, uint32_t id);

/** The loop with this id, or NULL if it never began. */
SD3_API const sd3_loop *sd3_find_loop(const sd3_profile *profile, uint32_t id);

/** The dependence from @p source to @p sink that @p loop carries, or NULL. */
SD3_API const sd3_dependence *sd3_find_carried(const sd3_profile *profile, uint32_t loop,
                                               sd3_dependence_type type, uint32_t source,
                                               uint32_t sink);

/** The dependence within one iteration of @p loop, which may be SD3_NO_LOOP, or NULL. */
SD3_API const sd3_dependence *sd3_find_independent(const sd3_profile *profile, uint32_t loop,
                                                   sd3_dependence_type type, uint32_t source,
                                                   uint32_t sink);

/** "RAW", "WAR" or "WAW"; NULL for any other value. */
SD3_API const char *sd3_dependence_type_name(sd3_dependence_type type);

/** "parallel", "unknown", "renamable" or "serial"; NULL for any other value. */
SD3_API const char *sd3_verdict_name(sd3_verdict verdict);

/** The words that text traces and JSON profiles use, such as "early-exit"; NULL past the last. */
SD3_API const char *sd3_hazard_name(sd3_hazard_kind kind);
SD3_API const char *sd3_role_name(sd3_scalar_role role);
SD3_API const char *sd3_operator_name(sd3_operator op);
SD3_API const char *sd3_form_name(sd3_loop_form form);

#ifdef __cplusplus
}
#endif

#endif
