/* writer.c - the public writer: refuses bad messages and passes on the rest. */
#include <sd3/trace.h>

#include "trace/admit.h"
#include "trace/binary.h"
#include "trace/blocks.h"
#include "trace/text.h"
#include "vocabulary/validate.h"

#include <stdlib.h>

struct sd3_writer {
    FILE *output;
    struct failure failure;
    struct encoder *encoder; /* One of these two. */
    struct printer *printer;
    struct depths depths;
    struct packing packing;
    unsigned open_repeats;
    bool finished;
};

sd3_status sd3_writer_create(FILE *output, sd3_trace_format format, sd3_writer **writer)
{
    if (writer)
        *writer = NULL;
    if (!output || !writer || (format != SD3_TRACE_BINARY && format != SD3_TRACE_TEXT))
        return SD3_E_ARGUMENT;
    sd3_writer *created = calloc(1, sizeof *created);
    if (!created)
        return SD3_E_MEMORY;
    created->output = output;
    if (format == SD3_TRACE_BINARY)
        created->encoder = sd3i_encoder_create(output, &created->failure);
    else
        created->printer = sd3i_printer_create(output, &created->failure);
    if (!created->encoder && !created->printer) {
        free(created);
        return SD3_E_MEMORY;
    }
    *writer = created;
    return SD3_OK;
}

static bool is_open(sd3_writer *writer)
{
    if (writer->finished)
        sd3i_fail(&writer->failure, SD3_E_ARGUMENT, "the trace is already finished");
    return !writer->failure.status;
}

static bool admit(sd3_writer *writer, const sd3_message *message)
{
    if (!message)
        return sd3i_fail(&writer->failure, SD3_E_ARGUMENT, "the message is NULL");
    if (sd3i_admit_message(message, writer->depths.current, &writer->failure) &&
        message->kind == SD3_MESSAGE_EVENTS)
        sd3i_admit_events(message->as.events.items, message->as.events.count, &writer->depths,
                          &writer->failure);
    else if (!writer->failure.status && message->kind == SD3_MESSAGE_PATTERN)
        sd3i_packing_declare(&writer->packing, message, &writer->failure);
    return !writer->failure.status;
}

/* Returns the first record that it did not take. */
static const uint64_t *print_packed(sd3_writer *writer, const uint64_t *next, const uint64_t *end)
{
    sd3_event events[BATCH_EVENTS];
    size_t count = sd3i_packing_expand(&writer->packing, &next, end, events);
    sd3_writer_put(writer, &(sd3_message){SD3_MESSAGE_EVENTS, .as.events = {events, count}});
    return next;
}

static void put_packed(sd3_writer *writer, const uint64_t *next, size_t count)
{
    while (count && !writer->failure.status) {
        size_t taken = writer->encoder
                           ? sd3i_encoder_put_packed(writer->encoder, &writer->packing, next, count,
                                                     &writer->depths.current)
                           : (size_t)(print_packed(writer, next, next + count) - next);
        struct refusal refusal = {SD3_OK, NULL};
        if (taken == 0)
            refusal = sd3i_patterns_refusal(&writer->packing.patterns, next, next + count);
        else if (writer->depths.current > SD3_MAX_DEPTH)
            refusal = sd3i_validate_event(&(sd3_event){.kind = SD3_BEGIN}, writer->depths.current);
        if (refusal.status)
            sd3i_fail(&writer->failure, refusal.status, "%s", refusal.cause);
        next += taken;
        count -= taken;
    }
}

static void put_in_form(sd3_writer *writer, sd3_message message)
{
    if (writer->encoder)
        sd3i_encoder_put(writer->encoder, &message);
    else
        sd3i_printer_put(writer->printer, &message);
}

static sd3_status receive(void *writer, const sd3_message *message)
{
    return sd3_writer_put(writer, message);
}

static bool play(sd3_writer *writer, const sd3_repeat *repeat, sd3_receiver *receiver, void *target)
{
    sd3_status status = repeat->play(repeat->context, receiver, target);
    if (status)
        sd3i_fail(&writer->failure, status, "a repeat's block failed");
    return !writer->failure.status;
}

/* A block that brackets cannot hold is written out every time. */
static void put_repeat(sd3_writer *writer, const sd3_repeat *repeat)
{
    struct outline outline = {&writer->packing.patterns};
    if (repeat->times > 1 && writer->open_repeats < MOST_OPEN_REPEATS &&
        play(writer, repeat, sd3i_outline_receive, &outline) && outline_is_closed(&outline)) {
        put_in_form(writer, bracket(repeat->times));
        writer->open_repeats++;
        if (play(writer, repeat, receive, writer))
            put_in_form(writer, bracket(0));
        writer->open_repeats--;
    } else {
        for (uint64_t i = 0; i < repeat->times && !writer->failure.status; i++)
            play(writer, repeat, receive, writer);
    }
    free(outline.loops.items);
}

sd3_status sd3_writer_put(sd3_writer *writer, const sd3_message *message)
{
    if (!writer)
        return SD3_E_ARGUMENT;
    if (!is_open(writer) || !admit(writer, message))
        return writer->failure.status;
    if (message->kind == SD3_MESSAGE_PACKED)
        put_packed(writer, message->as.packed.words, message->as.packed.count);
    else if (message->kind == SD3_MESSAGE_REPEAT)
        put_repeat(writer, &message->as.repeat);
    else
        put_in_form(writer, *message);
    return writer->failure.status;
}

sd3_status sd3_writer_finish(sd3_writer *writer)
{
    if (!writer)
        return SD3_E_ARGUMENT;
    if (!is_open(writer))
        return writer->failure.status;
    writer->finished = true;
    if (writer->encoder)
        sd3i_encoder_finish(writer->encoder);
    if (fflush(writer->output) != 0 || ferror(writer->output))
        sd3i_fail_io(&writer->failure);
    return writer->failure.status;
}

const char *sd3_writer_error(const sd3_writer *writer)
{
    return writer ? writer->failure.cause : sd3_status_text(SD3_E_ARGUMENT);
}

void sd3_writer_destroy(sd3_writer *writer)
{
    if (!writer)
        return;
    sd3i_encoder_destroy(writer->encoder);
    sd3i_printer_destroy(writer->printer);
    sd3i_depths_destroy(&writer->depths);
    sd3i_packing_destroy(&writer->packing);
    free(writer);
}
