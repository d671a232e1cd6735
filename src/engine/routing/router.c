#include "engine/routing/router.h"

#include "engine/points/reclaim.h"
#include "engine/runs/settle.h"

enum {
    /* Cutting a run costs as much as a few lines of cells. So a page in which this many lines are
       claimed in quick succession gives up all its runs' bytes, */
    CLAIMS_BEFORE_PAGE = 4,
    /* and where more runs than this pass a line, the claim grows by so many bytes for each. */
    CROWD = 16,
    BYTES_FOR_EACH_IN_CROWD = 256,
    COST_OF_CLAIM = 64, /* In credit. */
    /* A smaller free keeps its lines: its bytes are likely to be used again, in the same way. */
    BYTES_TO_RELEASE = 16 << 10
};

sd3_status sd3i_router_init(struct router *router, unsigned jobs, struct share share)
{
    return sd3i_runs_init(&router->runs, share)
               ? sd3i_points_init(&router->points, jobs, &router->runs.records, share)
               : SD3_E_MEMORY;
}

void sd3i_router_destroy(struct router *router)
{
    sd3i_points_destroy(&router->points);
    sd3i_runs_destroy(&router->runs);
}

void sd3i_router_admit_sites(struct router *router, uint32_t limit)
{
    if (!ARRAY_RESERVE(router->runs.kept_span, limit)) {
        runs_out_of_memory(&router->runs);
        return;
    }
    points_broadcast(&router->points, OP_SITE_LIMIT, (uint32_t)router->runs.kept_span.capacity);
}

/* The smallest range around `range` whose ends are multiples of `alignment`, a power of two. */
static struct range aligned(struct range range, uint64_t alignment)
{
    return (struct range){range.first & -alignment, range.last | (alignment - 1)};
}

/* Sends an op for each line of a range that is all held, each after `arguments` if given. */
static void send_by_line(struct points *points, enum op_kind kind, uint32_t site,
                         struct range range, const struct op *arguments)
{
    for (uint64_t address = range.first, last;; address = last + 1) {
        last = min_u64(address | (LINE_BYTES - 1), range.last);
        const struct page *page = points_page(points, address);
        if (arguments)
            points_send(points, page_shard(page), *arguments);
        points_send(points, page_shard(page),
                    op_on_line(page, kind, site, address, last - address + 1));
        if (last == range.last)
            return;
    }
}

static bool hold_lines(struct points *points, struct range range)
{
    for (uint64_t line = range.first / LINE_BYTES; line <= range.last / LINE_BYTES; line++)
        if (!sd3i_points_hold(points, line * LINE_BYTES))
            return false;
    return true;
}

/* False if memory ran out. */
static bool plant(struct points *points, enum op_kind kind, uint32_t site, struct range range,
                  const struct op *arguments)
{
    for (struct owned_walk walk = {.rest = range}; next_owned(&points->share, &walk);) {
        if (!hold_lines(points, walk.owned))
            return false;
        send_by_line(points, kind, site, walk.owned, arguments);
    }
    return true;
}

/* How many elements from `k` on lie wholly in its line, or 1 if none does. */
static uint64_t elements_in_line(const struct stride *stride, uint64_t k)
{
    uint64_t room = LINE_BYTES - stride_at(stride, k) % LINE_BYTES;
    if (stride->step >= room || stride->width > room || stride->count == 1)
        return 1;
    return min_u64((room - stride->width) / stride->step + 1, stride->count - k);
}

/* A run_part_visitor: moves the part's past into cells. */
static void plant_part(void *context, struct run *run, const struct stride *part)
{
    struct router *router = context;
    struct embedding embedding = {0};
    sd3i_stride_embed(part, &run->stride, &embedding);
    run_thin_readers(&router->runs, run, router->runs.nest.top->iteration);

    for (size_t i = !run_has_writer(run); i < run_visit_count(run); i++) {
        uint32_t level = nest_resolve(&router->runs.nest, run_visit(run, i));
        struct visit visit = visit_of_piece(run_visit(run, i), part, embedding);
        for (uint64_t k = 0, count; k < part->count; k += count) {
            count = visit.slope ? 1 : elements_in_line(part, k);
            struct range range = {stride_at(part, k), stride_element(part, k + count - 1).last};
            const struct op arguments = {.value = visit_iteration(&visit, k),
                                         .id = level,
                                         .kind = OP_ARGUMENTS,
                                         .offset = (uint8_t)(count > 1 ? part->step : 0),
                                         .size = (uint8_t)part->width};
            if (!plant(&router->points, i == 0 ? OP_PLANT_WRITER : OP_PLANT_READER, visit.site,
                       range, &arguments))
                return;
        }
    }
}

/* Notes a claim, and returns how many of the last few before it were in the same page. */
static unsigned count_recent_claims(struct router *router, uint64_t address)
{
    unsigned count = 0;
    for (size_t i = 0; i < RECENT_CLAIMS; i++)
        count += router->claimed_pages[i] == address / PAGE_BYTES;
    router->claimed_pages[router->claims++ % RECENT_CLAIMS] = address / PAGE_BYTES;
    return count;
}

/* How many of the runs that meet the range go on beyond it. Leaves all that meet it in `found`. */
static size_t count_passing(struct runs *runs, struct range range)
{
    size_t count = 0;
    sd3i_runs_search(runs, range, SIZE_MAX);
    for (size_t i = 0; i < runs->found.count; i++) {
        struct range extent = runs->found.items[i]->interval.range;
        count += extent.first < range.first || extent.last > range.last;
    }
    return count;
}

static void take_line_from_runs(struct router *router, uint64_t address)
{
    struct range line = range_of(address, LINE_BYTES);
    size_t passing = count_passing(&router->runs, line);
    if (router->runs.found.count == 0)
        return;

    credit_penalize(&router->credit, COST_OF_CLAIM);
    uint64_t bytes = LINE_BYTES;
    if (count_recent_claims(router, address) >= CLAIMS_BEFORE_PAGE)
        bytes = PAGE_BYTES;
    while (passing > CROWD && bytes < passing * BYTES_FOR_EACH_IN_CROWD) {
        while (bytes < passing * BYTES_FOR_EACH_IN_CROWD)
            bytes *= 2;
        passing = count_passing(&router->runs, aligned(line, bytes));
    }
    sd3i_runs_remove(&router->runs, aligned(line, bytes), plant_part, router);
}

static void claim_owned(struct router *router, struct range range)
{
    for (uint64_t line = range.first / LINE_BYTES;
         line <= range.last / LINE_BYTES && router_goes_on(router); line++) {
        if (points_hold(&router->points, line * LINE_BYTES))
            continue;
        take_line_from_runs(router, line * LINE_BYTES);
        sd3i_points_hold(&router->points, line * LINE_BYTES);
    }
}

void sd3i_router_claim(struct router *router, struct range range)
{
    for (struct owned_walk walk = {.rest = range};
         !router_status(router) && next_owned(&router->points.share, &walk);)
        claim_owned(router, walk.owned);
}

/* Steps through the held stretches of `rest`. */
struct held_walk {
    struct range rest;
    struct range held;
    bool done;
};

static bool next_held(const struct points *points, struct held_walk *walk)
{
    walk->held = walk->rest;
    if (walk->done || !sd3i_points_first_held(points, &walk->held))
        return false;
    walk->done = walk->held.last == walk->rest.last;
    walk->rest.first = walk->held.last + 1;
    return true;
}

void sd3i_router_send_held(struct router *router, enum op_kind kind, uint32_t site,
                           struct range range, uint64_t argument)
{
    const struct op arguments = {.value = argument, .kind = OP_ARGUMENTS};
    if (kind != OP_READ && kind != OP_READ_TIMES && kind != OP_PROBE)
        router_close_rereads(router, range);
    for (struct held_walk walk = {.rest = range}; next_held(&router->points, &walk);)
        send_by_line(&router->points, kind, site, walk.held, argument ? &arguments : NULL);
}

void sd3i_router_plant_now(struct router *router, enum op_kind kind, uint32_t site,
                           struct range held)
{
    const struct nest *nest = &router->runs.nest;
    router_close_rereads(router, held);
    const struct op arguments = {
        .value = nest->top->iteration, .id = (uint32_t)nest_depth(nest), .kind = OP_ARGUMENTS};
    for (struct owned_walk walk = {.rest = held}; next_owned(&router->points.share, &walk);)
        send_by_line(&router->points, kind, site, walk.owned, &arguments);
}

bool sd3i_router_first_held_of(const struct router *router, const struct stride *stride,
                               struct range range, struct range *held)
{
    for (*held = range; sd3i_points_first_held(&router->points, held); *held = range) {
        range.first = stride_at(stride, sd3i_stride_first_from(stride, held->first));
        if (range.first <= held->last)
            return true;
    }
    return false;
}

void sd3i_router_free(struct router *router, enum op_kind kind, struct range range)
{
    uint64_t size = range.last - range.first + 1;
    points_reclaim_if_due(&router->points);
    if (size < WIDE_BYTES) {
        router_point(router, kind, 0, range.first, size);
        return;
    }
    router_close_rereads(router, range);
    sd3i_runs_remove(&router->runs, range, kind == OP_FREE ? sd3i_note_freed_part : NULL,
                     &router->runs);
    for (struct held_walk walk = {.rest = range}; next_held(&router->points, &walk);) {
        send_by_line(&router->points, kind, 0, walk.held, NULL);
        if (size >= BYTES_TO_RELEASE)
            sd3i_points_release(&router->points, walk.held);
    }
}
