/* encoder.c - writes a binary trace, one zstd frame to a block. */
#include "trace/binary.h"

#include "base/compiler.h"
#include "trace/fields.h"
#include "trace/loop_numbers.h"

#include <stdlib.h>

enum {
    COMPRESSION_LEVEL = -1, /* Level 1 saves up to a fifth of the size, but is slower to read. */
    SHORTEST_MATCH = 7,     /* Shorter ones cost more time than they save space. */
    /* zstd is slowest where it saves least. After a block of many packed records that it shrinks
       poorly, the next few such blocks are only skimmed for long matches. */
    SKIMMING_LEVEL = -100,
    SKIMMED_BLOCKS = 15,
    MANY_PACKED_WORDS = 1 << 15,
    POOR_RATIO = 10,
    FIRST_BLOCK_EVENTS = 1 << 11,
    BLOCK_EVENTS = 1 << 16,
    PASS_EVENTS = 512,
    SLOT_BITS = 15,
    VARINT_BYTES = 10,
    PADDED_BYTES = 3, /* Of a number that is written once what it counts is known. */
    SHAPE_BYTES = 3 * VARINT_BYTES,
    MOST_RECORD_BYTES = (MOST_LOOP_NUMBERS + 32) * VARINT_BYTES,
    FULL_RECORD_BYTES = 192 << 10, /* A block with more than this takes no further record. */

    SHAPES_ROOM = MOST_SHAPES * SHAPE_BYTES,
    RECORDS_ROOM = FULL_RECORD_BYTES + MOST_RECORD_BYTES,
    CODES_ROOM = BLOCK_EVENTS * CODE_BYTES,
    DELTAS_ROOM = BLOCK_EVENTS * sizeof(uint64_t),
    RECORDS_START = BLOCK_HEADER_BYTES + SHAPES_ROOM,
    BLOCK_ROOM = RECORDS_START + RECORDS_ROOM + CODES_ROOM + DELTAS_ROOM
};
_Static_assert((size_t)BLOCK_ROOM <= (size_t)MOST_BLOCK_BYTES, "readers take the largest block");
_Static_assert(MOST_TEXT_FIELDS *SD3_MAX_TEXT <= MOST_LOOP_NUMBERS * VARINT_BYTES, "texts fit");

_Static_assert(MOST_PACKED_WORDS *(MOST_HEAD_BYTES_PER_WORD + 8) < MOST_RECORD_BYTES, "words fit");

struct encoder {
    FILE *output;
    struct failure *failure;
    ZSTD_CCtx *zstd;
    uint64_t checksum;
    uint64_t events_written;
    unsigned blocks_to_skim;

    size_t shape_count;
    size_t event_count;
    size_t events_before_record; /* The value of event_count at the last record. */
    size_t packed_words;
    size_t delta_bytes;
    size_t record_bytes;
    struct loop_history history;

    uint64_t numbers[MOST_LOOP_NUMBERS];
    uint16_t slots[1 << SLOT_BITS]; /* A hash table of shapes: an index plus 1, or 0. */
    struct shape shapes[MOST_SHAPES];
    uint16_t codes[BLOCK_EVENTS];
    uint8_t deltas[DELTAS_ROOM];
    uint8_t body[MOST_RECORD_BYTES];
    uint8_t block[BLOCK_ROOM]; /* Its records are written in place, from RECORDS_START on. */
    uint8_t frame[ZSTD_COMPRESSBOUND(BLOCK_ROOM)];
};

static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static uint8_t *put_padded(uint8_t *out, size_t value)
{
    for (int i = 1; i <= PADDED_BYTES; i++, value >>= 7)
        *out++ = (uint8_t)((value & 0x7F) | (i < PADDED_BYTES ? 0x80 : 0));
    return out;
}

static void write_frame(struct encoder *encoder, const uint8_t *bytes, size_t size)
{
    if (encoder->failure->status)
        return;
    bool may_skim = encoder->packed_words >= MANY_PACKED_WORDS;
    bool skims = may_skim && encoder->blocks_to_skim > 0;
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_compressionLevel,
                           skims ? SKIMMING_LEVEL : COMPRESSION_LEVEL);
    size_t packed =
        ZSTD_compress2(encoder->zstd, encoder->frame, sizeof encoder->frame, bytes, size);
    if (skims)
        encoder->blocks_to_skim--;
    else if (may_skim && packed > size / POOR_RATIO)
        encoder->blocks_to_skim = SKIMMED_BLOCKS;
    if (ZSTD_isError(packed))
        sd3i_fail(encoder->failure, SD3_E_MEMORY, "zstd: %s", ZSTD_getErrorName(packed));
    else if (fwrite(encoder->frame, 1, packed, encoder->output) != packed)
        sd3i_fail_io(encoder->failure);
}

/* An empty block is the end marker. */
static void write_block(struct encoder *encoder)
{
    uint8_t *start = encoder->block;
    uint8_t *out = start;
    for (size_t i = 0; i < encoder->shape_count; i++) {
        const struct shape *shape = &encoder->shapes[i];
        out = put_varint(put_varint(put_varint(out, shape->kind), shape->id), shape->size);
    }
    const size_t sizes[COLUMN_COUNT] = {(size_t)(out - start), encoder->record_bytes,
                                        encoder->event_count * CODE_BYTES, encoder->delta_bytes};
    uint8_t *records = encoder->block + RECORDS_START;
    uint8_t *block = records - sizes[COLUMN_SHAPES] - BLOCK_HEADER_BYTES;
    memmove(block + BLOCK_HEADER_BYTES, start, sizes[COLUMN_SHAPES]);
    out = records + sizes[COLUMN_RECORDS];
    out = mempcpy(out, encoder->codes, sizes[COLUMN_CODES]);
    out = mempcpy(out, encoder->deltas, sizes[COLUMN_DELTAS]);

    uint8_t *summed = block + CHECKSUM_BYTES;
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        store_le(summed + 4 * column, sizes[column], 4);
    encoder->checksum = sd3i_checksum(encoder->checksum, summed, (size_t)(out - summed));
    store_le(block, encoder->checksum, CHECKSUM_BYTES);
    write_frame(encoder, block, (size_t)(out - block));

    encoder->events_written += encoder->event_count + encoder->packed_words;
    memset(encoder->slots, 0, sizeof encoder->slots);
    encoder->shape_count = encoder->event_count = encoder->events_before_record = 0;
    encoder->delta_bytes = encoder->record_bytes = encoder->packed_words = 0;
    sd3i_history_clear(&encoder->history);
}

/* There must be room for one more shape. */
static ALWAYS_INLINE size_t shape_index(struct encoder *encoder, uint32_t kind, uint32_t id,
                                        uint64_t size)
{
    uint64_t key = ((uint64_t)id << 4 | kind) + (size << 26) + (size >> 38);
    size_t slot = key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - SLOT_BITS);
    for (; LIKELY(encoder->slots[slot]); slot = (slot + 1) % COUNT_OF(encoder->slots)) {
        size_t index = encoder->slots[slot] - 1U;
        const struct shape *shape = &encoder->shapes[index];
        if (LIKELY(shape->kind == kind && shape->id == id && shape->size == size))
            return index;
    }
    encoder->shapes[encoder->shape_count] = (struct shape){.kind = kind, .id = id, .size = size};
    encoder->slots[slot] = (uint16_t)++encoder->shape_count;
    return encoder->shape_count - 1;
}

/* Replaces the index of each shape by its code, and gives the deltas at full width. */
static void find_deltas(struct encoder *encoder, const sd3_event *events, size_t count,
                        uint16_t *codes, uint64_t *deltas)
{
    for (size_t i = 0; i < count; i++) {
        struct shape *shape = &encoder->shapes[codes[i]];
        uint64_t delta = zigzag(events[i].address - shape->address);
        unsigned bytes = (unsigned)(71 - __builtin_clzll(delta | 1)) / 8;
        unsigned width = (bytes - bytes / 8) & -(unsigned)(delta != shape->delta);
        shape->address = events[i].address;
        shape->delta = deltas[i] = delta;
        codes[i] = (uint16_t)((unsigned)codes[i] << WIDTH_BITS | width);
    }
}

/* Three short passes keep the hashing out of the chain from one delta's width to the next. */
static void encode_events(struct encoder *encoder, const sd3_event *events, size_t count)
{
    uint16_t *codes = encoder->codes + encoder->event_count;
    for (size_t i = 0; i < count; i++)
        codes[i] = (uint16_t)shape_index(encoder, events[i].kind, events[i].id, events[i].size);

    uint64_t deltas[PASS_EVENTS];
    find_deltas(encoder, events, count, codes, deltas);

    uint8_t *out = encoder->deltas + encoder->delta_bytes;
    for (size_t i = 0; i < count; i++) {
        uint16_t code = codes[i];
        codes[i] = htole16(code);
        store_le(out, deltas[i], sizeof deltas[i]);
        out += bytes_of_width(code % (1U << WIDTH_BITS));
    }
    encoder->event_count += count;
    encoder->delta_bytes = (size_t)(out - encoder->deltas);
}

/* Blocks start small and double, so that a short trace that is cut does not lose everything. */
static size_t events_that_fit(const struct encoder *encoder)
{
    size_t limit = min_u64(max_u64(encoder->events_written, FIRST_BLOCK_EVENTS), BLOCK_EVENTS);
    return min_u64(limit - encoder->event_count, MOST_SHAPES - encoder->shape_count);
}

static void put_events(struct encoder *encoder, const sd3_event *events, size_t count)
{
    while (count) {
        size_t room = events_that_fit(encoder);
        if (room == 0) {
            write_block(encoder);
            continue;
        }
        size_t taken = min_u64(min_u64(count, room), PASS_EVENTS);
        encode_events(encoder, events, taken);
        events += taken;
        count -= taken;
    }
}

static uint8_t *put_loop(struct encoder *encoder, uint8_t *out, const sd3_message *message)
{
    uint32_t loop = message->kind == SD3_MESSAGE_NEST ? message->as.nest.events[0].id
                                                      : message->as.strided_loop.loop;
    size_t count = sd3i_list_loop_numbers(message, encoder->numbers);
    uint64_t *last = sd3i_history_last(&encoder->history, loop, count);
    if (!last) {
        sd3i_fail_memory(encoder->failure);
        return out;
    }
    out = put_varint(put_varint(out, loop), count);
    for (size_t i = 0; i < count; i++) {
        out = put_varint(out, zigzag(encoder->numbers[i] - last[i]));
        last[i] = encoder->numbers[i];
    }
    return out;
}

static uint8_t *put_text(uint8_t *out, const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    out = put_varint(out, size);
    return text ? mempcpy(out, text, size) : out;
}

static uint8_t *put_fields(uint8_t *out, const sd3_message *message)
{
    out = put_varint(out, message->id);
    for (const struct field *field = sd3i_fields_of(message->kind); field->key; field++)
        out = field->type == FIELD_TEXT ? put_text(out, get_text(message, field))
                                        : put_varint(out, get_number(message, field));
    return out;
}

static uint8_t *put_pattern(uint8_t *out, uint32_t id, const sd3_pattern *pattern)
{
    out = put_varint(put_varint(out, id), pattern->operand_count);
    out = put_varint(put_varint(out, pattern->site_operand), pattern->event_count);
    for (const sd3_pattern_event *e = pattern->events; e < pattern->events + pattern->event_count;
         e++) {
        out = put_varint(put_varint(out, e->kind), e->id);
        out = put_varint(put_varint(out, e->address_operand), e->size_operand);
        out = put_varint(put_varint(out, zigzag(e->address)), zigzag(e->size));
    }
    return out;
}

/* Returns where the length of its body goes. Blocks start small here too. */
static uint8_t *start_record(struct encoder *encoder, uint32_t kind)
{
    if (encoder->record_bytes > FULL_RECORD_BYTES ||
        encoder->packed_words > max_u64(encoder->events_written, FIRST_BLOCK_EVENTS))
        write_block(encoder);
    uint8_t *out = encoder->block + RECORDS_START + encoder->record_bytes;
    return put_varint(put_varint(out, encoder->event_count - encoder->events_before_record), kind);
}

static void finish_record(struct encoder *encoder, const uint8_t *end)
{
    encoder->record_bytes = (size_t)(end - (encoder->block + RECORDS_START));
    encoder->events_before_record = encoder->event_count;
}

static uint32_t record_of_declaration(sd3_message_kind kind)
{
    if (kind == SD3_MESSAGE_SOURCE)
        return STORED_SOURCE;
    return kind == SD3_MESSAGE_CODE ? STORED_CODE : kind;
}

static void put_record(struct encoder *encoder, const sd3_message *message)
{
    uint8_t *out, *end;
    if (message->kind == SD3_MESSAGE_STRIDED_LOOP || message->kind == SD3_MESSAGE_NEST) {
        out = start_record(encoder,
                           message->kind == SD3_MESSAGE_NEST ? STORED_NEST : STORED_STRIDED_LOOP);
        end = put_loop(encoder, encoder->body, message);
    } else if (message->kind == SD3_MESSAGE_REPEAT) {
        out = start_record(encoder, STORED_BRACKET);
        end = put_varint(encoder->body, message->as.repeat.times);
    } else if (message->kind == SD3_MESSAGE_PATTERN) {
        out = start_record(encoder, STORED_PATTERN);
        end = put_pattern(encoder->body, message->id, &message->as.pattern);
    } else {
        out = start_record(encoder, record_of_declaration(message->kind));
        end = put_fields(encoder->body, message);
    }
    size_t size = (size_t)(end - encoder->body);
    finish_record(encoder, mempcpy(put_varint(out, size), encoder->body, size));
}

size_t sd3i_encoder_put_packed(struct encoder *encoder, struct packing *packing,
                               const uint64_t *words, size_t count, size_t *depth)
{
    uint8_t *length = start_record(encoder, STORED_PACKED);
    uint8_t *body = length + PADDED_BYTES, *heads = body + PADDED_BYTES + PADDED_BYTES;
    struct packed_bytes out = {heads, encoder->body};
    size_t taken = sd3i_pack(packing, words, min_u64(count, MOST_PACKED_WORDS), depth, &out);
    if (taken == 0)
        return 0;
    uint8_t *end = mempcpy(out.heads, encoder->body, (size_t)(out.deltas - encoder->body));
    put_padded(put_padded(put_padded(length, (size_t)(end - body)), taken),
               (size_t)(out.heads - heads));
    finish_record(encoder, end);
    encoder->packed_words += taken;
    return taken;
}

struct encoder *sd3i_encoder_create(FILE *output, struct failure *failure)
{
    struct encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return NULL;
    encoder->output = output;
    encoder->failure = failure;
    encoder->zstd = ZSTD_createCCtx();
    if (!encoder->zstd) {
        free(encoder);
        return NULL;
    }
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_minMatch, SHORTEST_MATCH);
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_checksumFlag, 1);

    store_le(mempcpy(encoder->block, BINARY_MAGIC, MAGIC_BYTES), BINARY_VERSION, 4);
    write_frame(encoder, encoder->block, FILE_HEADER_BYTES);
    return encoder;
}

void sd3i_encoder_destroy(struct encoder *encoder)
{
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->zstd);
    sd3i_history_destroy(&encoder->history);
    free(encoder);
}

void sd3i_encoder_put(struct encoder *encoder, const sd3_message *message)
{
    if (message->kind == SD3_MESSAGE_EVENTS)
        put_events(encoder, message->as.events.items, message->as.events.count);
    else
        put_record(encoder, message);
}

void sd3i_encoder_finish(struct encoder *encoder)
{
    if (encoder->event_count || encoder->record_bytes)
        write_block(encoder);
    write_block(encoder);
}
