/* nests.h - finding one's way in a valid nest, and the plain events that it stands for. */
#ifndef SD3_VOCABULARY_NESTS_H
#define SD3_VOCABULARY_NESTS_H

#include "base/compiler.h"
#include "base/kinds.h"

/* An event's address in these trips of the loops around it. */
static inline uint64_t value_at(const sd3_nest_event *event, const uint64_t *trips, unsigned levels)
{
    uint64_t value = event->address;
    for (unsigned level = 0; level < levels; level++)
        value += trips[level] * (uint64_t)event->steps[level];
    return value;
}

/* The SD3_END_LOOP of the loop whose SD3_BEGIN or SD3_ITER this is. */
static inline const sd3_nest_event *end_of_loop(const sd3_nest_event *event)
{
    for (int open = 1; open > 0; open += (event->kind == SD3_BEGIN) - (event->kind == SD3_END_LOOP))
        event++;
    return event;
}

/* A walk through a nest. Set `next` to its first event, and `level` to 0. */
struct unrolling {
    const sd3_nest_event *next;
    unsigned level;                     /* Loops that are open. It is over when this is 0 again. */
    uint64_t trips[SD3_MAX_NEST_DEPTH]; /* Theirs, from 0. */
    const sd3_nest_event *iters[SD3_MAX_NEST_DEPTH]; /* Or the SD3_BEGIN, before that. */
    uint64_t work[SD3_MAX_NEST_DEPTH];               /* That is due before each ends. */
};

/* Of a loop that begins here. All its work is counted in that one. */
static inline bool is_first_invocation(const struct unrolling *walk)
{
    for (unsigned level = 0; level < walk->level; level++)
        if (walk->trips[level] > 0)
            return false;
    return true;
}

/* At an SD3_BEGIN, such as the nest's first event. */
static ALWAYS_INLINE sd3_event unroll_begin(struct unrolling *walk)
{
    const sd3_nest_event *event = walk->iters[walk->level] = walk->next++;
    walk->work[walk->level] = is_first_invocation(walk) ? event->size : 0;
    walk->trips[walk->level++] = 0;
    return (sd3_event){.kind = SD3_BEGIN, .id = event->id};
}

/* At an SD3_ITER or an SD3_END_LOOP. */
static ALWAYS_INLINE sd3_event unroll_boundary(struct unrolling *walk, const sd3_nest_event *event)
{
    unsigned loop = walk->level - 1;
    if (event->kind == SD3_ITER) {
        walk->iters[loop] = event;
        if (event->size > 0)
            return (sd3_event){.kind = SD3_ITER};
        event = end_of_loop(event);
    } else if (++walk->trips[loop] < walk->iters[loop]->size) {
        walk->next = walk->iters[loop] + 1;
        return (sd3_event){.kind = SD3_ITER};
    }
    uint64_t work = walk->work[loop];
    walk->work[loop] = 0;
    walk->next = event + !work;
    walk->level -= !work;
    return (sd3_event){.kind = work ? SD3_WORK : SD3_END_LOOP, .size = work};
}

/* The walk has a loop open. */
static ALWAYS_INLINE sd3_event unroll_next(struct unrolling *walk)
{
    if (walk->next->kind == SD3_BEGIN)
        return unroll_begin(walk);
    const sd3_nest_event *event = walk->next++;
    if (takes_steps(event->kind))
        return (sd3_event){event->kind, event->id, value_at(event, walk->trips, walk->level),
                           event->size};
    if (event->kind == SD3_ITER || event->kind == SD3_END_LOOP)
        return unroll_boundary(walk, event);
    return (sd3_event){event->kind, event->id, 0, event->size};
}

#endif
