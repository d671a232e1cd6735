/*
 * regions.h - what a session with sd3_options.nests has seen of loop nests and calls: vectors,
 * witnesses, calling contexts and pairs of calls. All of it hangs from a profile, and lasts as
 * long.
 */
#ifndef SD3_REGIONS_H
#define SD3_REGIONS_H

#include <sd3/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_MAX_CONTEXTS 100000u         /**< Later ones are cut: see sd3_context. */
#define SD3_MAX_CONTEXT_LENGTH 256u      /**< So are those with more calls. */
#define SD3_MAX_RECURSION_CONTEXTS 1000u /**< So are later ones inside a recursive one. */
#define SD3_MAX_CALL_GAP 8u              /**< A call is paired with so many later ones. */

/** Where a sink's iteration lies from its source's, in the order that the loop counts. As bits. */
enum {
    SD3_DIRECTION_LATER = 1 << 0,  /**< `<` */
    SD3_DIRECTION_SAME = 1 << 1,   /**< `=` */
    SD3_DIRECTION_EARLIER = 1 << 2 /**< `>` */
};

/** One loop's part in a vector. A loop without SD3_INDEX events counts its trips. */
typedef struct sd3_component {
    uint32_t loop;
    uint32_t directions; /**< SD3_DIRECTION_ bits. */
    int64_t least;       /**< The sink's index minus the source's. Equal bounds are a constant. */
    int64_t greatest;
} sd3_component;

/**
 * A set of distance vectors: every choice from its components. It may hold more than happened.
 *
 * The first component is the loop that carries the dependence. The rest are the loops inside it
 * that hold both accesses with no call in between, SD3_MAX_NEST_DEPTH in all at most. The loops
 * around the first have distance 0, and are left out.
 */
typedef struct sd3_vector {
    const sd3_component *components;
    size_t depth;
} sd3_vector;

/**
 * A path of calls. Context 0 has none. A call that is on the path already leads back to its earlier
 * context, so recursion makes no new ones.
 */
typedef struct sd3_context {
    uint32_t parent; /**< A place in sd3_regions.contexts, before this one. */
    sd3_ref call;    /**< The site of the last call. */
    bool recursive;  /**< It also stands for paths that come back to its call. */
    bool cut;        /**< It also stands for longer paths, past one of the limits. */
    SD3_ROOM(1);
} sd3_context;

/** One end of a witness. */
typedef struct sd3_occasion {
    int64_t index;    /**< Of the carrying loop: its counter, or else its `iter` events less 1. */
    uint32_t context; /**< Of the access. */
} sd3_occasion;

/** One instance of a dependence: that of the first thread, the earliest sink, the lowest address
    and the latest source. */
typedef struct sd3_witness {
    uint64_t address;
    uint32_t thread;
    sd3_occasion source;
    sd3_occasion sink;
} sd3_witness;

/** The calls in the carrying loop's own function that lead to the two ends. None for an end that
    is in that function. */
typedef struct sd3_passage {
    sd3_ref source_call;
    sd3_ref sink_call;
} sd3_passage;

/** Of a carried dependence. */
struct sd3_dependence_detail {
    const sd3_vector *vectors; /**< By their loops, then by their directions. */
    size_t vector_count;
    const sd3_passage *passages; /**< Those with at least one call. */
    size_t passage_count;
    sd3_witness witness;
};

/** A loop's invocations in one context. */
typedef struct sd3_loop_context {
    uint32_t context;
    uint64_t invocations;
    uint64_t iterations;
    uint64_t most_iterations;
    const sd3_dependence *const *carried; /**< In the profile's order. */
    const sd3_witness *witnesses;         /**< One for each of those, from this context. */
    size_t carried_count;
    const sd3_hazard *const *hazards; /**< In the loop's order. */
    size_t hazard_count;
    /** Of these invocations alone. This and the rest mean what they do in sd3_loop. */
    sd3_verdict verdict;
    bool conditional;
    const char *const *clauses;
    size_t clause_count;
    const char *pragma; /**< For a copy of the loop that only such contexts run. */
    sd3_no_pragma no_pragma;
    SD3_ROOM(4);
} sd3_loop_context;

/** What any of a loop's invocations did, as bits. "Inner" loops are those with no call between. */
enum {
    SD3_RAN_UNINDEXED = 1 << 0,   /**< It had an iteration, but no SD3_INDEX. */
    SD3_RAN_UPWARD = 1 << 1,      /**< Its step was above 0. */
    SD3_RAN_DOWNWARD = 1 << 2,    /**< Its step was below 0. */
    SD3_RAN_VARIED_STEP = 1 << 3, /**< Two invocations differed in step, or one's SD3_INDEX had step
                                     0 or came late, and was ignored. */
    SD3_RAN_VARIED_START = 1 << 4, /**< Two in one invocation of the loop around it did in start. */
    SD3_RAN_VARIED_TRIPS =
        1 << 5, /**< Likewise in trips. Both are set if another loop ran there first. */
    SD3_RAN_SEVERAL_INNER = 1 << 6, /**< Different loops ran directly inside it. */
    SD3_RAN_INNER_TWICE = 1 << 7,   /**< One iteration began two invocations. */
    SD3_RAN_INNER_NEVER = 1 << 8,   /**< An iteration between two SD3_ITERs began none. */
    /** These three: outside its inner loops and calls. A lifetime event counts as a write. */
    SD3_RAN_OWN_READS = 1 << 9,
    SD3_RAN_OWN_WRITES = 1 << 10,
    SD3_RAN_OWN_CALLS = 1 << 11,
    SD3_RAN_SEVERAL_OUTER =
        1 << 12, /**< It ran directly inside different loops, or also in none. */
    /** Its last index fell short of an earlier invocation's, in one of the loop around it. */
    SD3_RAN_RECEDING_END = 1 << 13,
    /** It has an inner loop, and may have overwritten what its first line read before it began. */
    SD3_RAN_HEADING_OVERWRITTEN = 1 << 14
};

typedef struct sd3_nest_legality sd3_nest_legality; /* <sd3/nests.h> defines it. */

/** How a loop ran. */
struct sd3_loop_detail {
    sd3_ref outer; /**< The loop that it first ran directly inside, with no call between. */
    sd3_ref inner; /**< The first that ran directly inside it, likewise. */
    uint32_t ran;  /**< SD3_RAN_ bits. */
    int64_t step;  /**< Of its first invocation with an iteration; 1 without SD3_INDEX. */
    const sd3_loop_context *contexts; /**< By context. */
    size_t context_count;
    const sd3_nest_legality *legality;
};

/** Why a call cannot overlap what follows it. */
typedef enum sd3_conflict_kind {
    SD3_CONFLICT_NONE = 0,
    SD3_CONFLICT_DEPENDENCE = 1,
    SD3_CONFLICT_FREE = 2,   /**< What it accessed, at the source, is freed. There is no sink. */
    SD3_CONFLICT_HAZARD = 3, /**< The source's. I/O and hidden state also have a sink. */
    SD3_CONFLICT_UNWOUND = 4 /**< One of the calls did not return to its caller, or had a gap. */
} sd3_conflict_kind;

typedef struct sd3_conflict {
    sd3_conflict_kind kind;
    sd3_dependence_type type; /**< Of a dependence. */
    sd3_hazard_kind hazard;
    sd3_ref source;
    sd3_ref sink;
    uint64_t address;
} sd3_conflict;

/** Whether the first call of a pair may run as a task until the second has returned. */
typedef enum sd3_pair_verdict {
    /** The profile is incomplete, a call is unfinished, or the conflict only hides what the calls
     * did. */
    SD3_PAIR_UNKNOWN = 0,
    SD3_PAIR_INDEPENDENT = 1,
    SD3_PAIR_CONFLICTING = 2,   /**< The conflict orders them. */
    SD3_PAIR_RESULT_NEEDED = 3, /**< The first's `needed_by` does not let it last so long. */
    /** Every run was watched whole and had no conflict, but the profile's gaps may hold others. */
    SD3_PAIR_INDEPENDENT_WHERE_WATCHED = 4
} sd3_pair_verdict;

/**
 * Two calls that one activation of a function made in one iteration of its innermost open loop, if
 * it had one. They conflict if anything from the first's return to the second's depends on the
 * first.
 */
typedef struct sd3_call_pair {
    uint32_t first; /**< The sites of the calls. */
    uint32_t second;
    uint64_t runs;
    uint64_t conflicts;    /**< Runs that had one. */
    sd3_conflict conflict; /**< Of the earliest such run. */
    uint32_t widest_gap;   /**< 1 if the second was always the function's next call. */
    bool recursive;        /**< One of the calls was made inside itself. */
    /** Of each call, over the runs that were inside neither. Both count their callees. */
    uint64_t work[2];
    uint64_t accesses[2];
    /** Calls at the first site that no second followed. On those paths nothing was checked. */
    uint64_t unpaired;
    bool unfinished; /**< A call at either site, paired or not, was unwound or is still open. */
    sd3_pair_verdict verdict; /**< Assumptions do not change it. */
    SD3_ROOM(2);
} sd3_call_pair;

struct sd3_regions {
    /** Every call site that ran, and the sites in conflicts that sd3_profile.sites lacks. By id. */
    const sd3_site *calls;
    size_t call_count;
    const sd3_context *contexts; /**< Each before those in it, and siblings by call. */
    size_t context_count;
    const sd3_call_pair *pairs; /**< By first, then second. */
    size_t pair_count;
};

/** The site with this id in sd3_regions.calls, or NULL. */
SD3_API const sd3_site *sd3_find_call(const sd3_profile *profile, uint32_t id);

/** The words that JSON profiles use, such as "result-needed"; NULL past the last. */
SD3_API const char *sd3_pair_verdict_name(sd3_pair_verdict verdict);
SD3_API const char *sd3_conflict_name(sd3_conflict_kind kind);

/** Likewise for the SD3_RAN_ bit `1 << bit`. */
SD3_API const char *sd3_ran_name(unsigned bit);

#ifdef __cplusplus
}
#endif

#endif
