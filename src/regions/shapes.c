#include "regions/shapes.h"

static sd3_loop_detail *detail_of(const struct findings *findings, const struct frame *frame)
{
    return &findings->loops.items[loop_of_code(frame->loop)].detail;
}

bool sd3i_shape_begun(struct findings *findings, struct lineage *lineage)
{
    struct frame *frame = top_frame(lineage), *around = frame - 1;
    uint32_t loop = loop_of_code(frame->loop);
    if (!ARRAY_RESERVE(findings->loops, (size_t)loop + 1))
        return false;
    struct loop_shape *shape = &findings->loops.items[loop];
    sd3_ref outer = around->loop ? SD3_REF(loop_of_code(around->loop)) : 0;
    if (shape->begun && shape->detail.outer != outer)
        shape->detail.ran |= SD3_RAN_SEVERAL_OUTER;
    shape->begun = true;
    frame->noted = shape->detail.ran;
    if (!outer)
        return true;

    sd3_loop_detail *holder = detail_of(findings, around);
    if (!shape->detail.outer)
        shape->detail.outer = outer;
    if (!holder->inner)
        holder->inner = SD3_REF(loop);
    note_shape(findings, around,
               (holder->inner != SD3_REF(loop) ? SD3_RAN_SEVERAL_INNER : 0u) |
                   (around->inner_began ? SD3_RAN_INNER_TWICE : 0u));
    around->inner_began = true;
    return true;
}

void sd3i_shape_iterate(struct findings *findings, struct lineage *lineage)
{
    struct frame *frame = top_frame(lineage);
    bool inner_began = frame->inner_began;
    frame->inner_began = false;
    if (frame->trip) {
        note_shape(findings, frame, inner_began ? 0 : SD3_RAN_INNER_NEVER);
        return;
    }
    sd3_loop_detail *detail = detail_of(findings, frame);
    int64_t step = (int64_t)lineage->nodes.items[frame->node].step;
    if (!detail->step)
        detail->step = step;
    note_shape(findings, frame,
               (frame->indexed ? 0u : SD3_RAN_UNINDEXED) |
                   (step > 0 ? SD3_RAN_UPWARD : SD3_RAN_DOWNWARD) |
                   (step != detail->step ? SD3_RAN_VARIED_STEP : 0u));
}

void sd3i_shape_end(struct findings *findings, struct lineage *lineage)
{
    struct frame *frame = top_frame(lineage), *around = frame - 1;
    if (!around->loop)
        return;
    const struct node *node = &lineage->nodes.items[frame->node];
    if (!around->inner.loop) {
        around->inner.loop = SD3_REF(node->id);
        around->inner.origin = node->origin;
        around->inner.trips = frame->trip;
    }
    bool other = around->inner.loop != SD3_REF(node->id);
    note_shape(findings, frame,
               (other || around->inner.origin != node->origin ? SD3_RAN_VARIED_START : 0u) |
                   (other || around->inner.trips != frame->trip ? SD3_RAN_VARIED_TRIPS : 0u));
    if (!frame->trip)
        return;
    int64_t gain = (int64_t)(frame->index - around->inner.last);
    if (around->inner.has_run && gain && (gain < 0) == ((int64_t)node->step > 0))
        note_shape(findings, frame, SD3_RAN_RECEDING_END);
    around->inner.has_run = true;
    around->inner.last = frame->index;
}
