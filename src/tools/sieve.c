/* Functions that return false have run out of memory, but for sieve_apply. */
#include "tools/sieve.h"

#include "tools/complain.h"

#include <stdlib.h>

static struct sieved_thread *current(const struct sieve *sieve)
{
    return &sieve->threads.items[sieve->thread];
}

static bool drop(struct sieve *sieve)
{
    if (current(sieve)->is_in_gap)
        return true;
    current(sieve)->is_in_gap = true;
    return ARRAY_PUSH(sieve->kept, (sd3_event){.kind = SD3_ACCESS_GAP});
}

static bool drop_loop(struct sieve *sieve, uint32_t loop)
{
    if (!drop(sieve) || !ARRAY_RESERVE(sieve->noted, (size_t)loop + 1))
        return false;
    bool was_noted = sieve->noted.items[loop];
    sieve->noted.items[loop] = true;
    return was_noted || ARRAY_PUSH(sieve->kept, (sd3_event){.kind = SD3_UNWATCHED, .id = loop});
}

static bool sift_event(struct sieve *sieve, const sd3_event *event)
{
    struct sieved_thread *thread = current(sieve);
    switch (event->kind) {
    case SD3_BEGIN:
        if (thread->depth == 0 && !focus_has_chosen(sieve->focus, event->id))
            return drop_loop(sieve, event->id);
        *thread = (struct sieved_thread){thread->depth + 1, false};
        break;
    case SD3_READ:
    case SD3_WRITE:
    case SD3_ITER:
    case SD3_WORK:
    case SD3_HAZARD:
    case SD3_END_LOOP:
        if (thread->depth == 0)
            return drop(sieve);
        thread->depth -= event->kind == SD3_END_LOOP;
        break;
    case SD3_INDEX:
        if (thread->depth == 0)
            return true;
        break;
    case SD3_THREAD:
        if (!ARRAY_RESERVE(sieve->threads, (size_t)event->id + 1))
            return false;
        sieve->thread = event->id;
        break;
    case SD3_THREAD_END:
        *thread = (struct sieved_thread){0};
        break;
    default:
        break;
    }
    return ARRAY_PUSH(sieve->kept, *event);
}

/* One message cannot be split, so a nest is kept whole for the sake of any loop in it. */
static bool sift_nest(struct sieve *sieve, const sd3_nest *nest, bool *keeps)
{
    const sd3_nest_event *end = nest->events + nest->count;
    *keeps = current(sieve)->depth > 0;
    for (const sd3_nest_event *event = nest->events; event < end; event++)
        *keeps |= event->kind == SD3_BEGIN && focus_has_chosen(sieve->focus, event->id);
    current(sieve)->is_in_gap &= !*keeps;
    for (const sd3_nest_event *event = nest->events; event < end && !*keeps; event++)
        if (event->kind == SD3_BEGIN && !drop_loop(sieve, event->id))
            return false;
    return true;
}

/* Leaves in `kept` what goes before the message, or in its place. */
static bool sift(struct sieve *sieve, const sd3_message *message, bool *keeps)
{
    sieve->kept.count = 0;
    *keeps = message->kind != SD3_MESSAGE_EVENTS;
    if (!ARRAY_RESERVE(sieve->threads, 1))
        return false;
    if (message->kind == SD3_MESSAGE_NEST)
        return sift_nest(sieve, &message->as.nest, keeps);
    if (message->kind == SD3_MESSAGE_STRIDED_LOOP && message->as.strided_loop.loop == SD3_NO_LOOP)
        return (*keeps = current(sieve)->depth > 0) || drop(sieve);
    if (message->kind == SD3_MESSAGE_STRIDED_LOOP)
        return sift_nest(
            sieve, &(sd3_nest){&(sd3_nest_event){SD3_BEGIN, message->as.strided_loop.loop}, 1},
            keeps);
    for (size_t i = 0; !*keeps && i < message->as.events.count; i++)
        if (!sift_event(sieve, &message->as.events.items[i]))
            return false;
    return true;
}

bool sieve_apply(struct sieve *sieve, const sd3_message *message)
{
    bool keeps;
    if (!focus_hear(sieve->focus, message) ||
        !(sift(sieve, message, &keeps) || complain("%s", sd3_status_text(SD3_E_MEMORY)))) {
        analysis_cut_short(sieve->analysis);
        return false;
    }
    sd3_message events = {SD3_MESSAGE_EVENTS, .as.events = {sieve->kept.items, sieve->kept.count}};
    return (sieve->kept.count == 0 || analysis_apply(sieve->analysis, &events)) &&
           (!keeps || analysis_apply(sieve->analysis, message));
}

void sieve_free(struct sieve *sieve)
{
    free(sieve->threads.items);
    free(sieve->noted.items);
    free(sieve->kept.items);
}
