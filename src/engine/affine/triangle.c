#include "engine/affine/triangle.h"

bool sd3i_analyze_triangle(struct fitter *fitter, struct router *router,
                           const struct member *member, const struct position *position)
{
    const sd3_nest_event *event = member->event;
    unsigned outer = position->level, inner = outer + 1;
    if (member->depth != inner + 1 || event->kind != SD3_READ || member->is_wild)
        return false;
    uint64_t along = magnitude(event->steps[outer]), columns = member->counts[outer];
    if (along < event->size || along >= magnitude(event->steps[inner]))
        return false;

    uint64_t first_height = value_at(member->loops[inner], position->trips, outer);
    int64_t growth = member->loops[inner]->steps[outer];
    struct effect effect = {.probes = &(struct probe){event->id, 1},
                            .probe_count = 1,
                            .readers = &event->id,
                            .reader_count = 1};
    for (uint64_t row = 0; row < member->counts[inner] && !router_status(router); row++) {
        /* The columns that are higher than this row. */
        uint64_t first = 0, end = columns;
        if (growth < 0)
            end = min_u64(end, (first_height - row - 1) / magnitude(growth) + 1);
        else if (row >= first_height)
            first = (row - first_height) / (uint64_t)growth + 1;
        uint64_t base = member->address + row * (uint64_t)event->steps[inner] +
                        (event->steps[outer] < 0 ? end - 1 : first) * (uint64_t)event->steps[outer];
        struct stride stride = along == event->size
                                   ? stride_of(base, 0, 1, (end - first) * along)
                                   : stride_of(base, along, end - first, event->size);
        sd3i_apply_effect(fitter, router, &stride, &effect);
    }
    return true;
}
