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

/** What is done, or could be, about something that a loop carries. */
typedef enum sd3_remedy {
    SD3_REMEDY_NONE = 0,
    SD3_REMEDY_CLAUSE = 1,        /**< One of the loop's clauses removes it. */
    SD3_REMEDY_ASSUMED = 2,       /**< An assumption leaves it out. */
    SD3_REMEDY_BUFFER = 3,        /**< Scratch storage: give each thread its own. */
    SD3_REMEDY_THREADPRIVATE = 4, /**< Static scratch storage: declare it `threadprivate`. */
    SD3_REMEDY_COPY = 5,          /**< Old values are overwritten: read from a copy. */
    SD3_REMEDY_ATOMIC = 6,        /**< Updates by one operator: make them atomic. */
    SD3_REMEDY_SCAN = 7           /**< A running total is used: compute it as a scan. */
} sd3_remedy;

/** The clauses that a variable needs, as bits. */
enum {
    SD3_CLAUSE_PRIVATE = 1 << 0,
    SD3_CLAUSE_FIRSTPRIVATE = 1 << 1,
    SD3_CLAUSE_LASTPRIVATE = 1 << 2,
    SD3_CLAUSE_LINEAR = 1 << 3,
    SD3_CLAUSE_REDUCTION = 1 << 4
};

/** Why no clause covers a variable. */
typedef enum sd3_obstacle {
    SD3_OBSTACLE_NONE = 0,
    SD3_OBSTACLE_UNCLASSIFIED = 1,  /**< The tracer could not tell how the loop uses it. */
    SD3_OBSTACLE_CARRIES_VALUE = 2, /**< It carries a value, and is no induction or reduction. */
    SD3_OBSTACLE_UNNAMEABLE = 3,    /**< No clause can name it. */
    SD3_OBSTACLE_STEP = 4,          /**< It is an induction that `linear` does not take. */
    /** Its value from before or after the loop is used, and iterations differ in what they assign.
     */
    SD3_OBSTACLE_PARTLY_ASSIGNED = 5,
    SD3_OBSTACLE_OTHER_NAMES = 6, /**< The loop may also reach it other than by its name. */
    SD3_OBSTACLE_RECURSION = 7,   /**< The loop runs inside itself, and the variable is shared. */
    SD3_OBSTACLE_TOO_LARGE = 8,   /**< No thread's stack would hold a copy. */
    /** It is only updated, but a reduction would not take its type or would change other elements.
     */
    SD3_OBSTACLE_UNREDUCIBLE = 9
} sd3_obstacle;

/** What to know of a variable's clause, as bits. */
enum {
    SD3_CAUTION_ROUNDING = 1 << 0, /**< A floating-point sum or product will round differently. */
    SD3_CAUTION_STACK = 1 << 1     /**< Its copy could overflow a thread's stack. */
};

/** Bytes of copies, for one loop, from which they get SD3_CAUTION_STACK. */
#define SD3_LARGE_STACK_USE (UINT64_C(1) << 20)

/** Why a parallel loop has no pragma. */
typedef enum sd3_no_pragma {
    SD3_NO_PRAGMA_NONE = 0,          /**< It has one, or is not parallel. */
    SD3_NO_PRAGMA_FORM = 1,          /**< Its form is SD3_FORM_OTHER. */
    SD3_NO_PRAGMA_ASSUMPTION = 2,    /**< It is parallel only once something is taken out. */
    SD3_NO_PRAGMA_COPIES_DIFFER = 3, /**< Compiled copies of it need different clauses. */
    SD3_NO_PRAGMA_EMPTY = 4, /**< Its counter is used afterwards, and it once had no iteration. */
    SD3_NO_PRAGMA_STACK = 5, /**< A thread's stack of the usual size would not hold its copies. */
    SD3_NO_PRAGMA_MACHINE_CODE = 6 /**< See SD3_LOOP_MACHINE_CODE. */
} sd3_no_pragma;

/** How much of a loop was analyzed. Anything but the first keeps it from being parallel. */
typedef enum sd3_coverage {
    SD3_WATCHED = 0,           /**< Every invocation that the tracer told of, from end to end. */
    SD3_WATCHED_SOMETIMES = 1, /**< Others ran unwatched: see SD3_UNWATCHED. */
    SD3_WATCHED_IN_PART = 2    /**< An invocation had a gap in it. */
} sd3_coverage;

/** What a saved profile says of swapping a loop with the one directly inside it. */
typedef enum sd3_stated_interchange {
    SD3_INTERCHANGE_UNSTATED = 0,
    SD3_INTERCHANGE_NO_PAIR = 1,
    SD3_INTERCHANGE_ILLEGAL = 2,
    SD3_INTERCHANGE_LEGAL = 3
} sd3_stated_interchange;

/* With sd3_options.nests. <sd3/regions.h> defines them. */
typedef struct sd3_dependence_detail sd3_dependence_detail;
typedef struct sd3_loop_detail sd3_loop_detail;
typedef struct sd3_regions sd3_regions;

typedef struct sd3_loop_tree sd3_loop_tree; /**< See <sd3/ranking.h>. */
typedef struct sd3_locality sd3_locality;   /**< See <sd3/locality.h>. */
typedef struct sd3_evidence sd3_evidence;   /**< See <sd3/evidence.h>. */

typedef struct sd3_site {
    uint32_t id;
    sd3_site_info info;
    uint64_t narrowest; /**< Its narrowest access in bytes, or 0 if it only made hazards. */
    uint32_t ordinal;   /**< How many sites were declared before it that are described alike. */
    SD3_ROOM(2);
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
    sd3_remedy remedy;  /**< If it is carried. */
    sd3_ref assumption; /**< With SD3_REMEDY_ASSUMED: its place in sd3_profile.assumptions. */
    const sd3_dependence_detail *detail; /**< With sd3_options.nests, if it is carried. */
    sd3_ref input;        /**< The first of sd3_profile.inputs that showed it, if there are any. */
    uint32_t input_count; /**< How many of those showed it. */
    SD3_ROOM(1);
} sd3_dependence;

typedef struct sd3_hazard {
    sd3_hazard_kind kind;
    uint32_t site;
    sd3_remedy remedy;  /**< SD3_REMEDY_ASSUMED or none. */
    sd3_ref assumption; /**< This and the next are as for a dependence. */
    sd3_ref input;
    SD3_ROOM(1);
} sd3_hazard;

typedef struct sd3_variable {
    /** As declared; but a variable in memory that the events show to be a reduction or a temporary
        has that role, and its operator. */
    sd3_variable_info info;
    /** The best verdict that it leaves its loop. In memory, its dependences speak for it instead.
     */
    sd3_verdict verdict;
    sd3_remedy remedy;
    uint32_t clauses; /**< SD3_CLAUSE_ bits, whatever the loop's verdict. */
    uint64_t size;    /**< In bytes at its largest, if it is in memory. Each thread gets a copy. */
    sd3_obstacle obstacle; /**< If it needs a clause and has none. */
    uint32_t cautions;     /**< SD3_CAUTION_ bits. */
    sd3_ref assumption;    /**< As for a dependence. */
    SD3_ROOM(2);
} sd3_variable;

/** What one invocation of a loop, inner loops included, has done to a byte. */
typedef enum sd3_byte_state {
    SD3_NO_ACCESS = 0,
    SD3_READ_ONLY = 1,
    SD3_WRITE_FIRST = 2, /**< Its first access was a write. */
    SD3_READ_WRITE = 3   /**< It was read first, and written later. */
} sd3_byte_state;
#define SD3_BYTE_STATES 4

/** The bytes of one object by state, summed over a loop's invocations and the blocks that each
 * touched. */
typedef struct sd3_footprint {
    /** None for bytes in no object, which go by the `variable` of the site that first used them. */
    sd3_ref object;
    uint32_t site;   /**< One that accessed it, whose `variable` is an expression for it. */
    uint64_t blocks; /**< Each counts once for each invocation that touched it. */
    uint64_t bytes[SD3_BYTE_STATES]; /**< By sd3_byte_state. They stop at UINT64_MAX. */
    SD3_ROOM(2);
} sd3_footprint;

/** What one of several merged runs showed of a loop, taken alone. */
typedef struct sd3_loop_run {
    uint32_t input; /**< A place in sd3_profile.inputs. */
    sd3_verdict verdict;
    uint64_t invocations;
    uint64_t iterations;
    uint64_t dependences; /**< How many of the loop's it showed. */
    SD3_ROOM(2);
} sd3_loop_run;

typedef struct sd3_loop {
    uint32_t id;
    sd3_loop_info info;
    uint64_t invocations;
    uint64_t empty_invocations; /**< Those with no `iter` event. */
    uint64_t iterations;        /**< `iter` events of all invocations. */
    uint64_t fewest_iterations; /**< `iter` events of the shortest invocation. */
    uint64_t most_iterations;   /**< `iter` events of the longest invocation. */
    uint64_t work;              /**< Inner loops included; recursion counts once. */
    uint64_t accesses;          /**< Counted as work is. */
    uint32_t threads;           /**< That ran it. */

    sd3_verdict verdict;
    const char *const *clauses; /**< One variable each; none unless the loop is parallel. */
    size_t clause_count;
    const char *pragma; /**< The whole directive, or NULL. */
    bool conditional;   /**< Without the session's assumptions, the verdict would be worse. */
    /** No invocation had enough iterations to show a dependence. False if a saved profile leaves
        open whether that is all that makes it unknown. */
    bool too_short;
    sd3_no_pragma no_pragma;

    const sd3_dependence *dependences; /**< This loop's stretch of sd3_profile.dependences. */
    size_t dependence_count;
    const sd3_hazard *hazards; /**< By kind, then site. */
    size_t hazard_count;
    const sd3_variable *variables; /**< By name. */
    size_t variable_count;
    const sd3_footprint *footprints; /**< With sd3_options.states. By object, then by name. */
    size_t footprint_count;
    sd3_coverage coverage;
    const sd3_loop_detail *detail; /**< With sd3_options.nests. */
    const sd3_loop_run *runs; /**< Those of sd3_profile.inputs in which it began, in that order. */
    size_t run_count;
    /** Rising places in sd3_profile.unexecuted: code that it could reach, and that its verdict says
        nothing of. A loop that is serial or renamable lists none. */
    const uint32_t *unexecuted;
    size_t unexecuted_count;
    sd3_stated_interchange stated_interchange; /**< Only if it was loaded, and has no `detail`. */
    SD3_ROOM(7);
} sd3_loop;

typedef enum sd3_assumption_kind {
    SD3_ASSUME_PURE = 0,  /**< The function has no effect, and reads nothing that a loop writes. */
    SD3_ASSUME_ABSENT = 1 /**< The variable, or the function's hidden state, is not there. */
} sd3_assumption_kind;

typedef struct sd3_assumption {
    sd3_assumption_kind kind;
    const char *name;
    bool used; /**< Something in a loop matched it. */
    SD3_ROOM(1);
} sd3_assumption;

/** What a run shows of a pragma, from best to worst. */
typedef enum sd3_outcome {
    SD3_CONFIRMED = 0, /**< Its iterations do not race, and its clauses suit them. */
    SD3_UNDECIDED = 1,
    SD3_REFUTED = 2
} sd3_outcome;

/** Something that keeps a pragma from being confirmed. */
typedef struct sd3_finding {
    sd3_outcome outcome;
    const char *reason;               /**< In words. */
    const char *variable;             /**< Or the function that is called, or NULL. */
    const char *clause;               /**< The one that the variable needs, or NULL. */
    const sd3_dependence *dependence; /**< One that shows it, or NULL. */
    SD3_ROOM(2);
} sd3_finding;

/** An OpenMP loop directive that the program has. */
typedef struct sd3_pragma {
    uint32_t id;
    const char *text;
    const char *file;
    uint32_t line;
    sd3_ref loop; /**< The outermost that it divides; none if that did not run. */
    sd3_outcome outcome;
    const sd3_finding *findings; /**< The worst first; one for each variable. */
    size_t finding_count;
    SD3_ROOM(2);
} sd3_pragma;

/** One of the runs that a merged profile adds up. */
typedef struct sd3_input {
    const char *name;
    bool complete;
    uint64_t work;
    uint64_t accesses;
    SD3_ROOM(2);
} sd3_input;

/** Which shares of the address space a profile covers, if it is not all. */
typedef struct sd3_shards {
    uint32_t count;
    const uint32_t *present; /**< Rising, each below `count`. */
    size_t present_count;
    uint64_t fingerprint; /**< Of the events. All shards of one run have the same. */
} sd3_shards;

typedef struct sd3_profile {
    bool complete; /**< False if events are missing or loops were open. */
    uint64_t work;
    uint64_t accesses;
    uint32_t threads; /**< That made events. */
    const sd3_assumption *assumptions;
    size_t assumption_count;
    const sd3_site *sites; /**< Those that made an access, or a hazard in a loop, by id. */
    size_t site_count;
    const sd3_loop *loops; /**< Those that began, by id. */
    size_t loop_count;
    /** By loop (SD3_NO_LOOP last), carried first, then type, source and sink. */
    const sd3_dependence *dependences;
    size_t dependence_count;
    const sd3_site *objects; /**< Variables, and all that an `object` field refers to, by id. */
    size_t object_count;
    bool has_states;           /**< The loops have their footprints. */
    const sd3_pragma *pragmas; /**< By file and line. */
    size_t pragma_count;
    /** Some of the run was left unwatched. The counts are of the rest, and there are no dependences
        outside loops. */
    bool has_gaps;
    const sd3_regions *regions; /**< With sd3_options.nests. */
    const sd3_loop_tree *tree;
    const sd3_locality *locality;   /**< With sd3_options.nests. */
    const sd3_source_info *sources; /**< Those declared, by file. */
    size_t source_count;
    /** Code that never ran and that some loop lists, once for each place, by file and line. */
    const sd3_site *unexecuted;
    size_t unexecuted_count;
    /** Declared code that ran and is not among `sites`, such as calls, for merging. Likewise. */
    const sd3_site *reached;
    size_t reached_count;
    const sd3_input *inputs; /**< None unless runs were merged. */
    size_t input_count;
    const sd3_shards *shards;     /**< NULL unless some are missing. Then no loop is parallel. */
    const sd3_evidence *evidence; /**< What merging needs besides. A saved profile may lack it. */
    unsigned cores; /**< If it was loaded, those it was saved for: the default of its reports. */
} sd3_profile;

/** Whether it has all of its runs: it is complete, and lacks no shard. */
SD3_API bool sd3_profile_is_whole(const sd3_profile *profile);

/** An empty profile for a reader of saved ones to fill, or NULL if memory ran out. */
SD3_API sd3_profile *sd3_profile_create(void);

/** Zeroed items that last as long as @p profile, or NULL if memory ran out. */
SD3_API void *sd3_profile_allocate(sd3_profile *profile, size_t count, size_t item_size);

/** NULL is fine. */
SD3_API void sd3_profile_destroy(sd3_profile *profile);

/** The site with this id, or NULL. */
SD3_API const sd3_site *sd3_find_site(const sd3_profile *profile, uint32_t id);

/** The object that @p object refers to, or NULL. */
SD3_API const sd3_site *sd3_find_object(const sd3_profile *profile, sd3_ref object);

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

/** Whether what has this remedy no longer counts against its loop. */
SD3_API bool sd3_remedy_removes(sd3_remedy remedy);

/** "RAW", "WAR" or "WAW"; NULL for any other value. */
SD3_API const char *sd3_dependence_type_name(sd3_dependence_type type);

/** "parallel", "unknown", "renamable" or "serial"; NULL for any other value. */
SD3_API const char *sd3_verdict_name(sd3_verdict verdict);

/** The words that text traces and JSON profiles use, such as "early-exit"; NULL past the last. */
SD3_API const char *sd3_hazard_name(sd3_hazard_kind kind);
SD3_API const char *sd3_role_name(sd3_variable_role role);
SD3_API const char *sd3_operator_name(sd3_operator op);
SD3_API const char *sd3_remedy_name(sd3_remedy remedy);
SD3_API const char *sd3_form_name(sd3_loop_form form);
SD3_API const char *sd3_outcome_name(sd3_outcome outcome);
SD3_API const char *sd3_openmp_kind_name(sd3_openmp_kind kind);
SD3_API const char *sd3_assumption_name(sd3_assumption_kind kind);
SD3_API const char *sd3_obstacle_name(sd3_obstacle obstacle);
SD3_API const char *sd3_no_pragma_name(sd3_no_pragma cause);
SD3_API const char *sd3_coverage_name(sd3_coverage coverage);

/** The cause as a phrase about the loop, such as "its compiled copies need different clauses". */
SD3_API const char *sd3_no_pragma_reason(sd3_no_pragma cause);

/** Likewise for the flag `1 << bit`. */
SD3_API const char *sd3_site_flag_name(unsigned bit);
SD3_API const char *sd3_loop_flag_name(unsigned bit);
SD3_API const char *sd3_clause_name(unsigned bit);
SD3_API const char *sd3_variable_flag_name(unsigned bit);
SD3_API const char *sd3_caution_name(unsigned bit);
SD3_API const char *sd3_openmp_flag_name(unsigned bit);

#ifdef __cplusplus
}
#endif

#endif
