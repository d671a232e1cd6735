#include "tracers/reader/decoder.h"

#include "base/compiler.h"
#include "tracers/reader/gated.h"

#include <stdlib.h>
#include <string.h>

static enum read_status flush(struct decoder *decoder)
{
    sd3_message message = {.kind = SD3_MESSAGE_EVENTS,
                           .as.events = {decoder->batch, decoder->batched}};
    decoder->batched = 0;
    return message.as.events.count ? sink_apply(decoder->sink, &message) : READ_OK;
}

static enum read_status flush_if_full(struct decoder *decoder)
{
    return decoder->batched < BATCH_EVENTS ? READ_OK : flush(decoder);
}

static void add_event(struct decoder *decoder, sd3_event event)
{
    decoder->batch[decoder->batched++] = event;
}

/*
 * Fills whole groups of events, so most segments take no branch that depends on their length.
 * The record's first word must have been cleared: it is operand 0.
 */
static ALWAYS_INLINE void decode_steps(const struct described_step *steps, size_t count,
                                       const uint64_t *record, sd3_event *restrict events)
{
    const struct described_step *end = steps + count;
    do {
#pragma GCC unroll 4
        for (size_t i = 0; i < STEP_GROUP; i++)
            events[i] = (sd3_event){steps[i].kind, steps[i].id,
                                    steps[i].address + record[steps[i].address_operand],
                                    steps[i].size + record[steps[i].size_operand]};
        steps += STEP_GROUP;
        events += STEP_GROUP;
    } while (steps < end);
}

/* The site that the value of a STEP_CALLER leads to, if any. */
static sd3_ref site_of_caller(const struct catalog *catalog, uint64_t value)
{
    uint64_t caller = value - FIRST_SEGMENT;
    return caller < catalog->segments.count
               ? SD3_REF(catalog->steps.items[catalog->segments.items[caller].first_step].id)
               : 0;
}

/* Moves a segment's events to the site that its STEP_CALLER, which is dropped, leads to. */
static void blame_caller(const struct catalog *catalog, sd3_event *events, size_t count)
{
    sd3_ref site = site_of_caller(catalog, events[count].address);
    for (size_t i = 0; i < count && site; i++)
        if (events[i].kind == SD3_READ || events[i].kind == SD3_WRITE ||
            events[i].kind == SD3_ALLOC)
            events[i].id = SD3_REF_ID(site);
}

/* The segment of a record that the sink can take as it is, or NULL. */
static const struct segment *plain_segment(const struct catalog *catalog, const uint64_t *record,
                                           const uint64_t *end, int64_t depth)
{
    const struct segment *segment = whole_segment(catalog, record, end);
    return !segment || segment->is_nest || segment->is_opener || depth < segment->loops_needed
               ? NULL
               : segment;
}

/* Passes on the records up to the first that needs more care, and sets `*words` to their length. */
static enum read_status pass_plain_records(struct decoder *decoder, const uint64_t *first,
                                           const uint64_t *end, size_t *words)
{
    struct position *position = decoder->position;
    size_t depth;
    enum read_status status = flush(decoder);
    if (status ||
        (decoder->sink.offer &&
         !decoder->sink.offer(decoder->sink.context, first, (size_t)(end - first), words, &depth)))
        return status ? status : READ_REFUSED;
    if (*words) {
        position->depth = (int64_t)depth;
        return READ_OK;
    }
    for (const struct segment *segment;
         (segment = plain_segment(&decoder->catalog, first + *words, end, position->depth));) {
        position->depth += segment->depth_change;
        *words += segment->record_words;
    }
    return sink_apply(decoder->sink,
                      &(sd3_message){SD3_MESSAGE_PACKED, .as.packed = {first, *words}});
}

static enum read_status decode_nest(struct decoder *decoder, struct segment segment,
                                    uint64_t *record)
{
    struct nest_record nest = {decoder->catalog.steps.items + segment.first_step,
                               (size_t)segment.step_count - segment.has_caller, record, 0};
    sd3_message message = {0};
    record[0] = 0;
    if (segment.has_caller)
        nest.site =
            site_of_caller(&decoder->catalog, record[nest.steps[nest.count].address_operand]);
    if (!nest_decode(&decoder->nests, &nest, decoder->batch + decoder->batched, &message))
        return READ_NO_MEMORY;
    if (message.kind == SD3_MESSAGE_EVENTS) {
        decoder->batched += message.as.events.count;
        return READ_OK;
    }
    enum read_status status = flush(decoder);
    return status ? status : sink_apply(decoder->sink, &message);
}

/* Leaves out the events of inherited loops. The parent has those in its own stream, and the fork
   has already made them serial. */
static enum read_status decode_as_events(struct decoder *decoder, struct segment segment,
                                         uint64_t *record)
{
    struct position *position = decoder->position;
    sd3_event events[MAX_SEGMENT_STEPS + STEP_GROUP];
    if (segment.loops_needed > position->depth &&
        (uint64_t)(segment.loops_needed - position->depth) > position->inherited_loops)
        return READ_INVALID;
    record[0] = 0;
    decode_steps(decoder->catalog.steps.items + segment.first_step, segment.step_count, record,
                 events);
    if (segment.has_caller)
        blame_caller(&decoder->catalog, events, --segment.step_count);
    for (const sd3_event *event = events; event < events + segment.step_count; event++) {
        if (position->depth == 0 && needs_open_loop(event->kind, event->size)) {
            position->inherited_loops -= event->kind == SD3_END_LOOP;
            continue;
        }
        position->depth += (event->kind == SD3_BEGIN) - (event->kind == SD3_END_LOOP);
        add_event(decoder, *event);
    }
    return READ_OK;
}

static enum read_status decode_description(struct decoder *decoder, const uint64_t *record)
{
    struct position *position = decoder->position;
    size_t count = position->description.count + record[2];
    if (!ARRAY_RESERVE(position->description, count + 1))
        return READ_NO_MEMORY;
    memcpy(position->description.items + position->description.count,
           record + DESCRIPTION_RECORD_HEAD, record[2] * sizeof *record);
    bool is_whole = record[1] == 0;
    position->description.count = is_whole ? 0 : count;
    return is_whole ? modules_add(&decoder->modules, &decoder->catalog, position->description.items,
                                  count, decoder->sink, &position->first_segment)
                    : READ_OK;
}

/* After a pause the thread may be in any number of loops that did not begin in its stream. */
static enum read_status decode_gap(struct decoder *decoder, bool pauses)
{
    struct position *position = decoder->position;
    enum read_status status = READ_OK;
    add_event(decoder, (sd3_event){.kind = SD3_GAP});
    for (; pauses && position->depth > 0 && !status; position->depth--) {
        add_event(decoder, (sd3_event){.kind = SD3_END_LOOP});
        status = flush_if_full(decoder);
    }
    position->inherited_loops = UINT32_MAX;
    return status;
}

static enum read_status decode_unwatched(struct decoder *decoder, uint64_t segment)
{
    sd3_ref loop = gated_loop(&decoder->catalog, segment);
    if (loop)
        add_event(decoder, (sd3_event){.kind = SD3_UNWATCHED, .id = SD3_REF_ID(loop)});
    return loop ? READ_OK : READ_INVALID;
}

static enum read_status decode_reached(struct decoder *decoder, uint64_t segment)
{
    sd3_code_info info = {site_of_caller(&decoder->catalog, segment), .ran = 1};
    return info.site ? sink_apply(decoder->sink, &(sd3_message){SD3_MESSAGE_CODE, .as.code = info})
                     : READ_INVALID;
}

/* Sets `*words` to the record's length. */
static enum read_status decode_other_record(struct decoder *decoder, uint64_t *record,
                                            size_t available, size_t *words)
{
    const struct catalog *catalog = &decoder->catalog;
    switch (record[0]) {
    case RECORD_DESCRIPTION:
        *words = DESCRIPTION_RECORD_HEAD + min_u64(record[2], CHUNK_WORDS);
        return *words > available ? READ_INVALID : decode_description(decoder, record);
    case RECORD_GAP:
    case RECORD_PAUSE:
        *words = 1;
        return decode_gap(decoder, record[0] == RECORD_PAUSE);
    case RECORD_UNWATCHED:
        *words = 2;
        return *words > available ? READ_INVALID : decode_unwatched(decoder, record[1]);
    case RECORD_REACHED:
        *words = 2;
        return *words > available ? READ_INVALID : decode_reached(decoder, record[1]);
    case RECORD_WORK:
        *words = 2;
        if (*words > available)
            return READ_INVALID;
        add_event(decoder, (sd3_event){.kind = SD3_WORK, .size = record[1]});
        return READ_OK;
    default:
        if (record[0] - FIRST_SEGMENT >= catalog->segments.count)
            return READ_INVALID;
        struct segment segment = catalog->segments.items[record[0] - FIRST_SEGMENT];
        *words = segment.record_words;
        if (*words > available)
            return READ_INVALID;
        return segment.is_nest ? decode_nest(decoder, segment, record)
                               : decode_as_events(decoder, segment, record);
    }
}

static void switch_to(struct decoder *decoder, struct position *position)
{
    if (decoder->thread != position->thread)
        add_event(decoder, (sd3_event){.kind = SD3_THREAD, .id = position->thread});
    decoder->thread = position->thread;
    decoder->position = position;
}

enum read_status decode_switch(struct decoder *decoder, struct position *position)
{
    switch_to(decoder, position);
    return flush(decoder);
}

enum read_status decode_records(struct decoder *decoder, uint64_t **next, const uint64_t *end,
                                bool stops_at_openers)
{
    uint64_t *record = *next;
    enum read_status status = READ_OK;
    while (record < end && !status) {
        const struct segment *segment = whole_segment(&decoder->catalog, record, end);
        if (stops_at_openers && segment && segment->is_opener && record != *next)
            break;
        uint64_t number = record[0];
        size_t words = 0;
        if (decoder->batched >= BATCH_EVENTS)
            status = flush(decoder);
        else if (plain_segment(&decoder->catalog, record, end, decoder->position->depth))
            status = pass_plain_records(decoder, record, end, &words);
        else
            status = decode_other_record(decoder, record, (size_t)(end - record), &words);
        record[0] = number; /* It served as operand 0. */
        record += status ? 0 : words;
    }
    *next = record;
    enum read_status flushed = status == READ_REFUSED ? status : flush(decoder);
    return status ? status : flushed;
}

enum read_status decode_exit(struct decoder *decoder, struct position *position)
{
    enum read_status status = READ_OK;
    if (position->depth > 0 && !decoder->exit_site) {
        decoder->exit_site = SD3_REF(decoder->catalog.site_count++);
        status = sink_apply(decoder->sink, &(sd3_message){.kind = SD3_MESSAGE_SITE,
                                                          .id = SD3_REF_ID(decoder->exit_site),
                                                          .as.site.variable = "exit"});
    }
    switch_to(decoder, position);
    for (; position->depth > 0 && !status; position->depth--) {
        add_event(decoder, (sd3_event){.kind = SD3_HAZARD,
                                       .id = SD3_REF_ID(decoder->exit_site),
                                       .size = SD3_HAZARD_EARLY_EXIT});
        add_event(decoder, (sd3_event){.kind = SD3_END_LOOP});
        status = flush_if_full(decoder);
    }
    return status ? status : flush(decoder);
}

enum read_status decode_thread_end(struct decoder *decoder, struct position *position)
{
    switch_to(decoder, position);
    add_event(decoder, (sd3_event){.kind = SD3_THREAD_END});
    return flush(decoder);
}

void decoder_free(struct decoder *decoder)
{
    catalog_free(&decoder->catalog);
    modules_free(&decoder->modules);
    nest_decoder_free(&decoder->nests);
}
