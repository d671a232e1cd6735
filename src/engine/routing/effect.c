#include "engine/routing/effect.h"

#include "engine/routing/precedents.h"
#include "engine/runs/merge.h"

enum {
    /* A write of this much takes its lines back from the point table. */
    BYTES_TO_TAKE_BACK = 16 << 10,
    /* In accesses to the point table. */
    COST_OF_KNOWN_RUN = 4,
    COST_OF_NEW_RUN = 24
};

static void meet_past_in_cells(struct router *router, struct range held,
                               const struct effect *effect)
{
    for (size_t i = 0; i < effect->probe_count; i++)
        sd3i_router_send_held(router, OP_PROBE, effect->probes[i].site, held,
                              effect->probes[i].times);
    if (effect->ending == SD3_WRITE)
        sd3i_router_send_held(router, OP_WRITE, effect->first_writer, held, 0);
    else
        sd3i_router_send_held(router, op_for_lifetime(effect->ending), 0, held, 0);
}

static void apply_to_cells(struct router *router, struct range held, const struct effect *effect)
{
    if (effect->ending == SD3_READ) {
        for (size_t i = 0; i < effect->probe_count; i++) {
            uint64_t times = effect->probes[i].times;
            sd3i_router_send_held(router, times == 1 ? OP_READ : OP_READ_TIMES,
                                  effect->probes[i].site, held, times == 1 ? 0 : times);
        }
        return;
    }
    meet_past_in_cells(router, held, effect);
    bool is_written = effect->ending == SD3_WRITE;
    if (effect->last_writer == NO_WRITER.site && is_written)
        sd3i_router_send_held(router, OP_FORGET, 0, held, 0);
    else if (effect->last_writer != (is_written ? effect->first_writer : NO_WRITER.site))
        sd3i_router_plant_now(router, OP_PLANT_WRITER, effect->last_writer, held);
    for (size_t i = 0; i < effect->reader_count; i++)
        sd3i_router_plant_now(router, OP_PLANT_READER, effect->readers[i], held);
}

static void apply_to_unheld(struct fitter *fitter, struct router *router,
                            const struct stride *stride, const struct effect *effect)
{
    struct runs *runs = &router->runs;
    struct run *known = runs_at(runs, stride->base);
    if (known && strides_equal(&known->stride, stride)) {
        known->crossings = 0;
        sd3i_apply_to_run(runs, known, effect);
        return;
    }

    fitter->sweeps.count = 0;
    if (!ARRAY_PUSH(fitter->sweeps, (struct sweep){.stride = *stride}))
        runs_out_of_memory(runs);
    bool is_costly = sd3i_fit_sweeps(fitter, runs, &router->credit);
    for (uint64_t k = 0; is_costly && k < stride->count && router_goes_on(router); k++) {
        sd3i_router_claim(router, stride_element(stride, k));
        if (!router_status(router))
            apply_to_cells(router, stride_element(stride, k), effect);
    }
    if (is_costly || router_status(router))
        return;
    for (size_t i = 0; i < fitter->touches.count; i++)
        sd3i_apply_to_run(runs, fitter->touches.items[i].run, effect);
    runs->effort += fitter->touches.count;
    if (sd3i_note_crossings(runs, fitter->touches.items, fitter->touches.count, fitter->looked))
        sd3i_merge_within(runs, stride_extent(stride));
}

static void apply_wherever(struct fitter *fitter, struct router *router,
                           const struct stride *stride, const struct effect *effect);

static bool is_one_access(const struct effect *effect)
{
    if (effect->ending == SD3_READ)
        return effect->probe_count == 1 && effect->probes->times == 1;
    return effect->ending == SD3_WRITE && effect->first_writer == effect->last_writer &&
           effect->probe_count + effect->reader_count == 0;
}

/* Sends elements from the front of `rest` while that takes no search. Returns whether all went. */
static bool send_held_elements(struct points *points, const struct stride *stride,
                               struct range *rest, const struct effect *effect)
{
    uint64_t k = sd3i_stride_first_from(stride, rest->first), first = k;
    if (!is_one_access(effect) || stride_at(stride, k) < rest->first)
        return false;
    uint32_t site = effect->ending == SD3_READ ? effect->probes->site : effect->first_writer;
    while (k < stride->count && !is_foreign(&points->share, stride_at(stride, k)) &&
           points_try_access(points, effect->ending, site, stride_at(stride, k), stride->width))
        k++;
    if (k > first)
        rest->first = stride_at(stride, k);
    return k == stride->count;
}

/* The range is not held, but one piece may claim lines of the next. Foreign pieces are dropped:
   among held lines they would never join up. */
static void apply_within(struct fitter *fitter, struct router *router, const struct stride *stride,
                         struct range range, const struct effect *effect)
{
    struct stride pieces[MOST_CLIPPED];
    size_t count = sd3i_stride_clip(stride, range, pieces);
    for (size_t i = 0; i < count && !router_status(router); i++)
        if (!is_foreign_stride(&router->runs.share, &pieces[i]))
            (i == 0 ? apply_to_unheld : apply_wherever)(fitter, router, &pieces[i], effect);
}

static void apply_wherever(struct fitter *fitter, struct router *router,
                           const struct stride *stride, const struct effect *effect)
{
    struct range rest = stride_extent(stride), held;
    while (sd3i_router_first_held_of(router, stride, rest, &held)) {
        if (held.first > rest.first)
            apply_within(fitter, router, stride, (struct range){rest.first, held.first - 1},
                         effect);
        struct stride pieces[MOST_CLIPPED];
        size_t count = router_status(router) ? 0 : sd3i_stride_clip(stride, held, pieces);
        for (const struct stride *piece = pieces; piece < pieces + count; piece++)
            for (uint64_t k = 0; k < piece->count; k++)
                apply_to_cells(router, stride_element(piece, k), effect);
        if (held.last == rest.last || router_status(router))
            return;
        rest.first = held.last + 1;
        if (send_held_elements(&router->points, stride, &rest, effect))
            return;
    }
    if (rest.first == stride->base)
        apply_to_unheld(fitter, router, stride, effect);
    else
        apply_within(fitter, router, stride, rest, effect);
}

/* Lines that are overwritten whole meet their past now and lose it, so that the runs
   can have them. */
static void take_back_lines(struct router *router, const struct stride *stride,
                            const struct effect *effect)
{
    struct range rest = stride_extent(stride), held;
    while (sd3i_router_first_held_of(router, stride, rest, &held)) {
        struct range element = stride_element(stride, sd3i_stride_first_from(stride, held.first));
        held = (struct range){max_u64(held.first, element.first), min_u64(held.last, element.last)};
        uint64_t first_line = held.first / LINE_BYTES + (held.first % LINE_BYTES != 0);
        uint64_t end_line = held.last / LINE_BYTES + (held.last % LINE_BYTES == LINE_BYTES - 1);
        if (first_line < end_line) {
            struct range lines = {first_line * LINE_BYTES, end_line * LINE_BYTES - 1};
            meet_past_in_cells(router, lines, effect);
            sd3i_router_send_held(router, OP_FORGET, 0, lines, 0);
            sd3i_points_release(&router->points, lines);
        }
        if (held.last == rest.last)
            return;
        rest.first = held.last + 1;
    }
}

void sd3i_apply_effect(struct fitter *fitter, struct router *router, const struct stride *stride,
                       const struct effect *effect)
{
    if (runs_pass_over(&router->runs, stride))
        return;
    if (effect->ending != SD3_READ && stride->width >= WIDE_BYTES &&
        stride->count * stride->width >= BYTES_TO_TAKE_BACK && credit_is_good(&router->credit))
        take_back_lines(router, stride, effect);
    apply_wherever(fitter, router, stride, effect);
}

bool sd3i_try_access_as_run(struct fitter *fitter, struct router *router, const sd3_stream *access)
{
    struct stride stride = stride_of(access->address, 0, 1, access->size);
    if (access->size < WIDE_BYTES) {
        if (router->credit.balance == 0 || points_hold(&router->points, access->address))
            return false;
        const struct run *known = runs_at(&router->runs, access->address);
        if (!credit_spend(&router->credit, known && strides_equal(&known->stride, &stride)
                                               ? COST_OF_KNOWN_RUN
                                               : COST_OF_NEW_RUN))
            return false;
    }
    router->strided_bytes += access->size;
    bool writes = access->kind == SD3_WRITE;
    if (sd3i_prepare_runs(&router->runs))
        sd3i_apply_effect(fitter, router, &stride,
                          &(struct effect){.probes = &(struct probe){access->site, 1},
                                           .probe_count = !writes,
                                           .ending = access->kind,
                                           .first_writer = access->site,
                                           .last_writer = access->site,
                                           .readers = &access->site,
                                           .reader_count = !writes});
    return true;
}
