/* decoder.c - reads a binary trace. Nothing in a block is used before its checksum is verified. */
#include "trace/binary.h"

#include "base/compiler.h"
#include "trace/admit.h"
#include "trace/blocks.h"
#include "trace/fields.h"
#include "trace/loop_numbers.h"

#include <inttypes.h>
#include <stdlib.h>

_Static_assert((MOST_PACKED_WORDS + 1) * sizeof(uint64_t) <= SOURCE_SLACK,
               "a batch may read its deltas first and check their extent afterwards");
_Static_assert((size_t)MOST_BLOCK_BYTES <= (size_t)SOURCE_MOST_WANTED,
               "a block fits in the source");

struct span {
    const uint8_t *next;
    const uint8_t *end;
};

/* What validation needs to know of a shape whose id and size are fine. */
struct nesting {
    uint32_t least_depth; /* UINT32_MAX sends every event of the shape to sd3i_admit_events. */
    int32_t depth_change;
};

struct decoder {
    struct source *source;
    struct failure *failure;
    uint64_t checksum;
    uint64_t block_number; /* From 1. */
    struct depths depths;

    struct span columns[COLUMN_COUNT]; /* What is left of the block, in the source's buffer. */
    size_t events_due;                 /* Before the next record or the end of the block. */
    bool record_due;
    struct loop_history history;
    struct packing packing;
    const uint64_t *unexpanded; /* Up to `words_end`: packed records that are due as events. */
    const uint64_t *words_end;

    size_t shape_count;
    struct shape shapes[MOST_SHAPES];
    struct nesting nestings[MOST_SHAPES];
    sd3_event events[BATCH_EVENTS];
    sd3_stream streams[SD3_MAX_STREAMS];
    sd3_nest_event nest_events[SD3_MAX_NEST_EVENTS];
    sd3_pattern_event pattern_events[SD3_MAX_PATTERN_EVENTS];
    uint64_t words[MOST_PACKED_WORDS];
};

static size_t span_size(const struct span *span)
{
    return (size_t)(span->end - span->next);
}

static bool corrupt(struct decoder *decoder, const char *fault)
{
    return sd3i_fail(decoder->failure, SD3_E_CORRUPT, "the trace is corrupt: block %" PRIu64 " %s",
                     decoder->block_number, fault);
}

static bool malformed(struct decoder *decoder)
{
    return corrupt(decoder, "is malformed");
}

static bool too_new(struct decoder *decoder, const char *what, uint64_t kind)
{
    return sd3i_fail(decoder->failure, SD3_E_VERSION,
                     "the trace has %s %" PRIu64 ", which needs a newer libsd3 than %s", what, kind,
                     sd3_version());
}

/* On a failure this gives 0, which is safe to go on with until the failure is noticed. */
static uint64_t take_number(struct decoder *decoder, struct span *span, uint64_t most)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && span->next < span->end; shift += 7) {
        uint8_t byte = *span->next++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (value > most || (shift == 63 && byte > 1))
            break;
        if (byte < 0x80)
            return value;
    }
    malformed(decoder);
    return 0;
}

static uint32_t take_u32(struct decoder *decoder, struct span *span)
{
    return (uint32_t)take_number(decoder, span, UINT32_MAX);
}

/* A length and that many bytes. */
static struct span take_span(struct decoder *decoder, struct span *span)
{
    size_t size = take_u32(decoder, span);
    if (size > span_size(span)) {
        malformed(decoder);
        size = 0;
    }
    span->next += size;
    return (struct span){span->next - size, span->next};
}

static bool want(struct decoder *decoder, size_t count)
{
    if (sd3i_source_want(decoder->source, count))
        return true;
    *decoder->failure = decoder->source->failure;
    return sd3i_fail(decoder->failure, SD3_E_TRUNCATED,
                     "the trace is truncated: it has no end marker");
}

static bool read_file_header(struct decoder *decoder)
{
    if (!want(decoder, FILE_HEADER_BYTES))
        return false;
    uint64_t version = load_le(decoder->source->next + MAGIC_BYTES, 4);
    decoder->source->next += FILE_HEADER_BYTES;
    if (version == 0)
        return sd3i_fail(decoder->failure, SD3_E_CORRUPT, "the trace is corrupt: its format is 0");
    return version == BINARY_VERSION || too_new(decoder, "format", version);
}

static void set_shape(struct decoder *decoder, size_t index, sd3_event event)
{
    decoder->shapes[index] = (struct shape){event.kind, event.id, 0, event.size, 0};
    decoder->nestings[index] =
        is_surely_valid(&event, 1)
            ? (struct nesting){screens[event.kind].least_depth, screens[event.kind].depth_change}
            : (struct nesting){UINT32_MAX, 0};
}

/* A code that names no shape then gives an event that is refused, at no cost to the others. */
static void forget_shapes(struct decoder *decoder, size_t count)
{
    for (size_t i = 0; i < count; i++)
        set_shape(decoder, i, (sd3_event){.kind = UINT32_MAX});
    decoder->shape_count = 0;
}

static bool read_shapes(struct decoder *decoder)
{
    struct span *column = &decoder->columns[COLUMN_SHAPES];
    forget_shapes(decoder, decoder->shape_count);
    while (span_size(column) && !decoder->failure->status) {
        if (decoder->shape_count == MOST_SHAPES)
            return malformed(decoder);
        sd3_event event = {.kind = take_u32(decoder, column)};
        event.id = take_u32(decoder, column);
        event.size = take_number(decoder, column, UINT64_MAX);
        if (event.kind > SD3_RETURN)
            return too_new(decoder, "an event of kind", event.kind);
        set_shape(decoder, decoder->shape_count++, event);
    }
    return !decoder->failure->status;
}

static void check_nothing_follows(struct decoder *decoder)
{
    if (sd3i_source_want(decoder->source, 1))
        corrupt(decoder, "is the end marker, but more follows it");
    else
        *decoder->failure = decoder->source->failure;
}

/* False at the end marker too. */
static bool read_block(struct decoder *decoder)
{
    struct source *source = decoder->source;
    if (decoder->columns[COLUMN_DELTAS].next != decoder->columns[COLUMN_DELTAS].end)
        return malformed(decoder);
    if ((decoder->block_number++ == 0 && !read_file_header(decoder)) ||
        !want(decoder, BLOCK_HEADER_BYTES))
        return false;

    uint64_t offsets[COLUMN_COUNT + 1] = {BLOCK_HEADER_BYTES};
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        offsets[i + 1] = offsets[i] + load_le(source->next + CHECKSUM_BYTES + 4 * i, 4);
    uint64_t size = offsets[COLUMN_COUNT];
    if (size > MOST_BLOCK_BYTES)
        return corrupt(decoder, "is too large");
    if (!want(decoder, size))
        return false;

    const uint8_t *block = (const uint8_t *)source->next;
    source->next += size;
    decoder->checksum =
        sd3i_checksum(decoder->checksum, block + CHECKSUM_BYTES, size - CHECKSUM_BYTES);
    if (decoder->checksum != load_le(block, CHECKSUM_BYTES))
        return corrupt(decoder, "fails its checksum");
    if (size == BLOCK_HEADER_BYTES) {
        check_nothing_follows(decoder);
        return false;
    }
    sd3i_history_clear(&decoder->history);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        decoder->columns[i] = (struct span){block + offsets[i], block + offsets[i + 1]};
    return span_size(&decoder->columns[COLUMN_CODES]) % CODE_BYTES ? malformed(decoder)
                                                                   : read_shapes(decoder);
}

/* The state of a batch that is being decoded. */
struct batch {
    const uint8_t *deltas;
    uint64_t depth;
    uint64_t doubts; /* The top bit is set if an address or a depth needs a closer look. */
};

static ALWAYS_INLINE void decode_event(struct decoder *decoder, struct batch *batch, uint16_t code,
                                       sd3_event *event)
{
    static const struct {
        uint64_t fresh; /* The bits of the next 8 bytes that belong to this delta. */
        uint64_t kept;  /* The bits of the last delta that do. */
    } masks[1 << WIDTH_BITS] = {
        {0, UINT64_MAX}, {0xFF, 0},         {0xFFFF, 0},         {0xFFFFFF, 0},
        {0xFFFFFFFF, 0}, {0xFFFFFFFFFF, 0}, {0xFFFFFFFFFFFF, 0}, {UINT64_MAX, 0},
    };
    unsigned width = code % (1U << WIDTH_BITS);
    struct shape *shape = &decoder->shapes[code >> WIDTH_BITS];
    uint64_t delta =
        (load_le(batch->deltas, 8) & masks[width].fresh) | (shape->delta & masks[width].kept);
    batch->deltas += bytes_of_width(width);
    shape->delta = delta;
    shape->address += unzigzag(delta);
    *event = (sd3_event){shape->kind, shape->id, shape->address, shape->size};

    const struct nesting *nesting = &decoder->nestings[code >> WIDTH_BITS];
    batch->doubts |= shape->address | (batch->depth - nesting->least_depth);
    batch->depth += (uint64_t)nesting->depth_change;
}

/* Four codes share a load, so that their events can overlap. */
static struct batch decode_events(struct decoder *decoder, size_t count)
{
    const uint8_t *codes = decoder->columns[COLUMN_CODES].next;
    struct batch batch = {decoder->columns[COLUMN_DELTAS].next, decoder->depths.current, 0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        uint64_t four = load_le(codes + i * CODE_BYTES, sizeof four);
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++)
            decode_event(decoder, &batch, (uint16_t)(four >> 16 * k), &decoder->events[i + k]);
    }
    for (; i < count; i++)
        decode_event(decoder, &batch, (uint16_t)load_le(codes + i * CODE_BYTES, CODE_BYTES),
                     &decoder->events[i]);
    decoder->columns[COLUMN_CODES].next += count * CODE_BYTES;
    decoder->columns[COLUMN_DELTAS].next = batch.deltas;
    return batch;
}

static bool take_events(struct decoder *decoder, sd3_message *message)
{
    size_t count = min_u64(decoder->events_due, BATCH_EVENTS);
    decoder->events_due -= count;
    struct batch batch = decode_events(decoder, count);
    if (batch.deltas > decoder->columns[COLUMN_DELTAS].end)
        return malformed(decoder);
    if (batch.doubts <= INT64_MAX && decoder->depths.current + count <= SD3_MAX_DEPTH)
        decoder->depths.current = batch.depth;
    else
        count = sd3i_admit_events(decoder->events, count, &decoder->depths, decoder->failure);
    *message = (sd3_message){.kind = SD3_MESSAGE_EVENTS, .as.events = {decoder->events, count}};
    return count > 0;
}

static void take_loop_by_shapes(struct decoder *decoder, struct span *body, sd3_strided_loop *loop)
{
    loop->loop = take_u32(decoder, body);
    loop->iterations = take_number(decoder, body, UINT64_MAX);
    loop->work = take_number(decoder, body, UINT64_MAX);
    loop->stream_count =
        (uint32_t)take_number(decoder, body, decoder->shape_count ? SD3_MAX_STREAMS : 0);
    loop->streams = decoder->streams;
    for (uint32_t i = 0; i < loop->stream_count; i++) {
        struct shape *shape =
            &decoder->shapes[take_number(decoder, body, decoder->shape_count - 1)];
        shape->address += unzigzag(take_number(decoder, body, UINT64_MAX));
        int64_t step = (int64_t)unzigzag(take_number(decoder, body, UINT64_MAX));
        decoder->streams[i] =
            (sd3_stream){shape->kind, shape->id, shape->address, shape->size, step};
    }
}

static void take_loop(struct decoder *decoder, struct span *body, sd3_message *message)
{
    uint32_t loop = take_u32(decoder, body);
    size_t count = loop < SD3_MAX_LOOPS || loop == SD3_NO_LOOP
                       ? take_number(decoder, body, min_u64(span_size(body), MOST_LOOP_NUMBERS))
                       : 0;
    uint64_t *numbers = count ? sd3i_history_last(&decoder->history, loop, count) : NULL;
    if (!numbers) {
        (void)(count ? sd3i_fail_memory(decoder->failure) : malformed(decoder));
        return;
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] += unzigzag(take_number(decoder, body, UINT64_MAX));
    message->as.strided_loop.loop = loop;
    if (!(message->kind == SD3_MESSAGE_NEST
              ? sd3i_nest_of(numbers, count, decoder->nest_events, &message->as.nest)
              : sd3i_strided_loop_of(numbers, count, decoder->streams, &message->as.strided_loop)))
        malformed(decoder);
}

static bool take_pattern(struct decoder *decoder, struct span *body, sd3_message *message)
{
    clear_message(message, SD3_MESSAGE_PATTERN, take_u32(decoder, body));
    sd3_pattern *pattern = &message->as.pattern;
    pattern->operand_count = take_u32(decoder, body);
    pattern->site_operand = take_u32(decoder, body);
    pattern->event_count = (uint32_t)take_number(decoder, body, SD3_MAX_PATTERN_EVENTS);
    pattern->events = decoder->pattern_events;
    for (uint32_t i = 0; i < pattern->event_count; i++) {
        sd3_pattern_event *event = &decoder->pattern_events[i];
        event->kind = take_u32(decoder, body);
        event->id = take_u32(decoder, body);
        event->address_operand = take_u32(decoder, body);
        event->size_operand = take_u32(decoder, body);
        event->address = unzigzag(take_number(decoder, body, UINT64_MAX));
        event->size = unzigzag(take_number(decoder, body, UINT64_MAX));
    }
    return !decoder->failure->status && sd3i_admit_message(message, 0, decoder->failure) &&
           sd3i_packing_declare(&decoder->packing, message, decoder->failure);
}

/* Leaves the records to expand_packed, unless they are kept as they are. */
static bool take_packed(struct decoder *decoder, struct span *body, bool keeps_packed,
                        sd3_message *message)
{
    size_t count = take_number(decoder, body, MOST_PACKED_WORDS), depth = decoder->depths.current;
    struct span heads = take_span(decoder, body);
    if (decoder->failure->status ||
        !sd3i_unpack(&decoder->packing, heads.next, heads.end, body->end, decoder->words, count,
                     &depth) ||
        depth > SD3_MAX_DEPTH)
        return malformed(decoder);
    if (!keeps_packed) {
        decoder->unexpanded = decoder->words;
        decoder->words_end = decoder->words + count;
        return false;
    }
    decoder->depths.current = depth;
    *message = (sd3_message){SD3_MESSAGE_PACKED, .as.packed = {decoder->words, count}};
    return true;
}

static bool expand_packed(struct decoder *decoder, sd3_message *message)
{
    size_t count = sd3i_packing_expand(&decoder->packing, &decoder->unexpanded, decoder->words_end,
                                       decoder->events);
    count = sd3i_admit_events(decoder->events, count, &decoder->depths, decoder->failure);
    *message = (sd3_message){.kind = SD3_MESSAGE_EVENTS, .as.events = {decoder->events, count}};
    return count > 0;
}

static const char *take_text(struct decoder *decoder, struct span *body)
{
    struct span text = take_span(decoder, body);
    if (span_size(&text) == 0)
        return NULL;
    if (memchr(text.next, '\0', span_size(&text)) != text.end - 1)
        malformed(decoder);
    return (const char *)text.next;
}

/* Fields past the end of the body are zero; bytes past the last field are a later version's. */
static void take_fields(struct decoder *decoder, struct span *body, sd3_message *message)
{
    message->id = take_u32(decoder, body);
    const struct field *field = sd3i_fields_of(message->kind);
    for (; field->key && span_size(body); field++) {
        if (field->type == FIELD_TEXT)
            set_text(message, field, take_text(decoder, body));
        else
            set_number(message, field, take_u32(decoder, body));
    }
}

static bool admit_record(struct decoder *decoder, const sd3_message *message)
{
    return !decoder->failure->status &&
           sd3i_admit_message(message, decoder->depths.current, decoder->failure);
}

/* False for a record that is skipped, too. */
static bool take_record(struct decoder *decoder, bool keeps_packed, sd3_message *message)
{
    decoder->record_due = false;
    uint32_t kind = take_u32(decoder, &decoder->columns[COLUMN_RECORDS]);
    struct span body = take_span(decoder, &decoder->columns[COLUMN_RECORDS]);
    if (kind == STORED_SOURCE || kind == STORED_CODE) {
        clear_message(message, kind == STORED_SOURCE ? SD3_MESSAGE_SOURCE : SD3_MESSAGE_CODE, 0);
        take_fields(decoder, &body, message);
        return admit_record(decoder, message);
    }
    if (kind >= FIRST_OPTIONAL_RECORD)
        return false;
    if (kind == SD3_MESSAGE_EVENTS)
        return malformed(decoder);
    if (kind == STORED_PATTERN)
        return take_pattern(decoder, &body, message) && keeps_packed;
    if (kind == STORED_PACKED)
        return take_packed(decoder, &body, keeps_packed, message);
    if (kind == STORED_BRACKET) {
        *message = bracket(take_number(decoder, &body, SD3_MAX_ITERATIONS));
        return !decoder->failure->status;
    }
    if (kind > STORED_BRACKET)
        return too_new(decoder, "a record of kind", kind);

    clear_message(message, kind == STORED_STRIDED_LOOP ? SD3_MESSAGE_STRIDED_LOOP : kind, 0);
    if (kind == STORED_STRIDED_LOOP_BY_SHAPES)
        take_loop_by_shapes(decoder, &body, &message->as.strided_loop);
    else if (kind >= STORED_NEST)
        take_loop(decoder, &body, message);
    else
        take_fields(decoder, &body, message);
    return admit_record(decoder, message);
}

/* Finds what is due next in the block. False if nothing is left of it. */
static bool look_ahead(struct decoder *decoder)
{
    struct span *records = &decoder->columns[COLUMN_RECORDS];
    size_t events_left = span_size(&decoder->columns[COLUMN_CODES]) / CODE_BYTES;
    decoder->record_due = span_size(records) > 0;
    decoder->events_due =
        decoder->record_due ? take_number(decoder, records, events_left) : events_left;
    return decoder->record_due || decoder->events_due;
}

bool sd3i_decoder_next(struct decoder *decoder, bool keeps_packed, sd3_message *message)
{
    while (!decoder->failure->status) {
        if (decoder->unexpanded != decoder->words_end)
            return expand_packed(decoder, message);
        if (decoder->events_due)
            return take_events(decoder, message);
        if (decoder->record_due) {
            if (take_record(decoder, keeps_packed, message))
                return true;
        } else if (!look_ahead(decoder) && !read_block(decoder)) {
            break;
        }
    }
    return false;
}

uint64_t sd3i_decoder_block(const struct decoder *decoder)
{
    return decoder->block_number;
}

const struct patterns *sd3i_decoder_patterns(const struct decoder *decoder)
{
    return &decoder->packing.patterns;
}

struct decoder *sd3i_decoder_create(struct source *source, struct failure *failure)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder) {
        decoder->source = source;
        decoder->failure = failure;
        forget_shapes(decoder, MOST_SHAPES);
    }
    return decoder;
}

void sd3i_decoder_destroy(struct decoder *decoder)
{
    if (!decoder)
        return;
    sd3i_depths_destroy(&decoder->depths);
    sd3i_packing_destroy(&decoder->packing);
    sd3i_history_destroy(&decoder->history);
    free(decoder);
}
