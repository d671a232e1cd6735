#include "trace/loop_numbers.h"

#include "base/compiler.h"
#include "base/kinds.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(2 + SD3_MAX_STREAMS * STREAM_NUMBERS <= MOST_LOOP_NUMBERS, "streams fit");

static uint64_t *list_event(uint64_t *out, sd3_event event)
{
    *out++ = event.kind;
    *out++ = event.id;
    *out++ = event.address;
    *out++ = event.size;
    return out;
}

static uint64_t *list_strided_loop(uint64_t *out, const sd3_strided_loop *loop)
{
    *out++ = loop->iterations;
    *out++ = loop->work;
    for (uint32_t i = 0; i < loop->stream_count; i++) {
        const sd3_stream *s = &loop->streams[i];
        out = list_event(out, (sd3_event){s->kind, s->site, s->address, s->size});
        *out++ = (uint64_t)s->step;
    }
    return out;
}

static uint64_t *list_nest(uint64_t *out, const sd3_nest *nest)
{
    size_t depth = 0;
    for (const sd3_nest_event *e = nest->events; e < nest->events + nest->count; e++) {
        depth += (size_t)((e->kind == SD3_BEGIN) - (e->kind == SD3_END_LOOP));
        out = list_event(out, (sd3_event){e->kind, e->id, e->address, e->size});
        for (size_t level = 0; level < depth && takes_steps(e->kind); level++)
            *out++ = (uint64_t)e->steps[level];
    }
    return out;
}

size_t sd3i_list_loop_numbers(const sd3_message *message, uint64_t *numbers)
{
    uint64_t *end = message->kind == SD3_MESSAGE_NEST
                        ? list_nest(numbers, &message->as.nest)
                        : list_strided_loop(numbers, &message->as.strided_loop);
    return (size_t)(end - numbers);
}

/* Validation refuses what this saturates. */
static uint32_t narrow(uint64_t number)
{
    return (uint32_t)min_u64(number, UINT32_MAX);
}

bool sd3i_strided_loop_of(const uint64_t *numbers, size_t count, sd3_stream *streams,
                          sd3_strided_loop *loop)
{
    if (count % STREAM_NUMBERS != 2 || count / STREAM_NUMBERS > SD3_MAX_STREAMS)
        return false;
    loop->iterations = numbers[0];
    loop->work = numbers[1];
    loop->streams = streams;
    loop->stream_count = (uint32_t)(count / STREAM_NUMBERS);
    for (const uint64_t *n = numbers + 2; n < numbers + count; n += STREAM_NUMBERS)
        *streams++ = (sd3_stream){narrow(n[0]), narrow(n[1]), n[2], n[3], (int64_t)n[4]};
    return true;
}

bool sd3i_nest_of(const uint64_t *numbers, size_t count, sd3_nest_event *events, sd3_nest *nest)
{
    const uint64_t *n = numbers, *end = numbers + count;
    *nest = (sd3_nest){events, 0};
    for (size_t depth = 0; end - n >= 4 && nest->count < SD3_MAX_NEST_EVENTS;) {
        sd3_nest_event *event = &events[nest->count++];
        *event = (sd3_nest_event){narrow(n[0]), narrow(n[1]), n[2], n[3], {0}};
        n += 4;
        depth += (size_t)((event->kind == SD3_BEGIN) - (event->kind == SD3_END_LOOP));
        size_t steps = takes_steps(event->kind) ? depth : 0;
        if (steps > min_u64(SD3_MAX_NEST_DEPTH, (size_t)(end - n)))
            return false;
        for (size_t level = 0; level < steps; level++)
            event->steps[level] = (int64_t)*n++;
    }
    return n == end;
}

uint64_t *sd3i_history_last(struct loop_history *history, uint32_t loop, size_t count)
{
    size_t index = loop == SD3_NO_LOOP ? 0 : (size_t)loop + 1;
    if (!ARRAY_RESERVE(history->lists, index + 1))
        return NULL;
    struct last_list *list = &history->lists.items[index];
    if (list->era != history->era || list->count != count) {
        if (!ARRAY_RESERVE(history->numbers, history->numbers.count + count))
            return NULL;
        *list = (struct last_list){history->era, history->numbers.count, count};
        memset(history->numbers.items + list->first, 0, count * sizeof(uint64_t));
        history->numbers.count += count;
    }
    return history->numbers.items + list->first;
}

void sd3i_history_clear(struct loop_history *history)
{
    history->era++;
    history->numbers.count = 0;
}

void sd3i_history_destroy(struct loop_history *history)
{
    free(history->lists.items);
    free(history->numbers.items);
}
