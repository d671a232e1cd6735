/* Functions that return false have run out of memory, but for sieve_apply. */
#include "tools/sieve.h"

#include "tools/complain.h"

#include <stdlib.h>

static struct sieved_thread *current(const struct sieve *sieve)
{
    return &sieve->threads.items[sieve->thread];
}

static void clear_thread(struct sieved_thread *thread)
{
    free(thread->calls.items);
    free(thread->latest_calls.items);
    *thread = (struct sieved_thread){0};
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

/* A chosen loop is about to begin. What was dropped may lie in the calls, so the gap does too. */
static bool leave_gap(struct sieve *sieve)
{
    struct sieved_thread *thread = current(sieve);
    bool repeats_gap = thread->is_in_gap && thread->told_calls < thread->calls.count;
    thread->is_in_gap = false;
    for (; thread->told_calls < thread->calls.count; thread->told_calls++)
        if (!ARRAY_PUSH(sieve->kept,
                        (sd3_event){SD3_CALL, thread->calls.items[thread->told_calls].site}))
            return false;
    return !repeats_gap || ARRAY_PUSH(sieve->kept, (sd3_event){.kind = SD3_ACCESS_GAP});
}

static bool open_call(struct sieved_thread *thread, uint32_t site)
{
    if (!ARRAY_RESERVE(thread->latest_calls, (size_t)site + 1) ||
        !ARRAY_PUSH(thread->calls, (struct outer_call){site, thread->dropped_loops,
                                                       thread->latest_calls.items[site]}))
        return false;
    thread->latest_calls.items[site] = thread->calls.count;
    return true;
}

/* Even an empty call leaves a gap, since pairs count the returns between them. */
static bool close_call(struct sieve *sieve, bool unwound)
{
    struct sieved_thread *thread = current(sieve);
    struct outer_call call = thread->calls.items[--thread->calls.count];
    thread->latest_calls.items[call.site] = call.same_site;
    if (thread->told_calls <= thread->calls.count)
        return drop(sieve);
    thread->told_calls--;
    return ARRAY_PUSH(sieve->kept, (sd3_event){SD3_RETURN, call.site, 0, unwound});
}

/* Whether the last of the first `count` calls is in the innermost loop. */
static bool ends_in_loop(const struct sieved_thread *thread, size_t count)
{
    return count > 0 && thread->calls.items[count - 1].dropped_loops == thread->dropped_loops;
}

static bool sift_return(struct sieve *sieve, const sd3_event *event)
{
    struct sieved_thread *thread = current(sieve);
    size_t count =
        event->id < thread->latest_calls.capacity ? thread->latest_calls.items[event->id] : 0;
    if (!ends_in_loop(thread, count))
        return true;
    while (thread->calls.count >= count)
        if (!close_call(sieve, thread->calls.count > count || event->size))
            return false;
    return true;
}

static bool drop_boundary(struct sieve *sieve, const sd3_event *event)
{
    struct sieved_thread *thread = current(sieve);
    bool done = drop(sieve);
    while (done && ends_in_loop(thread, thread->calls.count))
        done = close_call(sieve, true);
    thread->dropped_loops -= event->kind == SD3_END_LOOP;
    return done;
}

/* An event that comes while no chosen loop is open. */
static bool sift_outer_event(struct sieve *sieve, const sd3_event *event)
{
    struct sieved_thread *thread = current(sieve);
    switch (event->kind) {
    case SD3_BEGIN:
        if (focus_has_chosen(sieve->focus, event->id)) {
            thread->depth++;
            return leave_gap(sieve) && ARRAY_PUSH(sieve->kept, *event);
        }
        thread->dropped_loops++;
        return drop_loop(sieve, event->id);
    case SD3_ITER:
    case SD3_END_LOOP:
        return drop_boundary(sieve, event);
    case SD3_READ:
    case SD3_WRITE:
    case SD3_WORK:
    case SD3_HAZARD:
        return drop(sieve);
    case SD3_INDEX:
        return true;
    case SD3_CALL:
        return open_call(thread, event->id);
    case SD3_RETURN:
        return sift_return(sieve, event);
    default:
        return ARRAY_PUSH(sieve->kept, *event);
    }
}

static bool sift_event(struct sieve *sieve, const sd3_event *event)
{
    struct sieved_thread *thread = current(sieve);
    if (event->kind == SD3_THREAD) {
        if (!ARRAY_RESERVE(sieve->threads, (size_t)event->id + 1))
            return false;
        sieve->thread = event->id;
    } else if (event->kind == SD3_THREAD_END) {
        clear_thread(thread);
    } else if (thread->depth == 0) {
        return sift_outer_event(sieve, event);
    } else {
        thread->depth += (size_t)((event->kind == SD3_BEGIN) - (event->kind == SD3_END_LOOP));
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
    if (*keeps)
        return leave_gap(sieve);
    for (const sd3_nest_event *event = nest->events; event < end; event++)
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
    for (size_t i = 0; i < sieve->threads.capacity; i++)
        clear_thread(&sieve->threads.items[i]);
    free(sieve->threads.items);
    free(sieve->noted.items);
    free(sieve->kept.items);
}
