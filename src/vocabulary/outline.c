/* Functions that return false have run out of memory. */
#include "vocabulary/outline.h"

#include "vocabulary/validate.h"

static bool follow(struct outline *outline, uint32_t kind, uint32_t id)
{
    outline->iterations += kind == SD3_ITER && outline->depth == 0;
    outline->has_prologue |= outline->iterations == 0 && !is_annotation(kind);
    switch (kind) {
    case SD3_BEGIN:
        outline->depth++;
        outline->is_unruly |= id >= SD3_MAX_LOOPS;
        return sd3i_id_set_add(&outline->loops, id);
    case SD3_END_LOOP:
        outline->is_unruly |= outline->depth-- == 0;
        break;
    case SD3_THREAD:
    case SD3_THREAD_END:
        outline->is_unruly = true;
        break;
    case SD3_GAP:
    case SD3_ACCESS_GAP:
        outline->has_gaps = true;
        break;
    default:
        break;
    }
    return true;
}

static bool follow_packed(struct outline *outline, const uint64_t *record, size_t count)
{
    for (const struct pattern *pattern; count > 0; count -= pattern->words) {
        pattern = patterns_accept(outline->patterns, record, record + count, SIZE_MAX);
        if (!pattern) {
            outline->is_unruly = true;
            break;
        }
        record += pattern->words;
        if (!pattern->steers && outline->iterations)
            continue;
        const sd3_pattern_event *events = &outline->patterns->events.items[pattern->first_event];
        for (size_t i = 0; i < pattern->event_count; i++)
            if (!follow(outline, events[i].kind, events[i].id))
                return false;
    }
    return true;
}

static bool follow_message(struct outline *outline, const sd3_message *message)
{
    bool done = true;
    switch (message->kind) {
    case SD3_MESSAGE_EVENTS:
        for (size_t i = 0; i < message->as.events.count && done; i++)
            done =
                follow(outline, message->as.events.items[i].kind, message->as.events.items[i].id);
        return done;
    case SD3_MESSAGE_NEST:
        for (size_t i = 0; i < message->as.nest.count && done; i++)
            done = follow(outline, message->as.nest.events[i].kind, message->as.nest.events[i].id);
        return done;
    case SD3_MESSAGE_STRIDED_LOOP:
        if (message->as.strided_loop.loop == SD3_NO_LOOP)
            return follow(outline, SD3_READ, 0);
        return follow(outline, SD3_BEGIN, message->as.strided_loop.loop) &&
               follow(outline, SD3_END_LOOP, 0);
    case SD3_MESSAGE_PACKED:
        return follow_packed(outline, message->as.packed.words, message->as.packed.count);
    default:
        outline->is_unruly = true;
        return true;
    }
}

static sd3_status follow_repeat(struct outline *outline, const sd3_repeat *repeat)
{
    size_t depth = outline->depth;
    uint64_t iterations = outline->iterations;
    sd3_status status =
        repeat->times ? repeat->play(repeat->context, sd3i_outline_receive, outline) : SD3_OK;
    outline->is_unruly |= repeat->times > 1 && outline->depth != depth;
    __uint128_t all = (__uint128_t)(outline->iterations - iterations) * repeat->times;
    outline->iterations =
        iterations + (all > SD3_MAX_ITERATIONS ? SD3_MAX_ITERATIONS + 1 : (uint64_t)all);
    return status;
}

sd3_status sd3i_outline_receive(void *target, const sd3_message *message)
{
    struct outline *outline = target;
    outline->is_unruly |= !message || sd3i_validate_message(message, 0).status;
    if (!message || outline->is_unruly)
        return SD3_OK;
    if (message->kind == SD3_MESSAGE_REPEAT)
        return follow_repeat(outline, &message->as.repeat);
    return follow_message(outline, message) ? SD3_OK : SD3_E_MEMORY;
}
