/*
 * tally.h - the part of a profile that needs no dependence analysis: names, trip counts, work and
 * hazards. It is kept once, in front of either engine.
 *
 * Events have been validated. Functions that return false have run out of memory.
 */
#ifndef SD3_PROFILE_TALLY_H
#define SD3_PROFILE_TALLY_H

#include "base/array.h"
#include "base/compiler.h"
#include "base/id_set.h"
#include "base/loop_tree.h"

#include <sd3/evidence.h>
#include <sd3/ranking.h>

enum {
    CUT_NODE = 1, /* Of the tree. It stands for all that there was no room for. */
    FIRST_LOOP_NODE = 2
};

/* The engines know accesses by channel: a site, and the watched variable that it hit, if any. */
struct channel {
    uint32_t site;
    sd3_ref object;
    bool is_birth; /* Not an access: the site made its variable, and so wrote its first value. */
    uint32_t next; /* 1 + the site's next channel that has an object. */
    uint64_t time; /* As in `hazard_time`. */
};

/* What every access needs of its site. */
struct site_use {
    uint64_t narrowest; /* 0 before its first access. */
    uint32_t channel;   /* With no object. Valid from the first access on. */
    uint32_t others;    /* 1 + its first other channel. */
};

struct site_tally {
    sd3_site_info info;
    /* For each kind, `invocations` at the latest hazard: older open invocations have it already. */
    uint64_t hazard_time[SD3_HAZARD_LATE_FREE];
    uint64_t largest; /* Of the variables that it made. */
    bool has_run;     /* It made a hazard, or was said to have run. */
    id_set makers;    /* The threads in which it made one. */
};

struct loop_tally {
    uint32_t open;        /* Invocations that the current thread has open. */
    sd3_ref last_parent;  /* Known to be in `parents`, unless none. */
    uint32_t last_thread; /* 1 + a thread known to be in `threads`. */
    uint32_t outer_node;  /* Begun in this node of the tree, it has `node`, unless that is 0. */
    uint32_t node;
    bool has_objects;       /* One of its variables is in memory. */
    uint64_t outer_context; /* Begun in this context, it makes `context`, unless that is 0. */
    uint64_t context;
    sd3_loop totals; /* Its info, and the counts of finished invocations. */
    id_set parents;  /* Loops that it has run directly inside. */
    id_set threads;
    id_set hazards;  /* As packed by hazard_key. */
    id_set channels; /* If `has_objects`: those with an object that ran inside it. */
    ARRAY_OF(sd3_variable_info) variables;
};

/* An open invocation, and the tally's counters when it began. */
struct invocation_tally {
    uint32_t loop;
    uint32_t node;
    uint64_t invocations;
    uint64_t open_iterations;
    uint64_t work;
    uint64_t accesses;
    uint64_t context;
};

struct thread_tally {
    uint64_t accesses;
    uint64_t open_iterations; /* `iter` events of the open invocations. */
    uint64_t work;
    /* Two equal contexts have the same open loops with objects. So a channel that was noted in one
       needs no noting in the other. */
    uint64_t context;
    ARRAY_OF(struct invocation_tally) stack;
    uint32_t id;
    uint32_t node; /* Of the innermost open loop. */
};

/* All zero is an empty tally. The arrays that are indexed by id use only their capacity. */
struct tally {
    struct thread_tally thread; /* The current one. */
    uint64_t invocations;       /* Serves as a clock. */
    uint64_t contexts;          /* Given out so far. */
    ARRAY_OF(struct site_use) uses;
    ARRAY_OF(struct site_tally *) sites; /* NULL for most ids, if they are sparse. */
    ARRAY_OF(struct loop_tally) loops;
    ARRAY_OF(struct channel) channels;
    ARRAY_OF(struct thread_tally) threads; /* The others, by id. */
    ARRAY_OF(sd3_source_info) sources;     /* As declared. */
    ARRAY_OF(sd3_code_info) code;          /* Likewise. */
    ARRAY_OF(sd3_assumption) assumptions;
    ARRAY_OF(sd3_openmp_fact) openmp;
    struct loop_tree tree;  /* Made with its first loop. A node's counts include its children. */
    uint64_t unplayed;      /* How many more invocations each one stands for, in a repeat. */
    bool tree_is_lost;      /* Memory ran out. */
    bool ran_untraced_code; /* In a loop or not. */
    bool cut_short;
    bool has_gaps;
};

void sd3i_tally_destroy(struct tally *tally);

/* These three return SD3_E_MEMORY, or SD3_E_LIMIT if there are too many channels. */
sd3_status sd3i_tally_accesses(struct tally *tally, uint32_t site, uint64_t size, uint64_t count);
/* Finds the channel of an access to a watched variable, and notes it in the open loops. */
sd3_status sd3i_tally_watched(struct tally *tally, uint32_t site, sd3_ref object,
                              uint32_t *channel);
sd3_status sd3i_tally_birth(struct tally *tally, uint32_t site, uint64_t size, uint32_t *channel);

/* Accesses and loop events so far. */
uint64_t sd3i_tally_events(const struct tally *tally);

bool sd3i_tally_switch_thread(struct tally *tally, uint32_t thread);
bool sd3i_tally_assume(struct tally *tally, sd3_assumption_kind kind, const char *name);
bool sd3i_tally_begin(struct tally *tally, uint32_t loop);
/* Gives an empty tree its root and CUT_NODE. */
bool sd3i_tally_need_tree(struct loop_tree *tree);
/* The node of a loop that is about to begin. */
uint32_t sd3i_tally_find_node(struct tally *tally, uint32_t loop);
bool sd3i_tally_unwatched(struct tally *tally, uint32_t loop);
bool sd3i_tally_hazard(struct tally *tally, sd3_hazard_kind kind, uint32_t site);

/* Makes the site's entry if there is none. NULL if memory ran out. */
struct site_tally *sd3i_tally_need_site(struct tally *tally, uint32_t site);
bool sd3i_tally_name_site(struct tally *tally, uint32_t site, const sd3_site_info *info);
bool sd3i_tally_name_loop(struct tally *tally, uint32_t loop, const sd3_loop_info *info);
bool sd3i_tally_openmp(struct tally *tally, uint32_t pragma, const sd3_openmp_info *info);
bool sd3i_tally_source(struct tally *tally, const sd3_source_info *info);
bool sd3i_tally_code(struct tally *tally, const sd3_code_info *info);
/* @retval SD3_E_LIMIT, SD3_E_MEMORY */
sd3_status sd3i_tally_variable(struct tally *tally, uint32_t loop, const sd3_variable_info *info);

/* Leaves what holds for both declarations of a variable. */
void sd3i_join_variable(sd3_variable_info *variable, const sd3_variable_info *other);

static inline uint32_t hazard_key(sd3_hazard_kind kind, uint32_t site)
{
    return (uint32_t)kind * SD3_MAX_SITES + site;
}

static inline sd3_hazard hazard_of_key(uint32_t key)
{
    return (sd3_hazard){.kind = key / SD3_MAX_SITES, .site = key % SD3_MAX_SITES};
}

/* All zero for a site that has not been named. */
static inline const struct site_tally *tally_site(const struct tally *tally, uint32_t site)
{
    static const struct site_tally unnamed = {0};
    const struct site_tally *known = site < tally->sites.capacity ? tally->sites.items[site] : NULL;
    return known ? known : &unnamed;
}

static inline void tally_work(struct tally *tally, uint64_t units)
{
    tally->thread.work = saturating_sum(tally->thread.work, units);
}

static inline sd3_ref innermost_loop(const struct thread_tally *thread)
{
    return thread->stack.count ? SD3_REF(thread->stack.items[thread->stack.count - 1].loop) : 0;
}

/* Whether tally_begin may be called. If so, the loop's id and the depth are within their limits. */
static inline bool tally_can_begin(const struct tally *tally, uint32_t loop)
{
    const struct thread_tally *thread = &tally->thread;
    return loop < tally->loops.capacity && tally->loops.items[loop].last_thread == thread->id + 1 &&
           tally->loops.items[loop].last_parent == innermost_loop(thread) &&
           thread->stack.count < min_u64(thread->stack.capacity, SD3_MAX_DEPTH);
}

static inline void tally_begin(struct tally *tally, uint32_t loop)
{
    struct thread_tally *thread = &tally->thread;
    struct loop_tally *begun = &tally->loops.items[loop];
    if (UNLIKELY(begun->outer_node != thread->node || !begun->node)) {
        begun->outer_node = thread->node;
        begun->node = sd3i_tally_find_node(tally, loop);
    }
    thread->node = begun->node;
    thread->stack.items[thread->stack.count++] = (struct invocation_tally){
        loop,         begun->node,      tally->invocations++, thread->open_iterations,
        thread->work, thread->accesses, thread->context};
    begun->open++;
    if (!begun->has_objects)
        return;
    if (UNLIKELY(!begun->context || begun->outer_context != thread->context)) {
        begun->outer_context = thread->context;
        begun->context = ++tally->contexts;
    }
    thread->context = begun->context;
}

/* Of the open invocation at `level`, from 0. */
static inline uint64_t iterations_so_far(const struct thread_tally *thread, size_t level)
{
    const struct invocation_tally *invocation = &thread->stack.items[level];
    bool innermost = level + 1 == thread->stack.count;
    return (innermost ? thread->open_iterations : invocation[1].open_iterations) -
           invocation->open_iterations;
}

/* Adds what that invocation has done so far, so many times over. */
static inline void tally_add_to_node(const struct thread_tally *thread, size_t level,
                                     uint64_t times, struct tree_node *node)
{
    const struct invocation_tally *invocation = &thread->stack.items[level];
    uint64_t iterations = iterations_so_far(thread, level), work = thread->work - invocation->work,
             accesses = thread->accesses - invocation->accesses;
    node->invocations += times;
    node->iterations += iterations * times;
    node->work += work * times;
    node->accesses += accesses * times;
}

/* Likewise to a loop's totals, once. */
static inline void tally_add_open(const struct thread_tally *thread, size_t level, bool outermost,
                                  sd3_loop *totals)
{
    const struct invocation_tally *invocation = &thread->stack.items[level];
    uint64_t iterations = iterations_so_far(thread, level);

    totals->fewest_iterations =
        totals->invocations ? min_u64(totals->fewest_iterations, iterations) : iterations;
    totals->most_iterations = max_u64(totals->most_iterations, iterations);
    totals->iterations += iterations;
    totals->invocations++;
    totals->empty_invocations += iterations == 0;
    if (outermost) {
        totals->work += thread->work - invocation->work;
        totals->accesses += thread->accesses - invocation->accesses;
    }
}

static inline void tally_end(struct tally *tally)
{
    struct thread_tally *thread = &tally->thread;
    size_t level = thread->stack.count - 1;
    struct loop_tally *loop = &tally->loops.items[thread->stack.items[level].loop];
    tally_add_open(thread, level, --loop->open == 0, &loop->totals);
    tally_add_to_node(thread, level, tally->unplayed + 1, &tally->tree.nodes.items[thread->node]);
    thread->node = level ? thread->stack.items[level - 1].node : 0;
    thread->open_iterations = thread->stack.items[level].open_iterations;
    thread->context = thread->stack.items[level].context;
    thread->stack.count--;
}

/* Ends an invocation of so many trips that stands for `times` like it, its work for all theirs. */
static inline void tally_end_alike(struct tally *tally, uint64_t trips, uint64_t times)
{
    sd3_loop *totals = &tally->loops.items[SD3_REF_ID(innermost_loop(&tally->thread))].totals;
    struct tree_node *node = &tally->tree.nodes.items[tally->thread.node];
    uint64_t others = (times - 1) * (tally->unplayed + 1);
    node->invocations += others;
    node->iterations += trips * others;
    tally->thread.open_iterations += trips;
    tally_end(tally);
    totals->invocations += times - 1;
    totals->iterations += trips * (times - 1);
    totals->empty_invocations += trips == 0 ? times - 1 : 0;
}

#endif
