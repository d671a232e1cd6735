#include "engine/affine/tiles.h"

#include "resources/account.h"

enum {
    /* So few boxes make few tiles, and are not worth counting first. */
    FEW_BOXES = 12,
    COST_OF_TILE = 16,
    /* A stride along an outer axis crosses more runs, so it must be this much longer to pay. */
    INNER_AXIS_BONUS = 4,
    LOOKS_PER_STRIDE = 8 /* Applying one costs as much as looking at so many runs. */
};

struct tiling {
    struct tiler *tiler;
    struct fitter *fitter;
    struct router *router;
    const struct grid *grid;
    bool is_counting;
    uint64_t cost;
    uint64_t most;
    uint64_t first[MOST_AXES];
    uint64_t count[MOST_AXES];
};

/* Evenly spaced copies. */
struct spacing {
    uint64_t step;
    uint64_t count;
};

void sd3i_tiler_destroy(struct tiler *tiler)
{
    sd3i_rehearsal_destroy(&tiler->rehearsal);
    for (size_t axis = 0; axis < COUNT_OF(tiler->boxes); axis++)
        sd3i_free(tiler->boxes[axis].items);
    for (size_t axis = 0; axis < COUNT_OF(tiler->edges); axis++)
        sd3i_free(tiler->edges[axis].items);
}

static void apply_to_copies(const struct tiling *tiling, struct stride stride,
                            const struct spacing *spacings, unsigned count)
{
    if (count == 0) {
        sd3i_apply_effect(tiling->fitter, tiling->router, &stride,
                          &tiling->tiler->rehearsal.effect);
        return;
    }
    for (uint64_t k = 0; k < spacings[count - 1].count && router_goes_on(tiling->router); k++) {
        apply_to_copies(tiling, stride, spacings, count - 1);
        stride.base += spacings[count - 1].step;
    }
}

static uint64_t owned_in_copies(const struct runs *runs, struct stride stride,
                                const struct spacing *spacings, unsigned count)
{
    if (count == 0)
        return runs_owned_bytes(runs, &stride);
    uint64_t bytes = 0;
    for (uint64_t k = 0; k < spacings[count - 1].count; k++) {
        bytes += owned_in_copies(runs, stride, spacings, count - 1);
        stride.base += spacings[count - 1].step;
    }
    return bytes;
}

static struct stride stride_along(uint64_t base, struct spacing along, uint64_t width)
{
    return stride_of(base, along.step, along.count, width);
}

/* Whether strides along the outer axis would have to look at more runs than rows would. They do
   where the past is kept in rows, each of which they would also cut. */
static bool goes_against_grain(struct runs *runs, uint64_t base, uint64_t width,
                               struct spacing inner, struct spacing outer)
{
    struct stride row = stride_along(base, inner, width), column = stride_along(base, outer, width);
    const struct run *known = runs_at(runs, base);
    if ((known && strides_equal(&known->stride, &column)) ||
        !sd3i_runs_search(runs, stride_extent(&row), outer.count))
        return false;
    uint64_t most = outer.count / inner.count * (runs->found.count + LOOKS_PER_STRIDE);
    return !sd3i_runs_search(runs, stride_extent(&column), most);
}

static void analyze_tile(struct tiling *tiling, keyed_list *boxes)
{
    const struct grid *grid = tiling->grid;
    /* Innermost first, with axes joined where one goes on from the last. The first is bytes. */
    struct spacing spacings[MOST_AXES + 1] = {{1, 1}};
    unsigned last = 0;
    uint64_t base = grid->origin, bytes = 1;
    for (unsigned axis = grid->axis_count; axis-- > 0;) {
        base += tiling->first[axis] * grid->steps[axis];
        bytes *= tiling->count[axis];
        if (spacings[last].step * spacings[last].count == grid->steps[axis])
            spacings[last].count *= tiling->count[axis];
        else if (tiling->count[axis] > 1)
            spacings[++last] = (struct spacing){grid->steps[axis], tiling->count[axis]};
    }

    struct spacing along = {0, 1};
    unsigned chosen = 1;
    for (unsigned i = 2; i <= last; i++)
        if (spacings[i].count / INNER_AXIS_BONUS > spacings[chosen].count)
            chosen = i;
    if (chosen > 1 && goes_against_grain(&tiling->router->runs, base, spacings[0].count,
                                         spacings[1], spacings[chosen]))
        chosen = 1;
    if (last > 0) {
        along = spacings[chosen];
        spacings[chosen].count = 1;
    }
    struct stride stride = stride_along(base, along, spacings[0].count);
    if (UNLIKELY(share_is_partial(&tiling->router->runs.share)))
        bytes = owned_in_copies(&tiling->router->runs, stride, spacings + 1, last);
    sd3i_rehearse(&tiling->tiler->rehearsal, &tiling->router->runs, grid, tiling->first, bytes,
                  boxes->items, boxes->count);
    struct effect *effect = &tiling->tiler->rehearsal.effect;
    effect->precedents = last > 1 ? &tiling->tiler->precedents : NULL;
    if (!router_status(tiling->router))
        apply_to_copies(tiling, stride, spacings + 1, last);
    sd3i_close_precedents(&tiling->router->runs, effect);
}

static void find_edges(keyed_list *edges, const keyed_list *boxes, unsigned axis)
{
    edges->count = 0;
    for (size_t i = 0; i < boxes->count; i++) {
        const struct box *box = boxes->items[i].item;
        uint64_t first = box->first[axis], end = first + box->count[axis];
        if (i > 0 && edges->items[edges->count - 2].key == first &&
            edges->items[edges->count - 1].key == end)
            continue;
        edges->items[edges->count++].key = first;
        edges->items[edges->count++].key = end;
    }
    sort_by_key(edges->items, edges->count);
}

static void cut_along(struct tiling *tiling, unsigned axis)
{
    keyed_list *boxes = &tiling->tiler->boxes[axis];
    if (axis == tiling->grid->axis_count) {
        if (tiling->is_counting)
            tiling->cost += COST_OF_TILE + boxes->count;
        else
            analyze_tile(tiling, boxes);
        return;
    }
    keyed_list *edges = &tiling->tiler->edges[axis], *holding = boxes + 1;
    find_edges(edges, boxes, axis);
    for (size_t edge = 1; edge < edges->count && tiling->cost <= tiling->most; edge++) {
        uint64_t first = edges->items[edge - 1].key;
        if (first == edges->items[edge].key)
            continue;
        tiling->first[axis] = first;
        tiling->count[axis] = edges->items[edge].key - first;
        holding->count = 0;
        for (size_t i = 0; i < boxes->count; i++) {
            const struct box *box = boxes->items[i].item;
            if (first - box->first[axis] < box->count[axis])
                holding->items[holding->count++] = boxes->items[i];
        }
        if (holding->count > 0 && !router_status(tiling->router))
            cut_along(tiling, axis + 1);
    }
}

bool sd3i_analyze_tiles(struct tiler *tiler, struct fitter *fitter, struct router *router,
                        const struct grid *grid, uint64_t accesses)
{
    size_t count = grid->boxes.count;
    for (unsigned axis = 0; axis <= grid->axis_count; axis++) {
        if (!ARRAY_RESERVE(tiler->boxes[axis], count) ||
            (axis < grid->axis_count && !ARRAY_RESERVE(tiler->edges[axis], 2 * count))) {
            runs_out_of_memory(&router->runs);
            return true;
        }
    }
    for (size_t i = 0; i < count; i++)
        tiler->boxes[0].items[i].item = &grid->boxes.items[i];
    tiler->boxes[0].count = count;

    uint64_t most = max_u64(accesses, count * 2 * COST_OF_TILE);
    struct tiling tiling = {tiler, fitter, router, grid, .is_counting = true, .most = most};
    if (count > FEW_BOXES)
        cut_along(&tiling, 0);
    if (tiling.cost > most)
        return false;
    tiling.is_counting = false;
    credit_earn(&router->credit, accesses);
    cut_along(&tiling, 0);
    return true;
}
