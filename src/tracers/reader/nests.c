#include "tracers/reader/nests.h"

#include "base/compiler.h"

#include <stdlib.h>

/* The short rows of a triangle stay whole, so that the session can gather them with the long. */
enum {
    FULL_CREDIT = 64,
    EVENTS_AROUND_LOOP = 3 /* Its begin, work and end. */
};

bool nest_is_well_formed(const struct described_step *steps, size_t count)
{
    bool iterates[SD3_MAX_NEST_DEPTH + 1] = {false};
    size_t depth = 0;
    for (size_t i = 1; i < count; i++) {
        if ((depth == 0) != (i == 1) || (i == 1 && steps[i].kind != SD3_BEGIN))
            return false;
        switch (steps[i].kind) {
        case SD3_BEGIN:
            if (depth == SD3_MAX_NEST_DEPTH)
                return false;
            iterates[++depth] = false;
            break;
        case SD3_ITER:
            if (iterates[depth])
                return false;
            iterates[depth] = true;
            break;
        case SD3_END_LOOP:
            if (!iterates[depth--])
                return false;
            break;
        case STEP_STRIDE:
            if (steps[i].size_operand || steps[i].size >= depth ||
                (steps[i - 1].kind > SD3_WRITE && steps[i - 1].kind != STEP_STRIDE))
                return false;
            break;
        default:
            if (steps[i].kind > SD3_WRITE)
                return false;
        }
    }
    return count > 1 && depth == 0;
}

static uint64_t address_of(const struct described_step *step, const uint64_t *record)
{
    return step->address + record[step->address_operand];
}

static uint64_t size_of(const struct described_step *step, const uint64_t *record)
{
    return step->size + record[step->size_operand];
}

/* Whether the nest stands for fewer than FEWEST_NEST_EVENTS. */
static bool is_short(const struct described_step *step, const struct described_step *end,
                     const uint64_t *record)
{
    uint64_t times[SD3_MAX_NEST_DEPTH + 1] = {1};
    uint64_t *here = times;
    uint64_t events = 0;
    for (; step < end && events < FEWEST_NEST_EVENTS; step++) {
        if (step->kind == SD3_BEGIN) {
            here[1] = address_of(step, record) ? here[0] : 0;
            events += EVENTS_AROUND_LOOP * *++here;
        } else if (step->kind == SD3_END_LOOP) {
            here--;
        } else if (step->kind != STEP_STRIDE) {
            if (step->kind == SD3_ITER)
                *here *= min_u64(size_of(step, record), FEWEST_NEST_EVENTS);
            events += *here;
        }
    }
    return events < FEWEST_NEST_EVENTS;
}

/* The end of the loop whose begin or iter this is. */
static const struct described_step *end_of(const struct described_step *step)
{
    for (int depth = 1; depth > 0;) {
        step++;
        depth += (step->kind == SD3_BEGIN) - (step->kind == SD3_END_LOOP);
    }
    return step;
}

struct expansion {
    const uint64_t *record;
    sd3_event *next;
    uint64_t trips[SD3_MAX_NEST_DEPTH];
};

/* Returns the loop's end. All its work goes to the invocation that `is_first`. */
static const struct described_step *
expand_loop(struct expansion *to, const struct described_step *begin, size_t level, bool is_first)
{
    if (!address_of(begin, to->record))
        return end_of(begin);
    const struct described_step *step = begin + 1;
    const struct described_step *iter = begin;
    uint64_t trips = 0;
    *to->next++ = (sd3_event){.kind = SD3_BEGIN, .id = begin->id};
    to->trips[level] = 0;
    for (;; step++) {
        if (step->kind <= SD3_WRITE) {
            *to->next++ = (sd3_event){step->kind, step->id, address_of(step, to->record),
                                      size_of(step, to->record)};
        } else if (step->kind == STEP_STRIDE) {
            to->next[-1].address += to->trips[step->size] * address_of(step, to->record);
        } else if (step->kind == SD3_BEGIN) {
            step = expand_loop(to, step, level + 1, is_first && to->trips[level] == 0);
        } else if (step->kind == SD3_ITER && size_of(step, to->record) == 0) {
            step = end_of(step);
            break;
        } else if (step->kind == SD3_ITER) {
            iter = step;
            trips = size_of(step, to->record);
            *to->next++ = (sd3_event){.kind = SD3_ITER};
        } else if (++to->trips[level] < trips) {
            step = iter;
            *to->next++ = (sd3_event){.kind = SD3_ITER};
        } else {
            break;
        }
    }
    if (is_first)
        *to->next++ = (sd3_event){.kind = SD3_WORK, .size = size_of(begin, to->record)};
    *to->next++ = (sd3_event){.kind = SD3_END_LOOP};
    return step;
}

/* Leaves out the loops and accesses on branches that are not taken. */
static sd3_nest assemble(const struct described_step *step, const struct described_step *end,
                         const uint64_t *record, sd3_nest_event *events)
{
    sd3_nest_event *next = events;
    for (; step < end; step++) {
        if (step->kind == SD3_BEGIN && !address_of(step, record)) {
            step = end_of(step);
            continue;
        }
        bool is_access = step->kind <= SD3_WRITE;
        *next = (sd3_nest_event){.kind = step->kind,
                                 .id = step->id,
                                 .address = is_access ? address_of(step, record) : 0,
                                 .size = size_of(step, record)};
        for (; is_access && step[1].kind == STEP_STRIDE; step++)
            next->steps[step[1].size] = (int64_t)address_of(step + 1, record);
        next += !is_access || next->size != 0;
    }
    return (sd3_nest){events, (size_t)(next - events)};
}

/* False unless the nest is one loop, with all its accesses in its trips. */
static bool as_strided_loop(sd3_nest nest, sd3_stream *streams, sd3_strided_loop *loop)
{
    const size_t framing = 3; /* Its begin, iter and end. */
    if (nest.count < framing || nest.events[1].kind != SD3_ITER ||
        nest.count - framing > SD3_MAX_STREAMS)
        return false;
    *loop = (sd3_strided_loop){.loop = nest.events[0].id,
                               .stream_count = (uint32_t)(nest.count - framing),
                               .streams = streams,
                               .iterations = nest.events[1].size,
                               .work = nest.events[0].size};
    for (size_t i = 0; i < loop->stream_count; i++) {
        const sd3_nest_event *event = &nest.events[2 + i];
        if (event->kind > SD3_WRITE)
            return false;
        streams[i] =
            (sd3_stream){event->kind, event->id, event->address, event->size, event->steps[0]};
    }
    return true;
}

bool nest_decode(struct nest_decoder *decoder, const struct described_step *steps, size_t count,
                 const uint64_t *record, sd3_event *room, sd3_message *message)
{
    const struct described_step *begin = steps + 1;
    if (!ARRAY_RESERVE(decoder->credit, (size_t)begin->id + 1) ||
        !ARRAY_RESERVE(decoder->events, count) || !ARRAY_RESERVE(decoder->streams, count))
        return false;
    uint8_t *credit = &decoder->credit.items[begin->id];
    if (!is_short(begin, steps + count, record)) {
        *credit = FULL_CREDIT;
    } else if (*credit > 0) {
        --*credit;
    } else {
        struct expansion expansion = {.record = record, .next = room};
        expand_loop(&expansion, begin, 0, true);
        message->kind = SD3_MESSAGE_EVENTS;
        message->as.events.items = room;
        message->as.events.count = (size_t)(expansion.next - room);
        return true;
    }
    sd3_nest nest = assemble(begin, steps + count, record, decoder->events.items);
    message->kind = SD3_MESSAGE_STRIDED_LOOP;
    if (!as_strided_loop(nest, decoder->streams.items, &message->as.strided_loop)) {
        message->kind = SD3_MESSAGE_NEST;
        message->as.nest = nest;
    }
    return true;
}

void nest_decoder_free(struct nest_decoder *decoder)
{
    free(decoder->events.items);
    free(decoder->streams.items);
    free(decoder->credit.items);
}
