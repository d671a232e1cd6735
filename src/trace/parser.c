/*
 * parser.c - reads a text trace.
 *
 * Events gather in a batch. A line that makes any other message leaves it in `held`, to follow the
 * batch. The first mention of a label holds the message that names it, and the line is read again.
 */
#include "trace/text.h"

#include "base/compiler.h"
#include "base/kinds.h"
#include "trace/admit.h"
#include "trace/attributes.h"
#include "trace/blocks.h"
#include "trace/labels.h"

#include <sd3/profile.h>

#include <stdlib.h>

struct open_loop {
    uint32_t id;
    uint64_t line;
};

typedef ARRAY_OF(struct open_loop) open_loops;

struct parser {
    struct scanner scanner;
    struct failure *failure;
    struct labels sites;
    struct labels loops;
    struct depths depths;
    ARRAY_OF(open_loops) stacks; /* By thread. */
    bool repeat_line;
    bool ended;

    bool holding;
    sd3_message held;
    bool in_strided_loop; /* It ends its thread's stack, but is not in `depths`. */
    sd3_strided_loop strided_loop;
    size_t nest_depth; /* Likewise for a nest, whose inner loops are in neither. */
    size_t nest_count;

    size_t event_count;
    sd3_event events[BATCH_EVENTS];
    sd3_stream streams[SD3_MAX_STREAMS];
    sd3_nest_event nest_events[SD3_MAX_NEST_EVENTS];
    struct values values;
    char label[SD3_MAX_TEXT + 1];
};

static struct labels *labels_for(struct parser *parser, sd3_message_kind kind)
{
    return kind == SD3_MESSAGE_SITE ? &parser->sites : &parser->loops;
}

static bool admit(struct parser *parser, const sd3_message *message)
{
    return sd3i_admit_message(message, parser->depths.current, parser->failure);
}

/* Starts `held` as the naming of a site or loop after its label. */
static bool start_naming(struct parser *parser, sd3_message_kind kind, struct word label,
                         uint32_t id)
{
    if (label.length > SD3_MAX_TEXT)
        return sd3i_fail(parser->failure, SD3_E_LIMIT, "a name is longer than 65535 bytes");
    *(char *)mempcpy(parser->label, label.text, label.length) = '\0';
    clear_message(&parser->held, kind, id);
    set_text(&parser->held, sd3i_fields_of(kind), parser->label);
    return true;
}

static bool hold_naming(struct parser *parser, struct word label, bool is_new)
{
    struct labels *labels = labels_for(parser, parser->held.kind);
    if (!admit(parser, &parser->held))
        return false;
    if (is_new && label_of(labels, parser->held.id))
        return sd3i_reject_word(&parser->scanner, "the id of", label, " is taken by another name");
    if (is_new && !sd3i_labels_add(labels, label.text, label.length, parser->held.id))
        return sd3i_fail_memory(parser->failure);
    parser->holding = true;
    return true;
}

/* False on a first mention, too. */
static bool resolve_label(void *context, sd3_message_kind kind, struct word label, uint32_t *id)
{
    struct parser *parser = context;
    struct labels *labels = labels_for(parser, kind);
    *id = sd3i_labels_find(labels, label.text, label.length);
    if (LIKELY(*id != NO_LABEL))
        return true;
    parser->repeat_line =
        start_naming(parser, kind, label, labels->lowest_free) && hold_naming(parser, label, true);
    return false;
}

static bool take_label(struct parser *parser, sd3_message_kind kind, uint32_t *id)
{
    struct word label;
    return sd3i_scan_word(&parser->scanner, &label) && resolve_label(parser, kind, label, id);
}

static bool take_number(struct parser *parser, uint64_t *number)
{
    struct word word;
    return sd3i_scan_word(&parser->scanner, &word) &&
           sd3i_parse_number(&parser->scanner, word, UINT64_MAX, number);
}

static bool parse_signed(struct parser *parser, struct word word, int64_t *number)
{
    bool negative = *word.text == '-';
    struct word digits = {word.text + negative, word.length - negative};
    uint64_t magnitude;
    bool valid =
        sd3i_parse_number(&parser->scanner, digits, (uint64_t)INT64_MAX + negative, &magnitude);
    *number = (int64_t)(negative ? -magnitude : magnitude);
    return valid;
}

static bool take_signed(struct parser *parser, uint64_t *number)
{
    struct word word;
    return sd3i_scan_word(&parser->scanner, &word) && parse_signed(parser, word, (int64_t *)number);
}

static bool take_unwound(struct parser *parser, uint64_t *unwound)
{
    struct word word;
    *unwound = sd3i_scan_more(&parser->scanner);
    return !*unwound || (sd3i_scan_word(&parser->scanner, &word) &&
                         (word_is(word, "unwound") ||
                          sd3i_reject_word(&parser->scanner, "unknown word", word,
                                           ": only 'unwound' may follow a return's site")));
}

static bool take_thread(struct parser *parser, uint32_t *thread)
{
    uint64_t number = 0;
    bool valid = take_number(parser, &number);
    *thread = (uint32_t)min_u64(number, SD3_MAX_THREADS);
    return valid;
}

static bool take_hazard(struct parser *parser, uint64_t *kind)
{
    struct word word;
    if (!sd3i_scan_word(&parser->scanner, &word))
        return false;
    for (*kind = 0; *kind < SD3_HAZARD_LATE_FREE; ++*kind)
        if (word_is(word, sd3_hazard_name((sd3_hazard_kind)*kind)))
            return true;
    return sd3i_reject_word(&parser->scanner, "unknown hazard", word,
                            ": use early-exit, ordered-io, hidden-state, untraced, synchronizes "
                            "or thread-local");
}

static bool take_operands(struct parser *parser, sd3_event *event)
{
    unsigned operands = event_syntaxes[event->kind].operands;
    parser->scanner.usage = event_syntaxes[event->kind].usage;
    return (!(operands & TAKES_SITE) || take_label(parser, SD3_MESSAGE_SITE, &event->id)) &&
           (!(operands & TAKES_LOOP) || take_label(parser, SD3_MESSAGE_LOOP, &event->id)) &&
           (!(operands & TAKES_THREAD) || take_thread(parser, &event->id)) &&
           (!(operands & TAKES_ADDRESS) || take_number(parser, &event->address)) &&
           (!(operands & TAKES_SIZE) || take_number(parser, &event->size)) &&
           (!(operands & TAKES_COUNTER) ||
            (take_signed(parser, &event->address) && take_signed(parser, &event->size))) &&
           (!(operands & TAKES_UNWOUND) || take_unwound(parser, &event->size)) &&
           (!(operands & TAKES_HAZARD) || take_hazard(parser, &event->size));
}

static bool open_loop(struct parser *parser, uint32_t id)
{
    size_t thread = parser->depths.thread;
    struct open_loop loop = {id, parser->scanner.line_number};
    return (ARRAY_RESERVE(parser->stacks, thread + 1) &&
            ARRAY_PUSH(parser->stacks.items[thread], loop)) ||
           sd3i_fail_memory(parser->failure);
}

/* Drops the loops that have closed from the current thread's stack. */
static void note_depth(struct parser *parser)
{
    if (parser->depths.thread < parser->stacks.capacity)
        parser->stacks.items[parser->depths.thread].count = parser->depths.current;
}

static void parse_event(struct parser *parser, uint32_t kind)
{
    sd3_event *event = &parser->events[parser->event_count];
    *event = (sd3_event){.kind = kind};
    if (!take_operands(parser, event) || !sd3i_scan_end(&parser->scanner) ||
        !sd3i_admit_events(event, 1, &parser->depths, parser->failure) ||
        (kind == SD3_BEGIN && !open_loop(parser, event->id)))
        return;
    note_depth(parser);
    parser->event_count++;
}

static void parse_naming(struct parser *parser, sd3_message_kind kind)
{
    struct labels *labels = labels_for(parser, kind);
    struct word label;
    parser->scanner.usage =
        kind == SD3_MESSAGE_SITE ? "site SITE KEY=VALUE..." : "loop LOOP KEY=VALUE...";
    if (!sd3i_scan_word(&parser->scanner, &label))
        return;
    uint32_t known = sd3i_labels_find(labels, label.text, label.length);
    if (!start_naming(parser, kind, label, known == NO_LABEL ? labels->lowest_free : known) ||
        !sd3i_scan_attributes(&parser->scanner, &parser->values, &parser->held))
        return;

    const struct field *name = sd3i_fields_of(kind);
    if (!*get_text(&parser->held, name))
        set_text(&parser->held, name, NULL);
    if (known == NO_LABEL || known == parser->held.id)
        hold_naming(parser, label, known == NO_LABEL);
    else
        sd3i_reject_word(&parser->scanner, "the id of", label, " was set by its first mention");
}

static void parse_declaration(struct parser *parser, sd3_message_kind kind, uint32_t id)
{
    clear_message(&parser->held, kind, id);
    /* A label's first mention leaves its naming held. */
    if (sd3i_scan_attributes(&parser->scanner, &parser->values, &parser->held))
        parser->holding = admit(parser, &parser->held);
}

static void parse_variable(struct parser *parser)
{
    uint32_t loop;
    parser->scanner.usage = "variable LOOP name=NAME KEY=VALUE...";
    if (!take_label(parser, SD3_MESSAGE_LOOP, &loop))
        return;
    parse_declaration(parser, SD3_MESSAGE_VARIABLE, loop);
}

static void parse_fact(struct parser *parser, sd3_message_kind kind, const char *usage)
{
    parser->scanner.usage = usage;
    parse_declaration(parser, kind, 0);
}

static sd3_message strided_message(sd3_strided_loop loop)
{
    return (sd3_message){.kind = SD3_MESSAGE_STRIDED_LOOP, .as.strided_loop = loop};
}

static bool take_work(struct parser *parser, uint64_t *work)
{
    struct word word = {"0", 1};
    return sd3i_scan_last_attribute(&parser->scanner, &parser->values, "work", &word) &&
           sd3i_parse_number(&parser->scanner, word, UINT64_MAX, work);
}

static void parse_strided_loop(struct parser *parser, bool is_bare)
{
    sd3_message message =
        strided_message((sd3_strided_loop){.loop = SD3_NO_LOOP, .streams = parser->streams});
    sd3_strided_loop *loop = &message.as.strided_loop;
    parser->scanner.usage =
        is_bare ? "bare TIMES [work=UNITS]" : "strided LOOP ITERATIONS [work=UNITS]";
    parser->in_strided_loop = (is_bare || take_label(parser, SD3_MESSAGE_LOOP, &loop->loop)) &&
                              take_number(parser, &loop->iterations) &&
                              take_work(parser, &loop->work) && admit(parser, &message) &&
                              open_loop(parser, loop->loop);
    parser->strided_loop = *loop;
}

static bool take_step(struct parser *parser, int64_t *step)
{
    struct word word = {"0", 1};
    return sd3i_scan_last_attribute(&parser->scanner, &parser->values, "step", &word) &&
           parse_signed(parser, word, step);
}

static void parse_stream(struct parser *parser, uint32_t kind)
{
    sd3_event first = {.kind = kind};
    int64_t step;
    if (!take_operands(parser, &first) || !take_step(parser, &step))
        return;
    sd3_stream stream = {kind, first.id, first.address, first.size, step};

    /* Each stream is checked alone, so that an error has its line. */
    sd3_strided_loop *loop = &parser->strided_loop;
    sd3_message trial = strided_message(*loop);
    trial.as.strided_loop.streams = &stream;
    trial.as.strided_loop.stream_count =
        loop->stream_count < SD3_MAX_STREAMS ? 1 : SD3_MAX_STREAMS + 1;
    if (admit(parser, &trial))
        parser->streams[loop->stream_count++] = stream;
}

static void parse_in_strided_loop(struct parser *parser, uint32_t kind, struct word keyword)
{
    parser->scanner.usage = event_syntaxes[SD3_END_LOOP].usage;
    if (kind <= SD3_WRITE) {
        parse_stream(parser, kind);
    } else if (kind != SD3_END_LOOP) {
        sd3i_reject_word(&parser->scanner, "a strided loop cannot hold", keyword,
                         ": use read, write or end");
    } else if (sd3i_scan_end(&parser->scanner)) {
        parser->held = strided_message(parser->strided_loop);
        parser->holding = true;
        parser->in_strided_loop = false;
        note_depth(parser);
    }
}

static bool take_steps(struct parser *parser, int64_t *steps)
{
    struct word list = {"0", 1};
    if (!sd3i_scan_last_attribute(&parser->scanner, &parser->values, "steps", &list))
        return false;
    for (size_t level = 0; level < SD3_MAX_NEST_DEPTH; level++) {
        struct word step = {list.text, strcspn(list.text, ",")};
        if (!parse_signed(parser, step, &steps[level]))
            return false;
        if (!step.text[step.length])
            return true;
        list.text += step.length + 1;
    }
    return sd3i_fail(parser->failure, SD3_E_LIMIT, "an access has more than 8 steps");
}

static bool take_nest_event(struct parser *parser, sd3_nest_event *event)
{
    sd3_event plain = {.kind = event->kind};
    if (!take_operands(parser, &plain))
        return false;
    *event = (sd3_nest_event){plain.kind, plain.id, plain.address, plain.size, {0}};
    if (takes_steps(event->kind))
        return take_steps(parser, event->steps);
    if (event->kind == SD3_BEGIN)
        return take_work(parser, &event->size);
    if (event->kind == SD3_ITER)
        parser->scanner.usage = "iter TRIPS";
    return (event->kind != SD3_ITER || take_number(parser, &event->size)) &&
           sd3i_scan_end(&parser->scanner);
}

/* The nest is checked whole, so an error in it has the line of its `end`. */
static void parse_in_nest(struct parser *parser, uint32_t kind, struct word keyword)
{
    sd3_nest_event event = {.kind = kind};
    if (kind > SD3_END_LOOP && !is_annotation(kind))
        sd3i_reject_word(&parser->scanner, "a nest cannot hold", keyword,
                         ": use read, write, begin, iter, end, index, call or return");
    else if (parser->nest_count == SD3_MAX_NEST_EVENTS)
        sd3i_fail(parser->failure, SD3_E_LIMIT, "a nest has more than 8192 events");
    if (parser->failure->status || !take_nest_event(parser, &event) ||
        (parser->nest_depth == 0 && !open_loop(parser, event.id)))
        return;
    parser->nest_events[parser->nest_count++] = event;
    parser->nest_depth += (size_t)((kind == SD3_BEGIN) - (kind == SD3_END_LOOP));
    if (parser->nest_depth > 0)
        return;
    parser->held =
        (sd3_message){SD3_MESSAGE_NEST, .as.nest = {parser->nest_events, parser->nest_count}};
    parser->holding = admit(parser, &parser->held);
    parser->nest_count = 0;
    note_depth(parser);
}

static void parse_bracket(struct parser *parser, bool opens)
{
    uint64_t times = 0;
    parser->scanner.usage = opens ? "repeat TIMES" : "end-repeat";
    if ((opens && !take_number(parser, &times)) || !sd3i_scan_end(&parser->scanner))
        return;
    parser->held = bracket(times);
    parser->holding = !opens || times - 1 < SD3_MAX_ITERATIONS ||
                      sd3i_fail(parser->failure, SD3_E_LIMIT, "a repeat needs 1 to 2^40 times");
}

static void parse_line(struct parser *parser)
{
    struct word keyword;
    if (!sd3i_scan_more(&parser->scanner) || !sd3i_scan_word(&parser->scanner, &keyword))
        return;
    uint32_t kind = 0;
    while (kind < COUNT_OF(event_syntaxes) && !word_is(keyword, event_syntaxes[kind].keyword))
        kind++;

    if (parser->in_strided_loop)
        parse_in_strided_loop(parser, kind, keyword);
    else if (parser->nest_depth)
        parse_in_nest(parser, kind, keyword);
    else if (kind < COUNT_OF(event_syntaxes))
        parse_event(parser, kind);
    else if (word_is(keyword, "site"))
        parse_naming(parser, SD3_MESSAGE_SITE);
    else if (word_is(keyword, "loop"))
        parse_naming(parser, SD3_MESSAGE_LOOP);
    else if (word_is(keyword, "variable"))
        parse_variable(parser);
    else if (word_is(keyword, "openmp"))
        parse_fact(parser, SD3_MESSAGE_OPENMP, "openmp id=PRAGMA KEY=VALUE...");
    else if (word_is(keyword, "source"))
        parse_fact(parser, SD3_MESSAGE_SOURCE, "source file=FILE KEY=VALUE...");
    else if (word_is(keyword, "code"))
        parse_fact(parser, SD3_MESSAGE_CODE, "code KEY=VALUE...");
    else if (word_is(keyword, "strided") || word_is(keyword, "bare"))
        parse_strided_loop(parser, word_is(keyword, "bare"));
    else if (word_is(keyword, "nest"))
        parse_in_nest(parser, SD3_BEGIN, keyword);
    else if (word_is(keyword, "repeat") || word_is(keyword, "end-repeat"))
        parse_bracket(parser, word_is(keyword, "repeat"));
    else
        sd3i_reject_word(&parser->scanner, "unknown word", keyword, "");
}

static void check_loops_closed(struct parser *parser)
{
    size_t thread = 0;
    while (thread < parser->stacks.capacity && parser->stacks.items[thread].count == 0)
        thread++;
    if (parser->failure->status || thread == parser->stacks.capacity)
        return;
    const open_loops *stack = &parser->stacks.items[thread];
    struct open_loop innermost = stack->items[stack->count - 1];
    const char *label =
        innermost.id == SD3_NO_LOOP ? "bare" : label_of(&parser->loops, innermost.id);
    parser->scanner.line_number = innermost.line;
    sd3i_fail(parser->failure, SD3_E_TRUNCATED,
              "loop '%s' begins here and is still open at the end of the trace",
              sd3i_show_word(&parser->scanner, (struct word){label, strlen(label)}));
}

static void advance(struct parser *parser)
{
    parser->scanner.cursor = parser->scanner.line;
    parser->ended = !parser->repeat_line && !sd3i_scan_line(&parser->scanner);
    parser->repeat_line = false;
    if (parser->ended)
        check_loops_closed(parser);
    else
        parse_line(parser);
    if (parser->failure->status) {
        parser->failure->line = parser->scanner.line_number;
        parser->ended = true;
    }
}

bool sd3i_parser_next(struct parser *parser, sd3_message *message)
{
    parser->event_count = 0;
    while (!parser->ended && !parser->holding && parser->event_count < BATCH_EVENTS)
        advance(parser);
    if (parser->event_count) {
        *message = (sd3_message){.kind = SD3_MESSAGE_EVENTS,
                                 .as.events = {parser->events, parser->event_count}};
        return true;
    }
    bool holding = parser->holding;
    parser->holding = false;
    *message = parser->held;
    return holding;
}

uint64_t sd3i_parser_line(const struct parser *parser)
{
    return parser->scanner.line_number;
}

struct parser *sd3i_parser_create(struct source *source, struct failure *failure)
{
    struct parser *parser = calloc(1, sizeof *parser);
    if (parser) {
        parser->values.resolve = resolve_label;
        parser->values.context = parser;
        parser->scanner.source = source;
        parser->scanner.failure = parser->failure = failure;
    }
    return parser;
}

void sd3i_parser_destroy(struct parser *parser)
{
    if (!parser)
        return;
    sd3i_labels_destroy(&parser->sites);
    sd3i_labels_destroy(&parser->loops);
    for (size_t i = 0; i < parser->stacks.capacity; i++)
        free(parser->stacks.items[i].items);
    free(parser->stacks.items);
    sd3i_depths_destroy(&parser->depths);
    free(parser);
}
