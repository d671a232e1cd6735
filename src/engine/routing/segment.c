#include "engine/routing/segment.h"

#include "engine/runs/gcd.h"
#include "engine/runs/merge.h"
#include "resources/account.h"

enum {
    WIDEST_REPEAT = 1 << 20,
    /* Each stream that proves too costly as runs has all the others fitted again. After this many,
       every narrow stream becomes points. */
    MOST_REFITS = 16,
    COST_OF_REPEATED_RUN = 8 /* In credit. */
};

enum route {
    AS_RUNS,   /* But for the bytes that the point table already holds. */
    AS_POINTS, /* Every access, one by one. */
    /* A fixed address that only other such streams use. Iterations from the second on all find the
       same past, so the second stands for all but the last. */
    AS_REPEATS,
    AS_REPEATED_RUNS /* The same, in lines that the point table does not hold. */
};

struct stream_plan {
    const struct stream *stream;
    enum route route;
    bool met_repeats;     /* Those that share a byte with it have been demoted. */
    struct stride stride; /* Exact for AS_RUNS; for others, it covers their bytes. */
    size_t next_stretch;  /* The iterations that use the point table, up to `end_stretch`. */
    size_t end_stretch;
};

struct segment {
    struct segmenter *memory;
    struct router *router;
    struct stream_plan *plans;
    size_t count;
    uint64_t iterations;
    const struct stream_plan *fragmented; /* One whose runs are to be merged afterwards, or NULL. */
};

void sd3i_segmenter_destroy(struct segmenter *segmenter)
{
    sd3i_fitter_destroy(&segmenter->fitter);
    sd3i_free(segmenter->plans.items);
    sd3i_free(segmenter->stretches.items);
    sd3i_free((void *)segmenter->active.items);
}

static uint64_t address_in(const struct stream *stream, uint64_t iteration)
{
    return stream->addresses ? stream->addresses[iteration]
                             : stream->access.address + iteration * (uint64_t)stream->access.step;
}

static struct stream_plan plan_stream(const struct stream *stream, uint64_t iterations)
{
    const sd3_stream *access = &stream->access;
    uint64_t low = min_u64(address_in(stream, 0), address_in(stream, iterations - 1));
    uint64_t high = max_u64(address_in(stream, 0), address_in(stream, iterations - 1));
    if (!stream->addresses && magnitude(access->step) >= access->size)
        return (struct stream_plan){
            .stream = stream,
            .route = AS_RUNS,
            .stride = stride_of(low, magnitude(access->step), iterations, access->size)};

    for (uint64_t k = 0; stream->addresses && k < iterations; k++) {
        low = min_u64(low, stream->addresses[k]);
        high = max_u64(high, stream->addresses[k]);
    }
    /* Two elements, the ends, where one would be wider than 2^64 - 1. */
    uint64_t extent = high - low + access->size;
    struct stride cover = extent ? stride_of(low, 0, 1, extent)
                                 : stride_of(0, UINT64_C(1) << 63, 2, UINT64_C(1) << 63);
    return (struct stream_plan){
        .stream = stream, .route = low == high ? AS_REPEATS : AS_POINTS, .stride = cover};
}

/* Repeats that share a byte with any other kind of stream must keep their turn. Returns whether
   there were any. */
static bool demote_shared_repeats(struct segment *segment)
{
    struct stream_plan *plans = segment->plans, *end = plans + segment->count;
    struct range repeats = {UINT64_MAX, 0};
    for (const struct stream_plan *plan = plans; plan < end; plan++) {
        if (plan->route == AS_REPEATS) {
            repeats.first = min_u64(repeats.first, plan->stride.base);
            repeats.last = max_u64(repeats.last, stride_extent(&plan->stride).last);
        }
    }
    bool demoted = false;
    for (bool changed = repeats.first <= repeats.last; changed;) {
        changed = false;
        for (struct stream_plan *other = plans; other < end; other++) {
            struct range extent = stride_extent(&other->stride);
            if (other->route == AS_REPEATS || other->met_repeats ||
                !ranges_overlap(extent, repeats))
                continue;
            other->met_repeats = true;
            for (struct stream_plan *plan = plans; plan < end; plan++) {
                if (plan->route == AS_REPEATS &&
                    ranges_overlap(extent, stride_extent(&plan->stride)) &&
                    strides_meet(&plan->stride, &other->stride)) {
                    plan->route = AS_POINTS;
                    changed = demoted = true;
                }
            }
        }
    }
    return demoted;
}

static void claim_stream(const struct segment *segment, const struct stream_plan *plan)
{
    const struct stream *stream = plan->stream;
    if (!stream->addresses && magnitude(stream->access.step) <= LINE_BYTES) {
        sd3i_router_claim(segment->router, stride_extent(&plan->stride));
        return;
    }
    for (uint64_t k = 0; k < segment->iterations && router_goes_on(segment->router); k++) {
        struct range range = range_of(address_in(stream, k), stream->access.size);
        if ((range.first ^ range.last) >= LINE_BYTES ||
            !points_hold(&segment->router->points, range.first))
            sd3i_router_claim(segment->router, range);
    }
}

static bool is_held(const struct router *router, const struct stream_plan *plan)
{
    struct range range = stride_extent(&plan->stride);
    return sd3i_points_first_held(&router->points, &range);
}

/* A repeat is wholly in the runs or wholly in the table, and one claim may lead to another. */
static void follow_claims(const struct segment *segment)
{
    for (struct stream_plan *plan = segment->plans; plan < segment->plans + segment->count;) {
        if (plan->route != AS_REPEATED_RUNS || !is_held(segment->router, plan)) {
            plan++;
            continue;
        }
        plan->route = AS_REPEATS;
        claim_stream(segment, plan);
        plan = segment->plans;
    }
}

static void add_stretch(struct segment *segment, struct stream_plan *plan, struct stretch stretch)
{
    struct segmenter *memory = segment->memory;
    if (plan->end_stretch > plan->next_stretch &&
        memory->stretches.items[plan->end_stretch - 1].end >= stretch.first)
        memory->stretches.items[plan->end_stretch - 1].end = stretch.end;
    else if (ARRAY_PUSH(memory->stretches, stretch))
        plan->end_stretch++;
    else
        runs_out_of_memory(&segment->router->runs);
}

static void add_sweeps(struct segment *segment, const struct stream_plan *plan, struct range range)
{
    const sd3_stream *access = &plan->stream->access;
    const struct level *top = segment->router->runs.nest.top;
    bool descends = access->step < 0;
    struct visit visit = {access->site, top->node,
                          top->iteration + (descends ? segment->iterations - 1 : 0),
                          descends ? UINT64_MAX : 1};
    uint64_t repeats = plan->route == AS_REPEATED_RUNS ? segment->iterations - 1 : 0;

    struct stride pieces[MOST_CLIPPED];
    size_t count = sd3i_stride_clip(&plan->stride, range, pieces);
    const struct runs *runs = &segment->router->runs;
    for (size_t i = 0; i < count; i++) {
        /* Among held lines, foreign pieces would never join up. */
        if (strides_equal(&pieces[i], &plan->stride) ? runs_pass_over(runs, &pieces[i])
                                                     : is_foreign_stride(&runs->share, &pieces[i]))
            continue;
        struct embedding embedding = {0};
        sd3i_stride_embed(&pieces[i], &plan->stride, &embedding);
        struct sweep sweep = {pieces[i],
                              {.visit = visit_of_piece(&visit, &pieces[i], embedding),
                               .position = (uint32_t)(plan - segment->plans),
                               .writes = access->kind == SD3_WRITE,
                               .repeats = repeats}};
        if (!ARRAY_PUSH(segment->memory->fitter.sweeps, sweep))
            runs_out_of_memory(&segment->router->runs);
    }
}

/* The first element from `k` on that is not in one held line. It saves a column the searches. */
static uint64_t skip_held_elements(const struct points *points, const struct stride *stride,
                                   uint64_t k)
{
    for (; k < stride->count && stride->step > LINE_BYTES; k++) {
        struct range element = stride_element(stride, k);
        if ((element.first ^ element.last) >= LINE_BYTES || !points_hold(points, element.first))
            break;
    }
    return k;
}

/* The stretches were found by ascending address. */
static void reverse_stretches(const struct segment *segment, const struct stream_plan *plan)
{
    struct stretch *stretches = segment->memory->stretches.items;
    uint64_t total = segment->iterations;
    for (size_t low = plan->next_stretch, high = plan->end_stretch; low < high--; low++) {
        struct stretch a = stretches[low], b = stretches[high];
        stretches[low] = (struct stretch){total - b.end, total - b.first};
        stretches[high] = (struct stretch){total - a.end, total - a.first};
    }
}

/* Divides a stride into stretches that use the point table and sweeps over the rest. */
static void divide_stride(struct segment *segment, struct stream_plan *plan)
{
    const struct points *points = &segment->router->points;
    const struct stride *stride = &plan->stride;
    struct range rest = stride_extent(stride), held;
    bool has_rest = true;

    while (has_rest && sd3i_router_first_held_of(segment->router, stride, rest, &held)) {
        uint64_t first = sd3i_stride_first_from(stride, held.first);
        if (held.first > rest.first)
            add_sweeps(segment, plan, (struct range){rest.first, held.first - 1});
        uint64_t end = (held.last - stride->base) / stride->step + 1;
        if (stride_element(stride, end - 1).last <= held.last) {
            end = skip_held_elements(points, stride, end);
            held.last = stride_element(stride, end - 1).last;
        }
        add_stretch(segment, plan, (struct stretch){first, end});
        has_rest = held.last < rest.last;
        rest.first = held.last + 1;
    }
    if (has_rest)
        add_sweeps(segment, plan, rest);
    if (plan->stream->access.step < 0)
        reverse_stretches(segment, plan);
}

static void divide_streams(struct segment *segment)
{
    uint64_t total = segment->iterations;
    segment->memory->stretches.count = 0;
    segment->memory->fitter.sweeps.count = 0;
    for (struct stream_plan *plan = segment->plans; plan < segment->plans + segment->count;
         plan++) {
        plan->next_stretch = plan->end_stretch = segment->memory->stretches.count;
        if (plan->route == AS_RUNS) {
            divide_stride(segment, plan);
        } else if (plan->route == AS_REPEATED_RUNS) {
            add_sweeps(segment, plan, stride_extent(&plan->stride));
        } else if (plan->route == AS_POINTS) {
            add_stretch(segment, plan, (struct stretch){0, total});
        } else {
            add_stretch(segment, plan, (struct stretch){0, 2});
            add_stretch(segment, plan, (struct stretch){total - 1, total});
        }
    }
}

static void make_points(const struct segment *segment, struct stream_plan *plan)
{
    plan->route = plan->route == AS_REPEATED_RUNS ? AS_REPEATS : AS_POINTS;
    claim_stream(segment, plan);
}

static void settle_runs(struct segment *segment)
{
    struct runs *runs = &segment->router->runs;
    struct fitter *fitter = &segment->memory->fitter;
    for (size_t refits = 1;; refits++) {
        follow_claims(segment);
        divide_streams(segment);
        const struct sweep *costly = sd3i_fit_sweeps(fitter, runs, &segment->router->credit);
        if (router_status(segment->router))
            return;
        if (!costly)
            break;
        make_points(segment, &segment->plans[costly->touch.position]);
        for (size_t i = 0; refits == MOST_REFITS && i < segment->count; i++)
            if (segment->plans[i].route == AS_RUNS &&
                segment->plans[i].stream->access.size < WIDE_BYTES)
                make_points(segment, &segment->plans[i]);
    }
    for (size_t i = 0; i < fitter->sweeps.count; i++)
        segment->router->strided_bytes +=
            fitter->sweeps.items[i].stride.count * fitter->sweeps.items[i].stride.width;
    const struct touch *touches = fitter->touches.items;
    for (size_t first = 0, end = 0; first < fitter->touches.count; first = end) {
        while (end < fitter->touches.count && touches[end].position == touches[first].position)
            end++;
        if (sd3i_note_crossings(runs, touches + first, end - first, 0))
            segment->fragmented = &segment->plans[touches[first].position];
    }
    sd3i_settle_touches(runs, fitter->touches.items, fitter->touches.count);
}

/* Lists the streams that use the point table in iteration `k`. Returns when that next changes. */
static uint64_t find_active(struct segment *segment, uint64_t k)
{
    struct segmenter *memory = segment->memory;
    uint64_t change = segment->iterations;
    memory->active.count = 0;
    for (struct stream_plan *plan = segment->plans; plan < segment->plans + segment->count;
         plan++) {
        if (plan->next_stretch < plan->end_stretch &&
            memory->stretches.items[plan->next_stretch].end <= k)
            plan->next_stretch++;
        if (plan->next_stretch == plan->end_stretch)
            continue;
        const struct stretch *stretch = &memory->stretches.items[plan->next_stretch];
        if (stretch->first <= k)
            memory->active.items[memory->active.count++] = plan;
        change = min_u64(change, stretch->first <= k ? stretch->end : stretch->first);
    }
    return change;
}

static ALWAYS_INLINE void send_access(struct router *router, const struct stream *stream,
                                      uint64_t k)
{
    const sd3_stream *access = &stream->access;
    uint64_t address = address_in(stream, k);
    if (!points_try_access(&router->points, access->kind, access->site, address, access->size))
        sd3i_router_send_held(router, access->kind, access->site, range_of(address, access->size),
                              0);
}

static NOINLINE void send_iteration(const struct segment *segment, uint64_t k)
{
    struct router *router = segment->router;
    const struct stream_plan *const *active = segment->memory->active.items;
    size_t count = segment->memory->active.count;
    uint64_t stood_for = segment->iterations - 2;

    for (size_t i = 0; i < count && k == segment->iterations - 1; i++)
        if (active[i]->route == AS_REPEATS)
            sd3i_router_send_held(router, OP_CATCH_UP, 0, stride_extent(&active[i]->stride),
                                  stood_for);
    for (size_t i = 0; i < count; i++) {
        const sd3_stream *access = &active[i]->stream->access;
        if (k == 1 && active[i]->route == AS_REPEATS)
            sd3i_router_send_held(router, access->kind == SD3_READ ? OP_READ_TIMES : OP_WRITE_TIMES,
                                  access->site, stride_extent(&active[i]->stride), stood_for);
        else
            send_access(router, active[i]->stream, k);
    }
}

/* An iteration in which repeats have nothing special to do. */
static ALWAYS_INLINE void send_plain_iteration(const struct segment *segment, uint64_t k)
{
    const struct stream_plan *const *active = segment->memory->active.items;
    for (size_t i = 0, count = segment->memory->active.count; i < count; i++)
        send_access(segment->router, active[i]->stream, k);
}

static void send_points(struct segment *segment)
{
    uint64_t reached = 0;
    for (uint64_t k = 0, change; k < segment->iterations; k = change) {
        change = find_active(segment, k);
        if (segment->memory->active.count == 0)
            continue;
        segment->memory->points_sent += (change - k) * segment->memory->active.count;
        router_iterate(segment->router, k - reached);
        send_iteration(segment, k);
        while (++k < change && !router_status(segment->router)) {
            router_iterate(segment->router, 1);
            if (k == 1 || k == segment->iterations - 1)
                send_iteration(segment, k);
            else
                send_plain_iteration(segment, k);
        }
        reached = change - 1;
    }
    router_iterate(segment->router, segment->iterations - 1 - reached);
}

/* False, with nothing analyzed, if the segment had better be halved. */
static bool analyze_together(struct segmenter *memory, struct router *router,
                             const struct stream *streams, size_t count, uint64_t iterations)
{
    if (!sd3i_prepare_runs(&router->runs) || !ARRAY_RESERVE(memory->plans, count + 1) ||
        !ARRAY_RESERVE(memory->active, count)) {
        runs_out_of_memory(&router->runs);
        return true;
    }
    struct segment segment = {memory, router, memory->plans.items, count, iterations};
    for (size_t i = 0; i < count; i++) {
        segment.plans[i] = plan_stream(&streams[i], iterations);
    }
    if (demote_shared_repeats(&segment) && iterations > LONG_SEGMENT)
        return false;
    for (struct stream_plan *plan = segment.plans; plan < segment.plans + count; plan++) {
        if (plan->route != AS_POINTS)
            credit_earn(&router->credit, iterations);
        if (plan->route == AS_REPEATS && !is_held(router, plan) &&
            credit_spend(&router->credit, COST_OF_REPEATED_RUN))
            plan->route = AS_REPEATED_RUNS;
        else if (plan->route != AS_RUNS)
            claim_stream(&segment, plan);
    }
    settle_runs(&segment);
    if (!router_status(router))
        send_points(&segment);
    if (segment.fragmented && !router_status(router))
        sd3i_merge_within(&router->runs, stride_extent(&segment.fragmented->stride));
    return true;
}

void sd3i_analyze_one_by_one(struct segmenter *segmenter, struct router *router,
                             const struct stream *streams, size_t count, uint64_t iterations)
{
    for (uint64_t k = 0; k < iterations && router_goes_on(router); k++) {
        if (k > 0)
            router_iterate(router, 1);
        for (size_t i = 0; i < count; i++) {
            sd3_stream access = streams[i].access;
            access.address = address_in(&streams[i], k);
            analyze_access(segmenter, router, &access);
        }
    }
}

/* A wide access that overlaps itself must not claim its lines: it is a run each time. The exception
   stays in one place, for many more iterations than it has lines. A stream that wraps around the
   address space is no stride, but is so short that going one by one costs little. */
static bool suits_segment(const struct stream *stream, uint64_t iterations)
{
    const sd3_stream *access = &stream->access;
    uint64_t last;
    if (!stream->addresses &&
        __builtin_add_overflow((__int128_t)access->step * (iterations - 1), access->address, &last))
        return false;
    return access->size < WIDE_BYTES || magnitude(access->step) >= access->size ||
           (access->step == 0 &&
            access->size <= min_u64(iterations / SEGMENT_ITERATIONS, WIDEST_REPEAT));
}

/* Moves strides on by a number of iterations, modulo 2^64. */
static void advance_streams(struct stream *streams, size_t count, uint64_t iterations)
{
    for (size_t i = 0; i < count; i++)
        streams[i].access.address = address_in(&streams[i], iterations);
}

void sd3i_analyze_segment(struct segmenter *segmenter, struct router *router,
                          struct stream *streams, size_t count, uint64_t iterations)
{
    bool together = iterations >= SEGMENT_ITERATIONS;
    for (size_t i = 0; i < count && together; i++)
        together = suits_segment(&streams[i], iterations);
    if (!together) {
        sd3i_analyze_one_by_one(segmenter, router, streams, count, iterations);
        return;
    }
    if (!router_goes_on(router) || analyze_together(segmenter, router, streams, count, iterations))
        return;

    uint64_t half = iterations / 2;
    sd3i_analyze_segment(segmenter, router, streams, count, half);
    router_iterate(router, 1);
    advance_streams(streams, count, half);
    sd3i_analyze_segment(segmenter, router, streams, count, iterations - half);
    advance_streams(streams, count, -half);
}
