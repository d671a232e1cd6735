/*
 * lineage.h - one thread's invocations and calls, open and past.
 *
 * A past access is a *mark*: its node, that node's trip and its site. A node lives while a mark, a
 * child or the stack refers to it. A trip is the number of `iter` events so far, and 0 in a call.
 */
#ifndef SD3_REGIONS_LINEAGE_H
#define SD3_REGIONS_LINEAGE_H

#include "engine/common/records.h"
#include "regions/findings.h"

enum {
    NO_NODE = 0,
    TRAIL_SLOTS = 512
};

struct node {
    uint32_t references;
    uint32_t parent; /* Of a vacant node: the next vacant one. */
    uint32_t jump;   /* An ancestor, spaced so that any is found in logarithmic time. */
    uint32_t level;  /* Its place on the stack. The root's is 0. */
    uint32_t calls;  /* On the way from the root, itself included. */
    uint32_t id;     /* A loop, or a call's site. */
    uint32_t context;
    bool is_loop;
    bool open;
    uint64_t parent_trip;
    uint64_t origin; /* The index in trip t is origin + t * step, modulo 2^64. */
    uint64_t step;
};

struct mark {
    uint64_t stamp; /* The trip, above the site. */
    uint32_t node;
};

/* An open node. */
struct frame {
    uint32_t node;
    uint32_t loop;   /* As loop_code gives it, or 0 in a call and at the root. */
    uint64_t serial; /* No two frames have the same. */
    uint64_t trip;
    uint64_t index;
    uint32_t calls;
    uint32_t place;      /* Of a loop, in the findings. */
    uint32_t loop_level; /* Of the innermost loop, itself included, or 0. */
    uint32_t same_site;  /* Of a call: the level of the one before it from its site, or 0. */

    size_t first_sibling; /* For pairs.h: where its finished calls start. */
    uint64_t work;        /* These three are the thread's counts as it opened. */
    uint64_t accesses;
    uint64_t hazards;

    uint32_t noted; /* For shapes.h: SD3_RAN_ bits that its loop is known to have. */
    bool indexed;
    bool inner_began; /* In this iteration. */
    struct {
        sd3_ref loop; /* The first that ended in it. */
        uint64_t origin;
        uint64_t trips;
        bool has_run;  /* One had an iteration. */
        uint64_t last; /* The last index of the latest that did. */
    } inner;
};

/* The way from the innermost open node that holds a node down to that one. It stands while the
   holder is open. */
struct trail {
    uint32_t node;
    uint32_t level; /* The holder's. */
    uint64_t serial;
    uint64_t edition; /* No two tracings have the same, and none has 0. */
    uint32_t child;   /* Of the holder, or none if the node is open. */
    sd3_ref call;     /* The first on the way, if the holder is a loop. */
    uint32_t depth;   /* Loops from the holder on, as far as a vector goes. */
    uint64_t trip;    /* The holder's, if there is a child. */
    uint64_t digest;  /* Of the level, the call and the loops. */
    /* What each of the node's trips adds to the last index: its step if it is that loop, else 0. */
    uint64_t step;
    uint32_t loops[SD3_MAX_NEST_DEPTH]; /* As loop_code gives them; 0 past the depth. */
    uint64_t indices[SD3_MAX_NEST_DEPTH];
};

struct lineage {
    ARRAY_OF(struct node) nodes;
    uint32_t vacant;
    ARRAY_OF(struct frame) stack;
    ARRAY_OF(uint32_t) calls; /* The sites of the open ones. */
    uint64_t serials;
    struct trail trails[TRAIL_SLOTS]; /* By node. */
};

/* Opens the root of a lineage that is all zero. False means that memory ran out, here and below. */
bool sd3i_lineage_init(struct lineage *lineage);
void sd3i_lineage_destroy(struct lineage *lineage);

bool sd3i_lineage_open(struct lineage *lineage, bool is_loop, uint32_t id, uint32_t context);
void sd3i_lineage_close(struct lineage *lineage);

/* Gives the innermost node, a loop before its first `iter`, a counter. The step is not 0. */
void sd3i_lineage_set_counter(struct lineage *lineage, uint64_t start, uint64_t step);

/* Gives every frame but the root's a new node, so that no earlier mark lies in it. */
bool sd3i_lineage_renew(struct lineage *lineage);

void sd3i_lineage_drop(struct lineage *lineage, uint32_t node);
void sd3i_lineage_trace(struct lineage *lineage, uint32_t node, struct trail *trail);

/* A loop and its way of counting. Never 0. */
static inline uint32_t loop_code(uint32_t loop, uint64_t step)
{
    return SD3_REF(loop) << 1 | ((int64_t)step < 0);
}

static inline uint32_t loop_of_code(uint32_t code)
{
    return SD3_REF_ID(code >> 1);
}

static inline uint32_t mark_site(struct mark mark)
{
    return mark.stamp & SITE_MASK;
}

static inline uint64_t mark_trip(struct mark mark)
{
    return mark.stamp >> SITE_BITS;
}

static inline struct frame *top_frame(const struct lineage *lineage)
{
    return &lineage->stack.items[lineage->stack.count - 1];
}

static inline struct mark mark_now(const struct lineage *lineage, uint32_t site)
{
    return (struct mark){top_frame(lineage)->trip << SITE_BITS | site, top_frame(lineage)->node};
}

static inline void retain_node(struct lineage *lineage, uint32_t node)
{
    lineage->nodes.items[node].references++;
}

static inline void release_node(struct lineage *lineage, uint32_t node)
{
    if (UNLIKELY(--lineage->nodes.items[node].references == 0))
        sd3i_lineage_drop(lineage, node);
}

/* It lasts until the next call. */
static inline const struct trail *trail_of(struct lineage *lineage, uint32_t node)
{
    struct trail *trail = &lineage->trails[node % TRAIL_SLOTS];
    if (UNLIKELY(trail->node != node || trail->level >= lineage->stack.count ||
                 lineage->stack.items[trail->level].serial != trail->serial))
        sd3i_lineage_trace(lineage, node, trail);
    return trail;
}

/* Whether a mark lies in an earlier iteration of its trail's holder. */
static inline bool is_carried(const struct lineage *lineage, const struct trail *trail,
                              struct mark mark)
{
    return (trail->child ? trail->trip : mark_trip(mark)) !=
           lineage->stack.items[trail->level].trip;
}

#endif
