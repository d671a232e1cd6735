/*
 * detector.h - finds strides in single accesses, and holds them back to make segments.
 *
 * Each position in the innermost loop's body has the state machine of the paper's Fig. 6, moved on
 * by the iterations that it has seen: a first address, a stride learned from the second, weak once
 * the third agrees, and strong when it has lasted a segment's length. A position that breaks a
 * stride before then makes points from there on. One that breaks a strong stride, as at the end of
 * a row, ends the segment and starts the next. Unlike the paper's, these strides are strict, and
 * keyed by position, so that a site may occur twice in a body.
 *
 * A loop whose bodies keep differing is left alone for more and more iterations between tries.
 */
#ifndef SD3_ENGINE_ROUTING_DETECTOR_H
#define SD3_ENGINE_ROUTING_DETECTOR_H

#include "engine/routing/segment.h"

enum {
    MOST_POSITIONS = 256,
    MOST_IRREGULAR = 32,
    /* Irregular addresses must be stored, so a segment that has any is at most this long. */
    IRREGULAR_ITERATIONS = 1024
};

_Static_assert(LONG_SEGMENT - IRREGULAR_ITERATIONS >= 0, "a long segment has only strides");

/* What the next access at one position is expected to be. */
struct prediction {
    uint64_t address;
    uint64_t step;
    uint32_t site_and_kind;
    uint32_t size;      /* 0 after the last position, where nothing is expected. */
    uint64_t *recorded; /* If the position is irregular, its address in each iteration. */
};

/* How well a loop has kept to strides. */
struct habit {
    uint16_t failures; /* In a row. */
    uint16_t vain_segments;
    uint32_t rest; /* Iterations to let pass before the next try. */
    /* The same for the gatherer, which counts invocations. */
    uint16_t gathering_failures;
    uint16_t pause;
    bool alternates; /* It is gathered two iterations at a time. */
};

struct detector {
    /* NULL while resting. Otherwise the accesses before it, and `iterations` whole bodies before
       them, are being held back. In the first iteration it is always the end of the body. */
    struct prediction *expected;
    struct prediction *first; /* Of `body`, unless the gatherer has lent its own. */
    uint64_t iterations;
    uint64_t quick_iterations; /* Until this many, a complete body needs only to be counted. */
    struct habit *habit;       /* Of the innermost loop. */

    struct prediction body[MOST_POSITIONS + 1];
    struct stream streams[MOST_POSITIONS]; /* The first iteration's accesses. */
    size_t length;
    size_t irregular_count;
    uint64_t (*irregular)[IRREGULAR_ITERATIONS];
    ARRAY_OF(struct habit) habits; /* By loop. */
    struct segmenter segmenter;
};

/* False if memory ran out; sd3i_detector_destroy is needed either way. */
bool sd3i_detector_init(struct detector *detector);
void sd3i_detector_destroy(struct detector *detector);

void sd3i_detector_access(struct detector *detector, struct router *router,
                          const sd3_event *access);
void sd3i_detector_iter(struct detector *detector, struct router *router);

/* Ends a rest, at the start of an iteration. */
void sd3i_detector_observe(struct detector *detector);

/* While not resting: passes on all that is held back by a loop that is ending. */
void sd3i_detector_finish_loop(struct detector *detector, struct router *router);

/* Passes on all that is held back, and rests until the next iteration. */
void sd3i_detector_interrupt(struct detector *detector, struct router *router);

/* An iteration is starting, during a rest. */
static inline void detector_rest_or_observe(struct detector *detector)
{
    if (detector->habit->rest > 0)
        detector->habit->rest--;
    else
        sd3i_detector_observe(detector);
}

/* Whether this invocation of a loop is left to the detector, and not gathered. */
static inline bool detector_pauses(struct detector *detector, uint32_t loop)
{
    if (loop >= detector->habits.capacity || detector->habits.items[loop].pause == 0)
        return false;
    detector->habits.items[loop].pause--;
    return true;
}

/* The loop must have a habit. */
static inline void detector_begin(struct detector *detector, struct router *router, uint32_t loop)
{
    if (detector->expected)
        sd3i_detector_interrupt(detector, router);
    router_begin(router, loop);
    detector->habit = &detector->habits.items[loop];
    detector_rest_or_observe(detector);
}

/* Rests in the router's innermost loop, with nothing held back. */
static inline void detector_resume(struct detector *detector, const struct router *router)
{
    uint32_t loop = router->runs.nest.top->loop;
    detector->expected = NULL;
    detector->habit = loop == SD3_NO_LOOP ? NULL : &detector->habits.items[loop];
}

static inline void detector_end(struct detector *detector, struct router *router)
{
    if (detector->expected)
        sd3i_detector_finish_loop(detector, router);
    router_end(router);
    detector_resume(detector, router);
}

static inline uint32_t site_and_kind(uint32_t site, uint32_t kind)
{
    return site * 2 + kind;
}

/* While not resting: holds back an access that was predicted, or else returns false. */
static ALWAYS_INLINE bool detector_try_access(struct detector *detector, uint32_t site,
                                              uint32_t kind, uint64_t address, uint64_t size)
{
    struct prediction *expected = detector->expected;
    if (expected->site_and_kind != site_and_kind(site, kind) || expected->size != size ||
        size - 1 > ~address)
        return false;
    if (expected->recorded)
        expected->recorded[detector->iterations] = address;
    else if (LIKELY(expected->address == address))
        expected->address += expected->step;
    else
        return false;
    detector->expected++;
    return true;
}

/* While not resting: counts an iteration whose body was as predicted, or else returns false. */
static ALWAYS_INLINE bool detector_try_iter(struct detector *detector)
{
    if (detector->expected->size != 0 || detector->iterations >= detector->quick_iterations)
        return false;
    detector->iterations++;
    detector->expected = detector->first;
    return true;
}

#endif
