/* trace_test.c - readers and writers: round trips, damage, and every error of the text form. */
#include "base/compiler.h"
#include "support/harness.h"
#include "support/pack.h"
#include "support/random.h"
#include "trace/binary.h"

#include <sd3/trace.h>

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct bytes {
    char *data;
    size_t size;
};

#define LITERAL(text) ((struct bytes){(char *)(text), sizeof(text) - 1})

/* What a reader gave. The transcript lists the messages, however the events were batched. */
struct reading {
    sd3_status status;
    char error[512];
    struct bytes transcript;
};

static FILE *collect(struct bytes *bytes)
{
    FILE *stream = open_memstream(&bytes->data, &bytes->size);
    REQUIRE(stream != NULL);
    return stream;
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void transcribe_strided_loop(FILE *out, const sd3_strided_loop *loop)
{
    fprintf(out, "strided %u %" PRIu64 " %" PRIu64, loop->loop, loop->iterations, loop->work);
    for (const sd3_stream *s = loop->streams; s < loop->streams + loop->stream_count; s++)
        fprintf(out, " (%u %u %" PRIx64 " %" PRIu64 " %" PRId64 ")", s->kind, s->site, s->address,
                s->size, s->step);
    fputc('\n', out);
}

static void transcribe_nest(FILE *out, const sd3_nest *nest)
{
    for (const sd3_nest_event *e = nest->events; e < nest->events + nest->count; e++) {
        fprintf(out, "(%u %u %" PRIx64 " %" PRIu64, e->kind, e->id, e->address, e->size);
        for (size_t level = 0; level < SD3_MAX_NEST_DEPTH; level++)
            fprintf(out, " %" PRId64, e->steps[level]);
    }
    fputc('\n', out);
}

/* A naming that says nothing is left out, as text traces add those to fix ids. */
static void transcribe(FILE *out, const sd3_message *message)
{
    const sd3_site_info *site = &message->as.site;
    const sd3_loop_info *loop = &message->as.loop;
    const sd3_variable_info *variable = &message->as.variable;
    if (message->kind == SD3_MESSAGE_SITE && site->needed_by)
        fprintf(out, "needed by %u: ", site->needed_by);
    if (message->kind == SD3_MESSAGE_LOOP &&
        (loop->flags || loop->fixed_levels || loop->affine_levels))
        fprintf(out, "facts %u %u %u: ", loop->flags, loop->fixed_levels, loop->affine_levels);
    if (message->kind == SD3_MESSAGE_EVENTS) {
        const sd3_event *first = message->as.events.items;
        for (const sd3_event *e = first; e < first + message->as.events.count; e++)
            fprintf(out, "%u %u %" PRIx64 " %" PRIu64 "\n", e->kind, e->id, e->address, e->size);
    } else if (message->kind == SD3_MESSAGE_STRIDED_LOOP) {
        transcribe_strided_loop(out, &message->as.strided_loop);
    } else if (message->kind == SD3_MESSAGE_NEST) {
        transcribe_nest(out, &message->as.nest);
    } else if (message->kind == SD3_MESSAGE_SITE && (site->name || site->line)) {
        fprintf(out, "site %u [%s] [%s]:%u:%u [%s] [%s] %u %u %u %d\n", message->id,
                or_dash(site->name), or_dash(site->file), site->line, site->column,
                or_dash(site->function), or_dash(site->variable), site->flags, site->object,
                site->loop, site->update);
    } else if (message->kind == SD3_MESSAGE_LOOP && (loop->name || loop->line)) {
        fprintf(out, "loop %u [%s] [%s]:%u:%u [%s] %d %u\n", message->id, or_dash(loop->name),
                or_dash(loop->file), loop->line, loop->column, or_dash(loop->function), loop->form,
                loop->parent);
    } else if (message->kind == SD3_MESSAGE_VARIABLE) {
        fprintf(out, "variable %u [%s] [%s] %d %d %u %u %u %u\n", message->id, variable->name,
                or_dash(variable->step), variable->role, variable->op, variable->flags,
                variable->write_line, variable->read_line, variable->object);
    } else if (message->kind == SD3_MESSAGE_OPENMP) {
        const sd3_openmp_info *fact = &message->as.openmp;
        fprintf(out, "openmp %u [%s] [%s]:%u:%u-%u:%u [%s] %d %u %u\n", message->id,
                or_dash(fact->name), or_dash(fact->file), fact->line, fact->column, fact->end_line,
                fact->end_column, or_dash(fact->detail), fact->kind, fact->value, fact->flags);
    }
}

static struct reading read_stream(FILE *input)
{
    REQUIRE(input != NULL);
    struct reading reading;
    FILE *out = collect(&reading.transcript);
    sd3_reader *reader;
    sd3_message message;
    assert_int_equal(sd3_reader_create(input, "t", &reader), SD3_OK);
    while ((reading.status = sd3_reader_next(reader, &message)) == SD3_OK)
        transcribe(out, &message);
    assert_int_equal(sd3_reader_next(reader, &message), reading.status);
    snprintf(reading.error, sizeof reading.error, "%s", sd3_reader_error(reader));
    sd3_reader_destroy(reader);
    fclose(out);
    fclose(input);
    return reading;
}

static struct reading read_trace(struct bytes trace)
{
    return read_stream(fmemopen(trace.data, trace.size, "r"));
}

static void expect_whole(struct bytes trace, const char *transcript)
{
    struct reading reading = read_trace(trace);
    assert_string_equal(reading.error, "");
    assert_int_equal(reading.status, SD3_END);
    assert_string_equal(reading.transcript.data, transcript);
    free(reading.transcript.data);
}

static void expect_error(struct bytes trace, sd3_status status, const char *start)
{
    struct reading reading = read_trace(trace);
    reading.error[strlen(start)] = '\0';
    assert_string_equal(reading.error, start);
    assert_int_equal(reading.status, status);
    free(reading.transcript.data);
}

static struct bytes compress(struct bytes plain)
{
    size_t room = ZSTD_compressBound(plain.size);
    struct bytes packed = {allocate_zeroed(room, 1), 0};
    packed.size = ZSTD_compress(packed.data, room, plain.data, plain.size, 3);
    assert_false(ZSTD_isError(packed.size));
    return packed;
}

static struct bytes decompress(struct bytes packed)
{
    const size_t room = 32 << 20;
    struct bytes plain = {allocate_zeroed(room, 1), 0};
    plain.size = ZSTD_decompress(plain.data, room, packed.data, packed.size);
    assert_false(ZSTD_isError(plain.size));
    return plain;
}

enum {
    THREADS = 3
};

/* A trace being written, and the transcript that it must give. */
struct sample {
    struct bytes trace;
    struct bytes transcript;
    FILE *trace_stream;
    FILE *transcript_stream;
    sd3_writer *writer;
    struct random random;
    size_t depths[THREADS];
    uint32_t thread;
    uint32_t next_pattern;
};

static void start_sample(struct sample *sample, sd3_trace_format format, uint64_t seed)
{
    *sample = (struct sample){.random = {seed}};
    sample->trace_stream = collect(&sample->trace);
    sample->transcript_stream = collect(&sample->transcript);
    assert_int_equal(sd3_writer_create(sample->trace_stream, format, &sample->writer), SD3_OK);
}

static void put(struct sample *sample, sd3_message message)
{
    assert_int_equal(sd3_writer_put(sample->writer, &message), SD3_OK);
    transcribe(sample->transcript_stream, &message);
}

static void put_event(struct sample *sample, sd3_event event)
{
    put(sample, (sd3_message){.kind = SD3_MESSAGE_EVENTS, .as.events = {&event, 1}});
}

static void finish_sample(struct sample *sample)
{
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        if (sample->depths[thread])
            put_event(sample, (sd3_event){.kind = SD3_THREAD, .id = thread});
        for (; sample->depths[thread]; sample->depths[thread]--)
            put_event(sample, (sd3_event){.kind = SD3_END_LOOP});
    }
    assert_int_equal(sd3_writer_finish(sample->writer), SD3_OK);
    sd3_writer_destroy(sample->writer);
    fclose(sample->trace_stream);
    fclose(sample->transcript_stream);
}

static void free_sample(struct sample *sample)
{
    free(sample->trace.data);
    free(sample->transcript.data);
}

static uint32_t random_u32(struct random *random, uint64_t bound)
{
    return (uint32_t)random_below(random, bound);
}

static uint64_t random_bits(struct random *random, unsigned most)
{
    uint64_t bits = random_next(random);
    return bits >> (63 - random_below(random, most));
}

static const char *random_name(struct random *random)
{
    static const char *const names[] = {
        "a",      "A",        "site1",     "loop2",         "two words",       "#hash",       "x#y",
        "\"q\" ", "e\"\\x41", "C:\\new\\", "line\r\nbreak", "\xff\xfe\x1b[2J", "caf\xc3\xa9", "k=v",
    };
    return names[random_below(random, COUNT_OF(names))];
}

static const char *random_text(struct random *random)
{
    return random_one_in(random, 4) ? NULL : random_name(random);
}

static sd3_event random_event(struct sample *sample)
{
    struct random *random = &sample->random;
    uint32_t kind = random_u32(random, random_one_in(random, 2) ? 2 : SD3_RETURN + 1);
    uint32_t id = random_u32(random, random_one_in(random, 20) ? 20000 : 6);
    uint64_t address = random_one_in(random, 2) ? 64 : random_bits(random, 64);
    uint64_t size = min_u64(random_one_in(random, 8) ? random_bits(random, 48) : 8, ~address);
    size_t *depth = &sample->depths[sample->thread];
    if (*depth == 0 &&
        (kind == SD3_ITER || kind == SD3_END_LOOP || kind == SD3_HAZARD || kind == SD3_INDEX))
        kind = SD3_BEGIN;
    *depth += (size_t)((kind == SD3_BEGIN) - (kind == SD3_END_LOOP));
    switch (kind) {
    case SD3_READ:
    case SD3_WRITE:
    case SD3_ALLOC:
        return (sd3_event){kind, id, address, size};
    case SD3_FREE:
        return (sd3_event){kind, 0, address, size};
    case SD3_THREAD:
        sample->thread = id % THREADS;
        return (sd3_event){kind, sample->thread, 0, 0};
    case SD3_THREAD_END:
        *depth = 0;
        return (sd3_event){kind, 0, 0, 0};
    case SD3_WORK:
        return (sd3_event){kind, 0, 0, address};
    case SD3_HAZARD:
        return (sd3_event){kind, id, 0, random_below(random, SD3_HAZARD_LATE_FREE)};
    case SD3_INDEX:
        return (sd3_event){kind, 0, address, id % 2 ? size : -size};
    case SD3_CALL:
    case SD3_RETURN:
        return (sd3_event){kind, id, 0, kind == SD3_RETURN && random_one_in(random, 2)};
    default:
        return (sd3_event){kind, kind == SD3_BEGIN || kind == SD3_UNWATCHED ? id : 0, 0, 0};
    }
}

static void put_untranscribed(void *writer, const sd3_message *message)
{
    assert_int_equal(sd3_writer_put(writer, message), SD3_OK);
}

static void put_random_events(struct sample *sample, size_t count)
{
    sd3_event *events = allocate_zeroed(count, sizeof *events);
    for (size_t i = 0; i < count; i++)
        events[i] = random_event(sample);
    sd3_message message = {.kind = SD3_MESSAGE_EVENTS, .as.events = {events, count}};
    transcribe(sample->transcript_stream, &message);
    if (random_one_in(&sample->random, 2))
        put_untranscribed(sample->writer, &message);
    else
        sample->next_pattern = pack_events(events, count, sample->next_pattern + count,
                                           LONGEST_PACK_PATTERN, put_untranscribed, sample->writer);
    free(events);
}

static void put_random_strided_loop(struct sample *sample, uint32_t count)
{
    struct random *random = &sample->random;
    sd3_stream *streams = allocate_zeroed(count, sizeof *streams);
    for (uint32_t i = 0; i < count; i++)
        streams[i] = (sd3_stream){i % 2, random_u32(random, count + 6),
                                  (UINT64_C(1) << 63) + random_bits(random, 62), 8,
                                  random_between(random, -5000, 5000)};
    sd3_strided_loop loop = {count % 5, count, streams, random_bits(random, 40), count};
    put(sample, (sd3_message){.kind = SD3_MESSAGE_STRIDED_LOOP, .as.strided_loop = loop});
    free(streams);
}

static void put_random_nest(struct sample *sample, size_t length)
{
    struct random *random = &sample->random;
    sd3_nest_event *events = allocate_zeroed(SD3_MAX_NEST_EVENTS, sizeof *events), *next = events;
    size_t depth = 0;
    do {
        bool goes_on = (size_t)(next - events) < length;
        if (depth == 0 || (goes_on && depth < SD3_MAX_NEST_DEPTH && random_one_in(random, 4))) {
            *next++ = (sd3_nest_event){SD3_BEGIN, random_u32(random, 3), 0, random_bits(random, 9)};
            *next++ = (sd3_nest_event){.kind = SD3_ITER, .size = random_below(random, 60)};
            depth++;
        } else if (!goes_on || (depth > 1 && random_one_in(random, 4))) {
            *next++ = (sd3_nest_event){.kind = SD3_END_LOOP};
            depth--;
        } else if (random_one_in(random, 8)) {
            *next++ = (sd3_nest_event){SD3_CALL + random_u32(random, 2), random_u32(random, 30)};
        } else {
            *next = (sd3_nest_event){random_u32(random, 2), random_u32(random, 30),
                                     (UINT64_C(1) << 63) + random_bits(random, 62), 8};
            if (next->id == 0)
                next->kind = SD3_INDEX;
            for (size_t level = 0; level < depth; level++)
                next->steps[level] = random_between(random, -2, 2) * 4000;
            next++;
        }
    } while (depth);
    put(sample, (sd3_message){SD3_MESSAGE_NEST, .as.nest = {events, (size_t)(next - events)}});
    free(events);
}

static void put_random_declaration(struct sample *sample)
{
    struct random *random = &sample->random;
    const char *texts[4];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        texts[i] = random_text(random);
    uint32_t n = (uint32_t)random_next(random) | 1;
    sd3_message message = {.kind = SD3_MESSAGE_SITE + n % 3, .id = random_u32(random, 12)};
    if (message.kind == SD3_MESSAGE_SITE)
        message.as.site =
            (sd3_site_info){texts[0],  texts[1],    texts[2],    texts[3],   n,         n % 5,
                            n / 3 % 8, n / 11 % 14, n / 13 % 14, n / 5 % 10, n / 17 % 4};
    else if (message.kind == SD3_MESSAGE_LOOP)
        message.as.loop =
            (sd3_loop_info){texts[0],   texts[1],  texts[2],    n,
                            n % 5,      n / 7 % 3, n / 11 % 14, n / 2 & SD3_LOOP_ALL_FLAGS,
                            n / 17 % 4, n / 19 % 4};
    else
        message.as.variable = (sd3_variable_info){random_name(random),
                                                  texts[0],
                                                  n / 7 % 7,
                                                  1 + n / 5 % 9,
                                                  n / 2 & SD3_VARIABLE_ALL_FLAGS,
                                                  n,
                                                  n % 5,
                                                  n / 11 % 14};
    put(sample, message);
}

static void make_sample(struct sample *sample, sd3_trace_format format, uint64_t seed,
                        size_t messages, uint32_t longest)
{
    start_sample(sample, format, seed);
    for (size_t i = 0; i < messages; i++) {
        uint64_t choice = random_below(&sample->random, 5);
        uint32_t length = random_u32(&sample->random, longest + 1);
        if (choice == 0)
            put_random_events(sample, 4 * (size_t)length);
        else if (choice == 1)
            put_random_strided_loop(sample, length);
        else if (choice == 2)
            put_random_nest(sample, length);
        else
            put_random_declaration(sample);
    }
    finish_sample(sample);
}

static void random_traces_read_back(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct sample sample;
        make_sample(&sample, seed % 2, seed / 2, 2 * seed, seed < 56 ? 6 : SD3_MAX_STREAMS);
        expect_whole(sample.trace, sample.transcript.data);

        struct bytes plain = seed % 2 ? sample.trace : decompress(sample.trace);
        struct bytes packed = compress(plain);
        expect_whole(plain, sample.transcript.data);
        expect_whole(packed, sample.transcript.data);
        if (plain.data != sample.trace.data)
            free(plain.data);
        free(packed.data);
        free_sample(&sample);
    }
}

static void the_longest_names_read_back(void **state)
{
    (void)state;
    char *text = memset(allocate_zeroed(SD3_MAX_TEXT + 1, 1), '\n', SD3_MAX_TEXT);
    for (sd3_trace_format format = 0; format <= SD3_TRACE_TEXT; format++) {
        struct sample sample;
        start_sample(&sample, format, 0);
        for (uint32_t id = 0; id < 10; id++)
            put(&sample, (sd3_message){SD3_MESSAGE_SITE, id, .as.site = {text, text, text, text}});
        finish_sample(&sample);
        expect_whole(sample.trace, sample.transcript.data);
        free_sample(&sample);
    }
    free(text);
}

static void make_sweep(struct sample *sample, uint64_t count)
{
    start_sample(sample, SD3_TRACE_BINARY, 0);
    for (uint64_t i = 0; i < count; i++)
        put_event(sample, (sd3_event){i % 2, i % 2, (i % 2 << 40) + 4 * i, 8});
    finish_sample(sample);
}

static void a_sweep_is_tiny_and_keeps_its_whole_blocks_when_cut(void **state)
{
    (void)state;
    struct sample sample;
    make_sweep(&sample, 3 << 16);
    assert_in_range(sample.trace.size, 1, 1000);
    expect_whole(sample.trace, sample.transcript.data);

    /* The last 60 bytes hold the end marker and part of the last block. */
    struct reading reading = read_trace((struct bytes){sample.trace.data, sample.trace.size - 60});
    assert_int_equal(reading.status, SD3_E_TRUNCATED);
    free_sample(&sample);
    make_sweep(&sample, 2 << 16);
    assert_string_equal(reading.transcript.data, sample.transcript.data);
    free(reading.transcript.data);
    free_sample(&sample);
}

static void the_rows_of_a_triangle_take_next_to_no_room(void **state)
{
    (void)state;
    struct sample sample;
    start_sample(&sample, SD3_TRACE_BINARY, 0);
    for (uint64_t row = 0; row < 20000; row++) {
        sd3_stream stream = {SD3_READ, 0, 160008 * row, 8, 8};
        sd3_nest_event events[] = {{SD3_BEGIN, 1, 0, 5 * row},
                                   {SD3_ITER, 0, 0, row},
                                   {SD3_WRITE, 1, 8 * row, 8, {160000}},
                                   {SD3_END_LOOP}};
        put(&sample, (sd3_message){SD3_MESSAGE_STRIDED_LOOP,
                                   .as.strided_loop = {0, 1, &stream, row, 3 * row}});
        put(&sample, (sd3_message){SD3_MESSAGE_NEST, .as.nest = {events, COUNT_OF(events)}});
    }
    finish_sample(&sample);
    assert_in_range(sample.trace.size, 1, 1500);
    expect_whole(sample.trace, sample.transcript.data);
    free_sample(&sample);
}

/* Gives the status. Whatever was read must be true, and all of it if the status is SD3_END. */
static sd3_status read_damaged(struct bytes trace, struct bytes truth)
{
    struct reading reading = read_trace(trace);
    assert_in_range(reading.transcript.size, reading.status == SD3_END ? truth.size : 0,
                    truth.size);
    assert_memory_equal(reading.transcript.data, truth.data, reading.transcript.size);
    free(reading.transcript.data);
    return reading.status;
}

static void damage_never_gives_a_wrong_event(void **state)
{
    (void)state;
    struct sample sample;
    make_sample(&sample, SD3_TRACE_BINARY, 7, 12, 6);
    struct bytes forms[] = {sample.trace, decompress(sample.trace)};
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        struct bytes trace = forms[form];
        for (size_t at = 0; at < trace.size; at++) {
            assert_int_equal(read_damaged((struct bytes){trace.data, at}, sample.transcript),
                             SD3_E_TRUNCATED);
            char original = trace.data[at];
            trace.data[at] = (char)(original ^ 1 << random_below(&sample.random, 8));
            /* A zstd frame has bits that mean nothing. */
            if (read_damaged(trace, sample.transcript) == SD3_END)
                assert_int_equal(form, 0);
            trace.data[at] = original;
        }
    }
    free(forms[1].data);
    free_sample(&sample);
}

static void cut_compressed_text_drops_its_last_line(void **state)
{
    (void)state;
    struct sample sample;
    make_sample(&sample, SD3_TRACE_TEXT, 3, 60, 1000);
    struct bytes packed = compress(sample.trace);
    for (size_t size = 1; size < packed.size; size += packed.size / 20)
        assert_int_equal(read_damaged((struct bytes){packed.data, size}, sample.transcript),
                         SD3_E_TRUNCATED);
    free(packed.data);
    free_sample(&sample);
}

/* A trace of one block with these columns, and right checksums. */
static struct bytes assemble(const struct bytes columns[COLUMN_COUNT])
{
    struct bytes trace;
    FILE *out = collect(&trace);
    fwrite(BINARY_MAGIC "\1\0\0\0", 1, FILE_HEADER_BYTES, out);
    uint64_t checksum = 0;
    for (int is_marker = 0; is_marker < 2; is_marker++) {
        char block[1024] = {0};
        char *end = block + BLOCK_HEADER_BYTES;
        for (size_t i = 0; i < COLUMN_COUNT && !is_marker; i++) {
            store_le(block + CHECKSUM_BYTES + 4 * i, columns[i].size, 4);
            end = mempcpy(end, columns[i].data, columns[i].size);
        }
        size_t size = (size_t)(end - block);
        checksum = sd3i_checksum(checksum, block + CHECKSUM_BYTES, size - CHECKSUM_BYTES);
        store_le(block, checksum, CHECKSUM_BYTES);
        fwrite(block, 1, size, out);
    }
    fclose(out);
    return trace;
}

#define BLOCK(shapes, records, codes, deltas) \
    {LITERAL(shapes), LITERAL(records), LITERAL(codes), LITERAL(deltas)}

/* Pattern 0: work of 1 more than its operand. */
#define WORK_PATTERN "\0\10\12\0\1\0\1\7\0\0\1\0\2"

static void packed_records_are_read_as_specified(void **state)
{
    (void)state;
    /* A delta of 3, and then the same again. */
    struct bytes trace =
        assemble((struct bytes[])BLOCK("", WORK_PATTERN "\0\11\11\4\6\0\0\1\0\0\0\6", "", ""));
    expect_whole(trace, "7 0 0 4\n7 0 0 7\n");
    free(trace.data);
}

static void blocks_are_read_as_specified(void **state)
{
    (void)state;
    /* A skipped record, a site with a field from the future, and a loop with only a name. */
    struct bytes trace = assemble((struct bytes[])BLOCK("\1\5\10",
                                                        "\1\100\2xx"
                                                        "\0\2\17\5\2s\0\0\7\0\0\0\3\6\3\1\0\77"
                                                        "\1\3\4\2\2l\0",
                                                        "\1\0\0\0\1\0", "\40\1"));
    expect_whole(trace, "1 5 10 8\nsite 5 [s] [-]:7:0 [-] [-] 3 6 3 1\n1 5 20 8\n"
                        "loop 2 [l] [-]:0:0 [-] 0 0\n1 5 1f 8\n");
    trace.data[MAGIC_BYTES] = 2;
    expect_error(trace, SD3_E_VERSION, "t: the trace has format 2, which needs a newer libsd3");
    trace.data[MAGIC_BYTES] = 1;
    trace.size++;
    expect_error(trace, SD3_E_CORRUPT, "t: the trace is corrupt: block 2 is the end marker, but");
    free(trace.data);
}

static void bad_blocks_with_good_checksums_are_refused(void **state)
{
    (void)state;
    const char *malformed = "t: the trace is corrupt: block 1 is malformed";
    const struct {
        struct bytes columns[COLUMN_COUNT];
        sd3_status status;
        const char *error;
    } cases[] = {
        {BLOCK("\77\0\0", "", "\0\0", ""), SD3_E_VERSION, "t: the trace has an event of kind 63"},
        {BLOCK("", "\0\77\0", "", ""), SD3_E_VERSION, "t: the trace has a record of kind 63"},
        {BLOCK("\4\0\0", "", "\0\0", ""), SD3_E_UNBALANCED, "t: 'end' without"},
        {BLOCK("\2\0\0", "", "\0\0", ""), SD3_E_UNBALANCED, "t: 'iter' outside"},
        {BLOCK("\3\0\0\12\1\0\2\0\0", "", "\0\0\10\0\20\0", ""), SD3_E_UNBALANCED,
         "t: 'iter' outside"},
        {BLOCK("\0\0\2", "", "\1\0", "\1"), SD3_E_RANGE, "t: the range goes past"},
        {BLOCK("\0\200\200\200\2\1", "", "\0\0", ""), SD3_E_LIMIT, "t: too many sites"},
        {BLOCK("\0\0\1", "", "\10\0", ""), SD3_E_ARGUMENT, "t: unknown kind of event"},
        {BLOCK("\0\0\1", "", "\2\0", "\1"), SD3_E_CORRUPT, malformed},
        {BLOCK("\0\0\1", "", "\0\0", "\1"), SD3_E_CORRUPT, malformed},
        {BLOCK("\0\0\1", "", "\0", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("\0\0", "", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", "\0\6\2\0\0", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", "\0\7\3\0\1\0", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", "\0\6\6\0\4\6\0\0\0", "", ""), SD3_E_UNBALANCED, "t: a nest must be"},
        {BLOCK("", "\0\11\4\1\2\0\0", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", WORK_PATTERN "\0\11\4\1\2\0\0", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", WORK_PATTERN "\0\11\5\2\3\0\0\1", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", WORK_PATTERN "\0\11\5\2\3\0\0\11", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", WORK_PATTERN WORK_PATTERN, "", ""), SD3_E_ARGUMENT, "t: a pattern is declared"},
        {BLOCK("", "\1\2\1\0", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", "\0\2\77\0", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", "\0\2\3\0\1a", "", ""), SD3_E_CORRUPT, malformed},
        {BLOCK("", "\0\1\7\0\1\0\1\0\0\0", "", ""), SD3_E_CORRUPT, malformed},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes trace = assemble(cases[i].columns);
        expect_error(trace, cases[i].status, cases[i].error);
        free(trace.data);
    }
}

/* Run under a sanitizer, this shows that no column can lead the decoder out of its buffers. */
static void scrambled_blocks_give_only_valid_messages(void **state)
{
    (void)state;
    struct random random = {1};
    for (int round = 0; round < 500; round++) {
        char data[COLUMN_COUNT][19] = {"\1\5\10\3\1\0", "\1\1\7\0\1\0\1\0\2\2\0\2\5\5\2s\0\0",
                                       "\1\0\10\0", "\40"};
        const struct bytes columns[] = {{data[0], 6}, {data[1], 18}, {data[2], 4}, {data[3], 1}};
        const struct bytes *victim = &columns[random_below(&random, COLUMN_COUNT)];
        victim->data[random_below(&random, victim->size)] = (char)random_bits(&random, 8);
        struct bytes trace = assemble(columns);

        struct sample copy;
        start_sample(&copy, SD3_TRACE_TEXT, 0);
        FILE *input = fmemopen(trace.data, trace.size, "r");
        sd3_reader *reader;
        sd3_message message;
        assert_int_equal(sd3_reader_create(input, "t", &reader), SD3_OK);
        while (sd3_reader_next(reader, &message) == SD3_OK)
            put(&copy, message);
        sd3_reader_destroy(reader);
        fclose(input);
        finish_sample(&copy);
        free_sample(&copy);
        free(trace.data);
    }
}

static void bad_text_names_its_line_and_cause(void **state)
{
    (void)state;
    const struct {
        struct bytes text;
        sd3_status status;
        const char *error;
    } cases[] = {
        {LITERAL(""), SD3_E_TRUNCATED, "t: the trace is empty"},
        {LITERAL("begin a\nend\nend\n"), SD3_E_UNBALANCED, "t:3: 'end' without a matching"},
        {LITERAL("\r\n\r\r\niter"), SD3_E_UNBALANCED, "t:4: 'iter' outside every loop"},
        {LITERAL("begin a\nbegin b\nend\n"), SD3_E_TRUNCATED, "t:1: loop 'a' begins here and"},
        {LITERAL("\nstrided a 2\n"), SD3_E_TRUNCATED, "t:2: loop 'a' begins here and"},
        {LITERAL("begin a\nthread 1\niter"), SD3_E_UNBALANCED, "t:3: 'iter' outside every loop"},
        {LITERAL("begin a\nthread-end\nend"), SD3_E_UNBALANCED, "t:3: 'end' without a matching"},
        {LITERAL("thread 2\nbegin a\nthread 0"), SD3_E_TRUNCATED, "t:2: loop 'a' begins here"},
        {LITERAL("call a\nindex 0 1"), SD3_E_UNBALANCED, "t:2: 'index' outside every loop"},
        {LITERAL("begin a\nindex -1"), SD3_E_SYNTAX, "t:2: missing operand: expected 'index START"},
        {LITERAL("begin a\nindex 9223372036854775808 1"), SD3_E_SYNTAX, "t:2: the number '9223"},
        {LITERAL("return a 1"), SD3_E_SYNTAX, "t:1: unknown word '1': only 'unwound' may follow"},
        {LITERAL("nest l\nindex 0 1 steps=1\niter 2\nend"), SD3_E_ARGUMENT, "t:4: an index steps"},
        {LITERAL("thread 4294967296"), SD3_E_LIMIT, "t:1: too many threads"},
        {LITERAL("site a object="), SD3_E_SYNTAX, "t:1: object needs a label"},
        {LITERAL("site a flags=floating"), SD3_E_SYNTAX, "t:1: unknown value 'floating' for flags"},
        {LITERAL("read a 12f 8"), SD3_E_SYNTAX, "t:1: bad number '12f'"},
        {LITERAL("read a 0x 8"), SD3_E_SYNTAX, "t:1: bad number '0x'"},
        {LITERAL("read a 0 -8"), SD3_E_SYNTAX, "t:1: bad number '-8'"},
        {LITERAL("site a line="), SD3_E_SYNTAX, "t:1: bad number ''"},
        {LITERAL("work 18446744073709551616"), SD3_E_SYNTAX, "t:1: the number '1844"},
        {LITERAL("work 0x10000000000000000"), SD3_E_SYNTAX, "t:1: the number '0x1"},
        {LITERAL("site a line=4294967296"), SD3_E_SYNTAX, "t:1: the number '4294967296' is too"},
        {LITERAL("read a 0xffffffffffffffff 2"), SD3_E_RANGE, "t:1: the range goes past"},
        {LITERAL("reed a 0 8"), SD3_E_SYNTAX, "t:1: unknown word 'reed'"},
        {LITERAL("\x1b[2J"), SD3_E_SYNTAX, "t:1: unknown word '\\x1b[2J'"},
        {LITERAL("loop a variable=x"), SD3_E_SYNTAX, "t:1: unknown attribute 'variable'"},
        {LITERAL("loop a line=1 line=2"), SD3_E_SYNTAX, "t:1: the attribute 'line' is given twice"},
        {LITERAL("loop a form=while"), SD3_E_SYNTAX, "t:1: unknown value 'while' for form"},
        {LITERAL("hazard a late-free"), SD3_E_SYNTAX, "t:1: unknown hazard 'late-free'"},
        {LITERAL("read a 0 #8"), SD3_E_SYNTAX, "t:1: missing operand: expected 'read SITE"},
        {LITERAL("begin a\nend a"), SD3_E_SYNTAX, "t:2: extra operand 'a': expected 'end'"},
        {LITERAL("site a file=my file.c"), SD3_E_SYNTAX, "t:1: expected KEY=VALUE, not 'file.c'"},
        {LITERAL("site a file=\"my file.c"), SD3_E_SYNTAX, "t:1: unterminated quote"},
        {LITERAL("site a file=\"a\"b"), SD3_E_SYNTAX, "t:1: a blank must follow a closing quote"},
        {LITERAL("site a file=e\"\\x0\""), SD3_E_SYNTAX, "t:1: bad escape"},
        {LITERAL("site a\nsite b id=0"), SD3_E_SYNTAX, "t:2: the id of 'b' is taken"},
        {LITERAL("site a\nsite a id=1"), SD3_E_SYNTAX, "t:2: the id of 'a' was set by its first"},
        {LITERAL("site a id=4000000"), SD3_E_LIMIT, "t:1: too many sites"},
        {LITERAL("variable l role=counter"), SD3_E_ARGUMENT, "t:1: a variable needs a name"},
        {LITERAL("strided l 2\niter"), SD3_E_SYNTAX, "t:2: a strided loop cannot hold 'iter'"},
        {LITERAL("strided l 2\nread a 0 1 step=-1"), SD3_E_RANGE, "t:2: a stream steps out"},
        {LITERAL("nest l\nfree 0 1"), SD3_E_SYNTAX, "t:2: a nest cannot hold 'free'"},
        {LITERAL("nest l\niter"), SD3_E_SYNTAX, "t:2: missing operand: expected 'iter TRIPS'"},
        {LITERAL("nest l\nend"), SD3_E_UNBALANCED, "t:2: a loop of a nest has no 'iter'"},
        {LITERAL("\nnest l\niter 2"), SD3_E_TRUNCATED, "t:2: loop 'l' begins here and"},
        {LITERAL("nest l\nread a 0 1 steps=1,"), SD3_E_SYNTAX, "t:2: bad number ''"},
        {LITERAL("nest l\nread a 0 1 steps=1,2,3,4,5,6,7,8,9"), SD3_E_LIMIT, "t:2: an access has"},
        {LITERAL("work 1\nwork 1\0\n"), SD3_E_SYNTAX, "t:2: a NUL byte"},
        {LITERAL("\377\376w\0o\0"), SD3_E_SYNTAX, "t:1: the text is in UTF-16"},
        {LITERAL("\0w\0o\0r"), SD3_E_SYNTAX, "t:1: the text is in UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(cases[i].text, cases[i].status, cases[i].error);

    struct bytes line = {memset(allocate_zeroed(3 << 20, 1), 'x', 3 << 20), 3 << 20};
    expect_error(line, SD3_E_LIMIT, "t:1: the line is longer than 2 MiB");
    line.size = 70000;
    *(char *)mempcpy(line.data, "begin", 5) = ' ';
    expect_error(line, SD3_E_LIMIT, "t:1: a name is longer than 65535 bytes");
    *(char *)mempcpy(line.data, "site a file", 11) = '=';
    expect_error(line, SD3_E_LIMIT, "t:1: a value is longer than 65535 bytes");
    free(line.data);
}

static void harmless_spellings_change_nothing(void **state)
{
    (void)state;
    const struct bytes spellings[] = {
        LITERAL("loop l file=C:\\new\\ line=10\nbegin l\nread a#1 0xab 10\nend\n"),
        LITERAL("loop l file=C:\\new\\ line=10\r\nbegin l\r\nread a#1 0xab 10\r\nend\r\n"),
        LITERAL("loop l file=C:\\new\\ line=10\rbegin l\rread a#1 0xab 10\rend\r"),
        LITERAL("\xef\xbb\xbfloop l file=C:\\new\\ line=10\nbegin l\nread a#1 0xab 10\nend"),
        LITERAL("\n\tloop\tl\tfile=C:\\new\\\tline=10 \n \n begin  l\nread a#1 171 0xa\t\nend\n\n"),
        LITERAL("LOOP l FILE=C:\\new\\ Line=10\nBegin l\nREAD a#1 0XAB 10\nEND\n"),
        LITERAL("loop l line=\"010\" file=\"C:\\new\\\"\nbegin l\nread a#1 0171 010\nend\n"),
        LITERAL("#\nloop l file=C:\\new\\ line=10 # \"\nbegin l #x\nread a#1 0xab 10\nend #"),
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        expect_whole(spellings[i], "loop 0 [l] [C:\\new\\]:10:0 [-] 0 0\n3 0 0 0\n"
                                   "site 0 [a#1] [-]:0:0 [-] [-] 0 0 0 0\n0 0 ab 10\n4 0 0 0\n");
}

static void a_writer_refuses_what_a_session_would(void **state)
{
    (void)state;
    struct sample sample;
    start_sample(&sample, SD3_TRACE_BINARY, 0);
    sd3_message end = {SD3_MESSAGE_EVENTS, .as.events = {&(sd3_event){.kind = SD3_END_LOOP}, 1}};
    assert_int_equal(sd3_writer_put(sample.writer, &end), SD3_E_UNBALANCED);
    assert_int_equal(sd3_writer_finish(sample.writer), SD3_E_UNBALANCED);
    assert_string_equal(sd3_writer_error(sample.writer), "'end' without a matching 'begin'");
    sd3_writer_destroy(sample.writer);
    fclose(sample.trace_stream);
    fclose(sample.transcript_stream);
    expect_error(sample.trace, SD3_E_TRUNCATED, "t: the trace is truncated");
    free_sample(&sample);
}

/* The two forms agree, and their transcript has both parts. */
static void expect_stored(const char *text_path, const char *binary_path, const char *first_part,
                          const char *second_part)
{
    struct reading text = read_stream(fopen(text_path, "r"));
    struct reading binary = read_stream(fopen(binary_path, "r"));
    assert_int_equal(text.status, SD3_END);
    assert_int_equal(binary.status, SD3_END);
    assert_non_null(strstr(binary.transcript.data, first_part));
    assert_non_null(strstr(binary.transcript.data, second_part));
    assert_string_equal(binary.transcript.data, text.transcript.data);
    free(text.transcript.data);
    free(binary.transcript.data);
}

static void the_stored_traces_still_read(void **state)
{
    (void)state;
    expect_stored(STORED_TRACES "/format1.trace", STORED_TRACES "/format1.zst",
                  "strided 1 1000 4000 (0 ", "openmp 3 [k] [solver.c]:9:5-15:6 [2] 4 1 768\n");
    expect_stored(STORED_TRACES "/calls.trace", STORED_TRACES "/calls.zst",
                  "facts 7 0 1: loop 1 [columns]", "(15 0 fffffffffffffffe 3 -1 0 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_traces_read_back),
        cmocka_unit_test(the_longest_names_read_back),
        cmocka_unit_test(a_sweep_is_tiny_and_keeps_its_whole_blocks_when_cut),
        cmocka_unit_test(the_rows_of_a_triangle_take_next_to_no_room),
        cmocka_unit_test(damage_never_gives_a_wrong_event),
        cmocka_unit_test(cut_compressed_text_drops_its_last_line),
        cmocka_unit_test(packed_records_are_read_as_specified),
        cmocka_unit_test(blocks_are_read_as_specified),
        cmocka_unit_test(bad_blocks_with_good_checksums_are_refused),
        cmocka_unit_test(scrambled_blocks_give_only_valid_messages),
        cmocka_unit_test(bad_text_names_its_line_and_cause),
        cmocka_unit_test(harmless_spellings_change_nothing),
        cmocka_unit_test(a_writer_refuses_what_a_session_would),
        cmocka_unit_test(the_stored_traces_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
