#include "engine/affine/triangle.h"

/* Columns, from 0. */
struct columns {
    __int128_t first;
    __int128_t last;
};

static __int128_t floor_of(__int128_t dividend, __int128_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

/* Keeps the columns c for which `constant + factor * c` is not negative. */
static void restrict_to(struct columns *columns, __int128_t constant, __int128_t factor)
{
    if (factor > 0 && -floor_of(constant, factor) > columns->first)
        columns->first = -floor_of(constant, factor);
    else if (factor < 0 && floor_of(constant, -factor) < columns->last)
        columns->last = floor_of(constant, -factor);
    else if (factor == 0 && constant < 0)
        columns->last = -1;
}

/* Column c starts `drop * c` rows down, and so its trip k reads row `k + drop * c`. */
bool sd3i_analyze_triangle(struct fitter *fitter, struct router *router,
                           const struct member *member, const struct position *position)
{
    const sd3_nest_event *event = member->event;
    unsigned outer = position->level, inner = outer + 1;
    if (member->depth != inner + 1 || event->kind != SD3_READ || member->is_wild ||
        period_of(member->loops[outer]) > 1 || period_of(member->loops[inner]) > 1)
        return false;
    int64_t down = event->steps[inner], across = event->steps[outer], drop = 0;
    if (member->counts[inner] <= 1 || down == 0)
        return false;
    if (magnitude(across) > magnitude(down) / 2)
        drop = (across < 0) == (down < 0) ? 1 : -1;
    across -= drop * down;
    if (magnitude(across) < event->size || magnitude(across) >= magnitude(down))
        return false;

    credit_earn(&router->credit, member->total / 2);
    int64_t last_column = (int64_t)member->counts[outer] - 1;
    int64_t height = (int64_t)value_at(member->loops[inner], position->trips, outer);
    int64_t growth = member->loops[inner]->steps[outer];
    int64_t end_row = (int64_t)member->counts[inner] + (drop > 0 ? last_column : 0);
    struct effect effect = {.probes = &(struct probe){event->id, 1},
                            .probe_count = 1,
                            .readers = &event->id,
                            .reader_count = 1};
    for (int64_t row = drop < 0 ? -last_column : 0; row < end_row && router_goes_on(router);
         row++) {
        struct columns columns = {0, last_column};
        restrict_to(&columns, row, -drop);
        restrict_to(&columns, height - 1 - row, growth + drop);
        if (columns.first > columns.last)
            continue;
        uint64_t count = (uint64_t)(columns.last - columns.first) + 1, step = magnitude(across);
        uint64_t base = member->address + (uint64_t)row * (uint64_t)down +
                        (uint64_t)(across < 0 ? columns.last : columns.first) * (uint64_t)across;
        struct stride stride = step == event->size ? stride_of(base, 0, 1, count * step)
                                                   : stride_of(base, step, count, event->size);
        sd3i_apply_effect(fitter, router, &stride, &effect);
    }
    return true;
}
