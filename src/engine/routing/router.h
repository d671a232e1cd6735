/*
 * router.h - sends each byte of an access to where its past is kept.
 *
 * A byte's past is in the point table if that holds its line, and otherwise in the runs. A narrow
 * access on its own claims its line for the table. Runs stay with the router, whole, however many
 * shards share the table: their cost does not grow with their length, so there is little to share.
 */
#ifndef SD3_ENGINE_ROUTING_ROUTER_H
#define SD3_ENGINE_ROUTING_ROUTER_H

#include "engine/common/credit.h"
#include "engine/points/points.h"
#include "engine/routing/rereads.h"
#include "engine/runs/runs.h"
#include "resources/account.h"

enum {
    /* Accesses and frees of this many bytes or more claim no lines. */
    WIDE_BYTES = 256,
    RECENT_CLAIMS = 32
};

struct router {
    struct points points;
    struct runs runs;
    struct credit credit;
    uint64_t strided_bytes;
    uint64_t claims; /* Of lines that runs had. */
    uint64_t claimed_pages[RECENT_CLAIMS];
    struct rereads rereads;
};

/* sd3i_router_destroy is needed whatever this returns. */
sd3_status sd3i_router_init(struct router *router, unsigned jobs, struct share share);
void sd3i_router_destroy(struct router *router);

/* Must precede any use of a site at or above the last limit. */
void sd3i_router_admit_sites(struct router *router, uint32_t limit);

/* Makes the point table hold every line of the range that is not foreign, with the past that runs
   had for them. */
void sd3i_router_claim(struct router *router, struct range range);

/* Sends an op for each line of the range that the table holds. If `argument` is not 0, it precedes
   each as the value of OP_ARGUMENTS. */
void sd3i_router_send_held(struct router *router, enum op_kind kind, uint32_t site,
                           struct range range, uint64_t argument);

/* Gives bytes that are held, unless they are foreign, a past access dated at the present. */
void sd3i_router_plant_now(struct router *router, enum op_kind kind, uint32_t site,
                           struct range held);

/* Finds the first held stretch of `range`, which lies in the stride's extent and ends with it, that
   has a byte of the stride. */
bool sd3i_router_first_held_of(const struct router *router, const struct stride *stride,
                               struct range range, struct range *held);

/* Ends the life of a range. `kind` is OP_FREE or OP_FORGET. */
void sd3i_router_free(struct router *router, enum op_kind kind, struct range range);

static inline enum op_kind op_for_lifetime(uint32_t kind)
{
    return kind == SD3_FREE ? OP_FREE : OP_FORGET;
}

static inline sd3_status router_status(const struct router *router)
{
    return router->runs.records.status;
}

/* The condition of a loop that may be long: false after an error, or once sd3_cancel says so. */
static inline bool router_goes_on(struct router *router)
{
    enum {
        EFFORT_OF_TURN = 16
    };
    if (must_abandon_work(EFFORT_OF_TURN))
        sd3i_records_fail(&router->runs.records, SD3_E_CANCELLED);
    return !router_status(router);
}

/* Must precede any op but a read on the range, and the collection of records. */
static inline void router_close_rereads(struct router *router, struct range range)
{
    sd3i_rereads_close(&router->rereads, &router->points, &router->runs.nest, range);
}

/* An access, or the end of a life, in the point table. */
static ALWAYS_INLINE void router_point(struct router *router, enum op_kind kind, uint32_t site,
                                       uint64_t address, uint64_t size)
{
    if (points_try_access(&router->points, kind, site, address, size))
        return;
    sd3i_router_claim(router, range_of(address, size));
    sd3i_router_send_held(router, kind, site, range_of(address, size), 0);
}

static inline void router_begin(struct router *router, uint32_t loop)
{
    if (nest_begin(&router->runs.nest, loop))
        points_broadcast(&router->points, OP_BEGIN, loop);
    else
        runs_out_of_memory(&router->runs);
}

static inline void router_iterate(struct router *router, uint64_t count)
{
    router->runs.nest.top->iteration += count;
    router->points.iterations += count;
}

static inline void router_end(struct router *router)
{
    if (UNLIKELY(nest_depth(&router->runs.nest) <= router->rereads.deepest_anchor))
        sd3i_rereads_lift(&router->rereads, &router->points, &router->runs.nest);
    router->runs.nest.top--;
    points_end_loop(&router->points);
}

#endif
