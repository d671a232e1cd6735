/*
 * printer.c - writes a text trace that reads back as the same messages, ids included.
 *
 * A site or loop is labelled by its name where that is a word not yet taken, and else by its id.
 */
#include "trace/text.h"

#include "base/compiler.h"
#include "base/kinds.h"
#include "base/utf8.h"
#include "trace/depths.h"
#include "trace/fields.h"
#include "trace/labels.h"

#include <sd3/profile.h>

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEEPEST_INDENT = 16
};

struct printer {
    FILE *output;
    struct failure *failure;
    struct labels sites;
    struct labels loops;
    struct depths depths;
};

/* Errors are found through ferror, once for each message. */
static void put(struct printer *printer, const char *text)
{
    (void)fputs_unlocked(text, printer->output);
}

/* Several times faster than fprintf, which would be most of the time of a dump. */
static ALWAYS_INLINE void put_number(struct printer *printer, const char *prefix, uint64_t number,
                                     unsigned base)
{
    char digits[24];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do {
        *--first = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    put(printer, prefix);
    put(printer, first);
}

static void start_line(struct printer *printer, const char *keyword)
{
    for (size_t level = min_u64(printer->depths.current, DEEPEST_INDENT); level; level--)
        put(printer, "  ");
    put(printer, keyword);
}

static void put_word(struct printer *printer, const char *word)
{
    put(printer, " ");
    put(printer, word);
}

static bool is_printable(const char *text)
{
    while (printable_length(text))
        text += printable_length(text);
    return *text == '\0';
}

static bool is_word(const char *text)
{
    return text && *text && *text != '#' && is_printable(text) && !strchr(text, ' ');
}

static void put_escaped(struct printer *printer, const char *text)
{
    put(printer, "e\"");
    while (*text) {
        size_t length = *text == '"' || *text == '\\' ? 0 : printable_length(text);
        if (length)
            (void)fwrite_unlocked(text, 1, length, printer->output);
        else
            (void)fprintf(printer->output, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    put(printer, "\"");
}

static void put_text(struct printer *printer, const char *text)
{
    if (!is_printable(text) || strchr(text, '"'))
        put_escaped(printer, text);
    else if (is_word(text))
        put(printer, text);
    else
        (void)fprintf(printer->output, "\"%s\"", text);
}

static struct labels *labels_for(struct printer *printer, sd3_message_kind kind)
{
    return kind == SD3_MESSAGE_SITE ? &printer->sites : &printer->loops;
}

/* It is empty only after a failure. */
static const char *label_for(struct printer *printer, sd3_message_kind kind, uint32_t id)
{
    const char *label = label_of(labels_for(printer, kind), id);
    return label ? label : "";
}

static void put_flags(struct printer *printer, enum field_type type, uint32_t flags)
{
    for (; flags; flags &= flags - 1) {
        put(printer, sd3i_field_word(type, (uint32_t)__builtin_ctz(flags)));
        put(printer, flags & (flags - 1) ? "," : "");
    }
}

/* Ends the line. Fields that are zero or NULL are left out. */
static void put_fields(struct printer *printer, const sd3_message *message,
                       const struct field *field)
{
    for (; field->key; field++) {
        const char *text = field->type == FIELD_TEXT ? get_text(message, field) : NULL;
        uint32_t number = field->type == FIELD_TEXT ? 0 : get_number(message, field);
        if (!text && !number)
            continue;
        put_word(printer, field->key);
        put(printer, "=");
        if (text)
            put_text(printer, text);
        else if (field->type == FIELD_NUMBER)
            put_number(printer, "", number, 10);
        else if (holds_flags(field))
            put_flags(printer, field->type, number);
        else if (holds_reference(field))
            put_text(printer, label_for(printer, kind_referred_to(field), SD3_REF_ID(number)));
        else
            put(printer, sd3i_field_word(field->type, number));
    }
    put(printer, "\n");
}

static bool add_label(struct labels *labels, const char *keyword, uint32_t id, const char *name)
{
    char made[64];
    const char *label = name;
    for (unsigned attempt = 0;
         !is_word(label) || sd3i_labels_find(labels, label, strlen(label)) != NO_LABEL; attempt++) {
        if (attempt == 0)
            (void)snprintf(made, sizeof made, "%s%" PRIu32, keyword, id);
        else
            (void)snprintf(made, sizeof made, "%s%" PRIu32 "-%u", keyword, id, attempt);
        label = made;
    }
    return sd3i_labels_add(labels, label, strlen(label), id);
}

static void put_naming(struct printer *printer, const sd3_message *message)
{
    struct labels *labels = labels_for(printer, message->kind);
    const char *keyword = message->kind == SD3_MESSAGE_SITE ? "site" : "loop";
    const struct field *fields = sd3i_fields_of(message->kind);
    const char *name = get_text(message, fields);

    bool is_new = !label_of(labels, message->id);
    bool needs_id = is_new && message->id != labels->lowest_free;
    if (is_new && !add_label(labels, keyword, message->id, name)) {
        sd3i_fail_memory(printer->failure);
        return;
    }
    const char *label = label_of(labels, message->id);
    start_line(printer, keyword);
    put_word(printer, label);
    if (needs_id)
        put_number(printer, " id=", message->id, 10);
    if (!name || strcmp(name, label) != 0) {
        put(printer, " name=");
        put_text(printer, name ? name : "");
    }
    put_fields(printer, message, fields + 1);
}

/* Declares the site or loop first if this is its first mention, so call it between lines. */
static const char *mention(struct printer *printer, sd3_message_kind kind, uint32_t id)
{
    const struct labels *labels = labels_for(printer, kind);
    if (!label_of(labels, id)) {
        sd3_message nameless;
        clear_message(&nameless, kind, id);
        put_naming(printer, &nameless);
    }
    return label_for(printer, kind, id);
}

static void mention_references(struct printer *printer, const sd3_message *message)
{
    for (const struct field *field = sd3i_fields_of(message->kind); field->key; field++)
        if (holds_reference(field) && get_number(message, field))
            mention(printer, kind_referred_to(field), SD3_REF_ID(get_number(message, field)));
}

/* Leaves the line open. */
static void put_event(struct printer *printer, const sd3_event *event)
{
    unsigned operands = event_syntaxes[event->kind].operands;
    const char *label = NULL;
    if (operands & (TAKES_SITE | TAKES_LOOP))
        label = mention(printer, operands & TAKES_SITE ? SD3_MESSAGE_SITE : SD3_MESSAGE_LOOP,
                        event->id);

    if (event->kind == SD3_BEGIN)
        start_line(printer, event_syntaxes[event->kind].keyword);
    if (!sd3i_depths_follow(&printer->depths, event))
        sd3i_fail_memory(printer->failure);
    if (event->kind != SD3_BEGIN)
        start_line(printer, event_syntaxes[event->kind].keyword);
    if (operands & TAKES_THREAD)
        put_number(printer, " ", event->id, 10);
    if (label)
        put_word(printer, label);
    if (operands & TAKES_ADDRESS)
        put_number(printer, " 0x", event->address, 16);
    if (operands & TAKES_SIZE)
        put_number(printer, " ", event->size, 10);
    else if (operands & TAKES_HAZARD)
        put_word(printer, sd3_hazard_name((sd3_hazard_kind)event->size));
    else if (operands & TAKES_COUNTER)
        (void)fprintf(printer->output, " %" PRId64 " %" PRId64, (int64_t)event->address,
                      (int64_t)event->size);
    else if (operands & TAKES_UNWOUND && event->size)
        put_word(printer, "unwound");
}

static void put_strided_loop(struct printer *printer, const sd3_strided_loop *loop)
{
    bool is_bare = loop->loop == SD3_NO_LOOP;
    const char *label = is_bare ? NULL : mention(printer, SD3_MESSAGE_LOOP, loop->loop);
    for (uint32_t i = 0; i < loop->stream_count; i++)
        mention(printer, SD3_MESSAGE_SITE, loop->streams[i].site);

    start_line(printer, is_bare ? "bare" : "strided");
    if (!is_bare)
        put_word(printer, label);
    put_number(printer, " ", loop->iterations, 10);
    if (loop->work)
        put_number(printer, " work=", loop->work, 10);
    put(printer, "\n");
    printer->depths.current++;
    for (uint32_t i = 0; i < loop->stream_count; i++) {
        const sd3_stream *stream = &loop->streams[i];
        put_event(printer, &(sd3_event){stream->kind, stream->site, stream->address, stream->size});
        (void)fprintf(printer->output, " step=%" PRId64 "\n", stream->step);
    }
    put_event(printer, &(sd3_event){.kind = SD3_END_LOOP});
    put(printer, "\n");
}

static void put_steps(struct printer *printer, const int64_t *steps)
{
    size_t count = SD3_MAX_NEST_DEPTH;
    while (count && steps[count - 1] == 0)
        count--;
    for (size_t level = 0; level < count; level++)
        (void)fprintf(printer->output, "%s%" PRId64, level ? "," : " steps=", steps[level]);
}

static void put_nest(struct printer *printer, const sd3_nest *nest)
{
    const sd3_nest_event *end = nest->events + nest->count;
    for (const sd3_nest_event *e = nest->events; e < end; e++)
        if (event_syntaxes[e->kind].operands & (TAKES_SITE | TAKES_LOOP))
            mention(printer, e->kind == SD3_BEGIN ? SD3_MESSAGE_LOOP : SD3_MESSAGE_SITE, e->id);

    start_line(printer, "nest");
    put_word(printer, label_for(printer, SD3_MESSAGE_LOOP, nest->events[0].id));
    printer->depths.current++;
    for (const sd3_nest_event *e = nest->events; e < end; e++) {
        if (e > nest->events)
            put_event(printer, &(sd3_event){e->kind, e->id, e->address, e->size});
        if (e->kind == SD3_ITER || (e->kind == SD3_BEGIN && e->size))
            put_number(printer, e->kind == SD3_ITER ? " " : " work=", e->size, 10);
        else if (takes_steps(e->kind))
            put_steps(printer, e->steps);
        put(printer, "\n");
    }
}

static void put_variable(struct printer *printer, const sd3_message *message)
{
    const char *label = mention(printer, SD3_MESSAGE_LOOP, message->id);
    start_line(printer, "variable");
    put_word(printer, label);
    put_fields(printer, message, sd3i_fields_of(SD3_MESSAGE_VARIABLE));
}

static void put_openmp(struct printer *printer, const sd3_message *message)
{
    start_line(printer, "openmp");
    put_number(printer, " id=", message->id, 10);
    put_fields(printer, message, sd3i_fields_of(SD3_MESSAGE_OPENMP));
}

void sd3i_printer_put(struct printer *printer, const sd3_message *message)
{
    switch (message->kind) {
    case SD3_MESSAGE_EVENTS:
        for (size_t i = 0; i < message->as.events.count; i++) {
            put_event(printer, &message->as.events.items[i]);
            put(printer, "\n");
        }
        break;
    case SD3_MESSAGE_STRIDED_LOOP:
        put_strided_loop(printer, &message->as.strided_loop);
        break;
    case SD3_MESSAGE_NEST:
        put_nest(printer, &message->as.nest);
        break;
    case SD3_MESSAGE_REPEAT: /* A bracket. */
        start_line(printer, message->as.repeat.times ? "repeat" : "end-repeat");
        if (message->as.repeat.times)
            put_number(printer, " ", message->as.repeat.times, 10);
        put(printer, "\n");
        break;
    case SD3_MESSAGE_PATTERN: /* The writer passes on their events instead. */
    case SD3_MESSAGE_PACKED:
        break;
    case SD3_MESSAGE_SITE:
    case SD3_MESSAGE_LOOP:
        mention_references(printer, message);
        put_naming(printer, message);
        break;
    case SD3_MESSAGE_VARIABLE:
        mention_references(printer, message);
        put_variable(printer, message);
        break;
    case SD3_MESSAGE_OPENMP:
        put_openmp(printer, message);
        break;
    case SD3_MESSAGE_SOURCE:
    case SD3_MESSAGE_CODE:
        mention_references(printer, message);
        start_line(printer, message->kind == SD3_MESSAGE_SOURCE ? "source" : "code");
        put_fields(printer, message, sd3i_fields_of(message->kind));
        break;
    }
    if (ferror(printer->output))
        sd3i_fail_io(printer->failure);
}

struct printer *sd3i_printer_create(FILE *output, struct failure *failure)
{
    struct printer *printer = calloc(1, sizeof *printer);
    if (printer) {
        printer->output = output;
        printer->failure = failure;
        put(printer, "# sd3 text trace\n"); /* An empty file is not a trace. */
    }
    return printer;
}

void sd3i_printer_destroy(struct printer *printer)
{
    if (!printer)
        return;
    sd3i_labels_destroy(&printer->sites);
    sd3i_labels_destroy(&printer->loops);
    sd3i_depths_destroy(&printer->depths);
    free(printer);
}
