/*
 * nest.h - the open invocations as the router sees them, and the finished ones that runs still
 * name.
 *
 * A run dates its accesses by (invocation, iteration), so that the iteration can be affine in the
 * element. An invocation gets a node only when a run needs one. A finished invocation's node names
 * its parent and the parent's iteration, which is all that later accesses can tell of its time.
 */
#ifndef SD3_ENGINE_NEST_H
#define SD3_ENGINE_NEST_H

#include "base/array.h"
#include "engine/common/records.h"

/* Level 0 stands for no loop, never iterates, and has node 0. Elsewhere node 0 means none yet. */
struct level {
    uint64_t iteration;
    uint32_t loop;
    uint32_t node;
    uint64_t serial; /* The nest's `begun` once it began. */
};

struct nest_node {
    uint32_t level;
    uint32_t parent;
    uint64_t parent_iteration;
};

struct nest {
    struct level *top;
    ARRAY_OF(struct level) levels;
    ARRAY_OF(struct nest_node) nodes;
    uint64_t begun;       /* Invocations so far. */
    uint64_t collections; /* Times that finished nodes were dropped. */
};

/* One site's access to each element of a run: to element k in iteration `iteration + k * slope`,
   modulo 2^64. With a slope, all those iterations are over by the time of the next access. */
struct visit {
    uint32_t site;
    uint32_t node;
    uint64_t iteration;
    uint64_t slope;
};

/* Functions that return false have run out of memory. */
bool sd3i_nest_init(struct nest *nest);
void sd3i_nest_destroy(struct nest *nest);

/* Gives every open invocation a node. */
bool sd3i_nest_name_levels(struct nest *nest);

/* Redates a visit to a finished invocation to the innermost open one that holds it. */
void sd3i_nest_redate(struct nest *nest, struct visit *visit);

/* Leaves only the nodes of named levels, each numbered as its level. Every visit must have been
   resolved and given its level as its node. */
void sd3i_nest_drop_finished(struct nest *nest);

static inline size_t nest_depth(const struct nest *nest)
{
    return (size_t)(nest->top - nest->levels.items);
}

static inline bool nest_is_open(const struct nest *nest, uint32_t node)
{
    const struct level *level = nest->levels.items + nest->nodes.items[node].level;
    return level <= nest->top && level->node == node;
}

/* Dates a visit by the innermost open invocation that holds it. Returns that one's level. */
static inline uint32_t nest_resolve(struct nest *nest, struct visit *visit)
{
    if (!nest_is_open(nest, visit->node))
        sd3i_nest_redate(nest, visit);
    return nest->nodes.items[visit->node].level;
}

static inline bool nest_begin(struct nest *nest, uint32_t loop)
{
    size_t depth = nest_depth(nest) + 1;
    if (!ARRAY_RESERVE(nest->levels, depth + 1))
        return false;
    nest->top = nest->levels.items + depth;
    *nest->top = (struct level){.loop = loop, .serial = ++nest->begun};
    return true;
}

/* An access in the current iteration of the innermost loop, which must have a node. */
static inline struct visit nest_present(const struct nest *nest, uint32_t site)
{
    return (struct visit){site, nest->top->node, nest->top->iteration, 0};
}

static inline uint64_t visit_iteration(const struct visit *visit, uint64_t k)
{
    return visit->iteration + k * visit->slope;
}

#endif
