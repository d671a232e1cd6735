#include "tracers/reader/nests.h"

#include "base/compiler.h"
#include "base/kinds.h"

#include <stdlib.h>

/* The short rows of a triangle stay whole, so that the session can gather them with the long. */
enum {
    FULL_CREDIT = 64,
    EVENTS_AROUND_LOOP = 3 /* Its begin, work and end. */
};

bool nest_is_well_formed(const struct described_step *steps, size_t count)
{
    bool iterates[SD3_MAX_NEST_DEPTH + 1] = {false};
    bool is_bare = steps[0].kind == STEP_BARE_LOOP;
    size_t depth = is_bare;
    for (size_t i = 1; i < count; i++) {
        if (is_bare ? steps[i].kind > SD3_WRITE && steps[i].kind != STEP_STRIDE
                    : depth == 0 && (i > 1 || steps[i].kind != SD3_BEGIN))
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
                (!takes_steps(steps[i - 1].kind) && steps[i - 1].kind != STEP_STRIDE))
                return false;
            break;
        default:
            if (steps[i].kind > SD3_WRITE && !is_detail(steps[i].kind))
                return false;
        }
    }
    return count > 1 && depth == is_bare;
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
        if (takes_steps(step->kind)) {
            *to->next++ = (sd3_event){step->kind, step->id, address_of(step, to->record),
                                      size_of(step, to->record)};
        } else if (step->kind == STEP_STRIDE) {
            to->next[-1].address += to->trips[step->size] * address_of(step, to->record);
        } else if (step->kind == SD3_BEGIN) {
            step = expand_loop(to, step, level + 1, is_first && to->trips[level] == 0);
        } else if (is_detail(step->kind)) {
            if (address_of(step, to->record))
                *to->next++ = (sd3_event){.kind = step->kind, .id = step->id};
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

/* Leaves out the loops, accesses and calls on branches that are not taken. */
static sd3_nest assemble(const struct described_step *step, const struct described_step *end,
                         const uint64_t *record, sd3_nest_event *events)
{
    sd3_nest_event *next = events;
    for (; step < end; step++) {
        if (step->kind == SD3_BEGIN && !address_of(step, record)) {
            step = end_of(step);
            continue;
        }
        bool is_access = step->kind <= SD3_WRITE, moves = takes_steps(step->kind);
        if (!moves && is_detail(step->kind) && !address_of(step, record))
            continue;
        *next = (sd3_nest_event){.kind = step->kind,
                                 .id = step->id,
                                 .address = moves ? address_of(step, record) : 0,
                                 .size = size_of(step, record)};
        for (; moves && step[1].kind == STEP_STRIDE; step++)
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

static void set_events(sd3_message *message, const sd3_event *first, const sd3_event *end)
{
    message->kind = SD3_MESSAGE_EVENTS;
    message->as.events.items = first;
    message->as.events.count = (size_t)(end - first);
}

static void decode_bare_loop(const struct nest_record *record, sd3_stream *streams, sd3_event *room,
                             sd3_message *message)
{
    uint64_t trips = size_of(record->steps, record->operands);
    uint32_t count = 0;
    for (const struct described_step *step = record->steps + 1;
         step < record->steps + record->count; step++) {
        uint64_t value = address_of(step, record->operands);
        if (step->kind == STEP_STRIDE)
            streams[count - 1].step = (int64_t)value;
        else
            streams[count++] =
                (sd3_stream){step->kind, record->site ? SD3_REF_ID(record->site) : step->id, value,
                             size_of(step, record->operands), 0};
    }
    if (min_u64(trips, FEWEST_NEST_EVENTS) * count >= FEWEST_NEST_EVENTS) {
        message->kind = SD3_MESSAGE_STRIDED_LOOP;
        message->as.strided_loop = (sd3_strided_loop){SD3_NO_LOOP, count, streams, trips, 0};
        return;
    }
    sd3_event *next = room;
    for (uint64_t k = 0; k < trips; k++)
        for (const sd3_stream *s = streams; s < streams + count; s++)
            *next++ = (sd3_event){s->kind, s->site, s->address + k * (uint64_t)s->step, s->size};
    set_events(message, room, next);
}

bool nest_decode(struct nest_decoder *decoder, const struct nest_record *record, sd3_event *room,
                 sd3_message *message)
{
    const struct described_step *begin = record->steps + 1;
    const struct described_step *end = record->steps + record->count;
    if (!ARRAY_RESERVE(decoder->streams, record->count))
        return false;
    if (record->steps->kind == STEP_BARE_LOOP) {
        decode_bare_loop(record, decoder->streams.items, room, message);
        return true;
    }
    if (!ARRAY_RESERVE(decoder->credit, (size_t)begin->id + 1) ||
        !ARRAY_RESERVE(decoder->events, record->count))
        return false;
    uint8_t *credit = &decoder->credit.items[begin->id];
    if (!is_short(begin, end, record->operands)) {
        *credit = FULL_CREDIT;
    } else if (*credit > 0) {
        --*credit;
    } else {
        struct expansion expansion = {.record = record->operands, .next = room};
        expand_loop(&expansion, begin, 0, true);
        set_events(message, room, expansion.next);
        return true;
    }
    sd3_nest nest = assemble(begin, end, record->operands, decoder->events.items);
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
