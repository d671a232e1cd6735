/* reader.c - the public reader: tells the forms apart and words the errors. */
#include <sd3/trace.h>

#include "base/compiler.h"
#include "trace/binary.h"
#include "trace/blocks.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct sd3_reader {
    struct source source;
    struct failure failure;
    struct decoder *decoder; /* One of these two, from the first read on. */
    struct parser *parser;
    struct block block;
    sd3_status status; /* What every later call returns, unless it is SD3_OK. */
    bool keeps_packed;
    char *name;
    char *error;
};

sd3_status sd3_reader_create(FILE *input, const char *name, sd3_reader **reader)
{
    if (reader)
        *reader = NULL;
    if (!input || !reader)
        return SD3_E_ARGUMENT;
    sd3_reader *created = calloc(1, sizeof *created);
    if (!created)
        return SD3_E_MEMORY;
    created->name = strdup(name ? name : "trace");
    if (!created->name || !sd3i_source_init(&created->source, input)) {
        sd3_reader_destroy(created);
        return SD3_E_MEMORY;
    }
    *reader = created;
    return SD3_OK;
}

static bool choose_form(sd3_reader *reader)
{
    struct source *source = &reader->source;
    sd3i_source_want(source, MAGIC_BYTES);
    size_t count = min_u64(source_available(source), MAGIC_BYTES);
    if (count == 0) {
        /* This is what a tracer leaves when it dies before its first flush. */
        reader->failure = source->failure;
        return sd3i_fail(&reader->failure, SD3_E_TRUNCATED, "the trace is empty");
    }
    if (memcmp(source->next, BINARY_MAGIC, count) == 0)
        reader->decoder = sd3i_decoder_create(source, &reader->failure);
    else
        reader->parser = sd3i_parser_create(source, &reader->failure);
    return reader->decoder || reader->parser || sd3i_fail_memory(&reader->failure);
}

static bool read_stored(sd3_reader *reader, sd3_message *message)
{
    if (!reader->decoder && !reader->parser && !choose_form(reader))
        return false;
    return reader->decoder ? sd3i_decoder_next(reader->decoder, reader->keeps_packed, message)
                           : sd3i_parser_next(reader->parser, message);
}

static bool read_message(sd3_reader *reader, sd3_message *message)
{
    struct failure *failure = &reader->failure, fault = {0};
    while (!sd3i_block_next(&reader->block, message)) {
        if (!read_stored(reader, message)) {
            if (reader->block.depth > 0)
                sd3i_fail(failure, SD3_E_TRUNCATED, "a repeat is open at the end of the trace");
            return false;
        }
        if (sd3i_block_take(&reader->block,
                            reader->decoder ? sd3i_decoder_patterns(reader->decoder) : NULL,
                            reader->keeps_packed, message, &fault))
            break;
        if (fault.status) {
            *failure = fault;
            failure->line = reader->parser ? sd3i_parser_line(reader->parser) : 0;
            return false;
        }
    }
    return true;
}

static sd3_status stop(sd3_reader *reader)
{
    const struct failure *failure = &reader->failure;
    reader->status = failure->status ? failure->status : SD3_END;
    char line[32] = "", block[40] = "";
    if (failure->line)
        (void)snprintf(line, sizeof line, ":%" PRIu64, failure->line);
    if (reader->decoder && failure->status == SD3_E_LIMIT)
        (void)snprintf(block, sizeof block, " (in block %" PRIu64 ")",
                       sd3i_decoder_block(reader->decoder));
    if (failure->status &&
        asprintf(&reader->error, "%s%s: %s%s", reader->name, line, failure->cause, block) < 0)
        reader->error = NULL;
    return reader->status;
}

void sd3_reader_keep_packed(sd3_reader *reader)
{
    /* After the first read, the caller may have missed patterns. */
    if (reader && !reader->decoder)
        reader->keeps_packed = true;
}

sd3_status sd3_reader_next(sd3_reader *reader, sd3_message *message)
{
    if (!reader)
        return SD3_E_ARGUMENT;
    if (reader->status)
        return reader->status;
    if (!message) {
        sd3i_fail(&reader->failure, SD3_E_ARGUMENT, "the message is NULL");
        return stop(reader);
    }
    sd3_message next;
    if (!read_message(reader, &next))
        return stop(reader);
    *message = next;
    return SD3_OK;
}

const char *sd3_reader_error(const sd3_reader *reader)
{
    if (!reader)
        return sd3_status_text(SD3_E_ARGUMENT);
    if (reader->status >= SD3_OK)
        return "";
    return reader->error ? reader->error : reader->failure.cause;
}

void sd3_reader_position(const sd3_reader *reader, uint64_t *line, uint64_t *block)
{
    if (line)
        *line = reader && reader->parser ? sd3i_parser_line(reader->parser) : 0;
    if (block)
        *block = reader && reader->decoder ? sd3i_decoder_block(reader->decoder) : 0;
}

void sd3_reader_destroy(sd3_reader *reader)
{
    if (!reader)
        return;
    sd3i_decoder_destroy(reader->decoder);
    sd3i_parser_destroy(reader->parser);
    sd3i_block_destroy(&reader->block);
    sd3i_source_destroy(&reader->source);
    free(reader->name);
    free(reader->error);
    free(reader);
}
