/*
 * nests.h - how the iterations of each loop nest may be reordered: interchange, tiling, collapse,
 * SIMD and DOACROSS. With sd3_options.nests, each loop has it in `detail->legality`.
 *
 * Like a verdict, all of it holds for the inputs that were run.
 */
#ifndef SD3_NESTS_H
#define SD3_NESTS_H

#include <sd3/regions.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_MAX_ORDER_DEPTH 5u /**< Orders are listed for so many loops of a nest. */
#define SD3_MAX_OUTER_LEVELS                                            \
    32u /**< Reports show a vector's zeros for so many loops around it. \
         */

typedef enum sd3_refusal_kind {
    SD3_REFUSAL_NONE = 0,
    SD3_REFUSAL_DEPENDENCE = 1, /**< Its sink could run before its source. */
    SD3_REFUSAL_IMPERFECT = 2,  /**< The loop's body is not just one loop. */
    SD3_REFUSAL_BOUNDS = 3,     /**< The loop's bounds or step vary in a way that does not suit. */
    SD3_REFUSAL_VARIABLE = 4,   /**< A variable's value depends on the order. */
    SD3_REFUSAL_HAZARD = 5,     /**< An early exit, or another hazard. */
    SD3_REFUSAL_INCOMPLETE = 6, /**< The profile is. */
    SD3_REFUSAL_UNWATCHED = 7,  /**< Some of the loop's run was. */
    SD3_REFUSAL_TOO_SHORT = 8,  /**< The loop never had two iterations. */
    SD3_REFUSAL_NO_COUNTER = 9, /**< The loop has no counter, or the tracer did not give it. */
    SD3_REFUSAL_PRAGMA = 10,    /**< No OpenMP directive can say it. */
    SD3_REFUSAL_DISTANCE = 11   /**< A dependence's distance is not constant. */
} sd3_refusal_kind;

/** The first reason found why something is not allowed. All zero if there is none. */
typedef struct sd3_refusal {
    sd3_refusal_kind kind;
    uint32_t loop;                    /**< The one that it concerns. */
    const char *reason;               /**< In words. */
    const sd3_dependence *dependence; /**< These four are NULL where they do not apply. */
    const sd3_vector *vector;
    const sd3_variable *variable;
    const sd3_hazard *hazard;
} sd3_refusal;

/** What to know of a legal reordering, as bits. */
enum {
    SD3_NOTE_ROUNDING = 1 << 0, /**< A floating-point sum or product will round differently. */
    SD3_NOTE_BOUNDS = 1 << 1,   /**< Bounds use an outer loop's counter, and must be rewritten. */
    SD3_NOTE_ASSUMED = 1 << 2,  /**< It relies on one of the profile's assumptions. */
    /** A DOACROSS sink in C lies ahead in an inner loop, and has no guard because the tracer did
        not give that loop's test. Past the loop's end, clang 19 waits for ever. */
    SD3_NOTE_SINK_AHEAD = 1 << 3
};

typedef struct sd3_ruling {
    bool legal;
    uint32_t notes;      /**< SD3_NOTE_ bits, if it is legal. */
    sd3_refusal refusal; /**< If it is not. */
} sd3_ruling;

/** A legal order of a nest. */
typedef struct sd3_order {
    /** Places in sd3_nest_legality.loops, outermost first. Those past the nest's depth stay. */
    uint8_t places[SD3_MAX_ORDER_DEPTH];
    uint32_t notes; /**< SD3_NOTE_ bits. */
} sd3_order;

/** The first loops of a nest, as many as some treatment can take. */
typedef struct sd3_band {
    uint32_t depth;
    uint32_t notes;      /**< SD3_NOTE_ bits. */
    const char *pragma;  /**< The whole directive for the first loop, or NULL. */
    sd3_refusal refusal; /**< Why it is no deeper, if it has a loop inside it or is empty. */
} sd3_band;

/** `omp simd` on one loop. */
typedef struct sd3_simd {
    sd3_ruling ruling;
    uint64_t safelen;   /**< The least carried distance in iterations, or 0 if there is none. */
    const char *pragma; /**< If it is legal, and OpenMP can take the loop as it is written. */
} sd3_simd;

/** A nest as a pipeline. The texts are whole lines. */
typedef struct sd3_doacross {
    sd3_ruling ruling;
    uint32_t depth;     /**< The n of `ordered(n)`. */
    const char *pragma; /**< Goes above the first loop. */
    const char
        *wait; /**< Goes first in the body of the last. Its lines are the sinks and their guards. */
    const char *post; /**< Goes last in it. */
} sd3_doacross;

/** Iterations with the same sum of factor * counter / step are independent, and the sums may run in
    rising order. A loop without a counter counts its trips. */
typedef struct sd3_wavefront {
    sd3_ruling ruling;
    uint32_t depth;
    uint64_t factors[SD3_MAX_NEST_DEPTH];
} sd3_wavefront;

/** Of the nest that a loop heads. The loops around it stay as they are. */
struct sd3_nest_legality {
    const char *label; /**< What reasons call the loop: its counter, name, line or id. */
    /** The loop whose text holds it. In a bare trace, the only one that it ran directly inside. */
    sd3_ref outer;

    /** The perfect nest: the loop, then each that is the whole body of the one before. */
    uint32_t loops[SD3_MAX_NEST_DEPTH];
    uint32_t depth;

    sd3_ref inner;           /**< The one loop directly inside it. None if it has 0 or several. */
    sd3_ruling interchange;  /**< With `inner`, if there is one. */
    const sd3_order *orders; /**< In lexicographic order, so the first is the nest as written. */
    size_t order_count;
    sd3_band tiling;   /**< Fully permutable loops. It has at least the first. */
    sd3_band collapse; /**< Loops that are parallel together. It has a pragma from 2 on. */
    sd3_simd simd;
    /** Only for a loop that is `serial` or `renamable`; otherwise all zero. */
    sd3_doacross doacross;
    sd3_wavefront wavefront;
};

typedef struct sd3_vector_text {
    char text[512];
} sd3_vector_text;

/**
 * A vector as in `(0, 1, -1)` or `(<, *)`: distances where they are constant, else directions.
 * If a distance runs against its direction, as where a loop counts down, both: `(-1) = (<)`.
 *
 * @param zeros  How many loops around the vector's first to show, up to SD3_MAX_OUTER_LEVELS.
 */
SD3_API sd3_vector_text sd3_write_vector(const sd3_vector *vector, size_t zeros);

/** "<", "=", ">", "<=", ">=" or "*", for SD3_DIRECTION_ bits. */
SD3_API const char *sd3_direction_name(uint32_t directions);

/** The words that JSON profiles use, such as "too-short"; NULL past the last. */
SD3_API const char *sd3_refusal_name(sd3_refusal_kind kind);

/** Likewise for the note `1 << bit`. */
SD3_API const char *sd3_note_name(unsigned bit);

#ifdef __cplusplus
}
#endif

#endif
