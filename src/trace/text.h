/* text.h - the text form of a trace, as docs/trace-format.md specifies it. */
#ifndef SD3_TRACE_TEXT_H
#define SD3_TRACE_TEXT_H

#include "trace/source.h"

#include <sd3/events.h>

/* The operands of an event, which come in this order. */
enum {
    TAKES_SITE = 1 << 0,
    TAKES_LOOP = 1 << 1,
    TAKES_ADDRESS = 1 << 2,
    TAKES_SIZE = 1 << 3,
    TAKES_HAZARD = 1 << 4,
    TAKES_THREAD = 1 << 5,
    TAKES_COUNTER = 1 << 6, /* A signed address and size. */
    TAKES_UNWOUND = 1 << 7
};

struct event_syntax {
    const char *keyword;
    unsigned operands;
    const char *usage;
};

static const struct event_syntax event_syntaxes[] = {
    [SD3_READ] = {"read", TAKES_SITE | TAKES_ADDRESS | TAKES_SIZE, "read SITE ADDRESS SIZE"},
    [SD3_WRITE] = {"write", TAKES_SITE | TAKES_ADDRESS | TAKES_SIZE, "write SITE ADDRESS SIZE"},
    [SD3_ITER] = {"iter", 0, "iter"},
    [SD3_BEGIN] = {"begin", TAKES_LOOP, "begin LOOP"},
    [SD3_END_LOOP] = {"end", 0, "end"},
    [SD3_ALLOC] = {"alloc", TAKES_SITE | TAKES_ADDRESS | TAKES_SIZE, "alloc SITE ADDRESS SIZE"},
    [SD3_FREE] = {"free", TAKES_ADDRESS | TAKES_SIZE, "free ADDRESS SIZE"},
    [SD3_WORK] = {"work", TAKES_SIZE, "work UNITS"},
    [SD3_HAZARD] = {"hazard", TAKES_SITE | TAKES_HAZARD, "hazard SITE KIND"},
    [SD3_CUT_SHORT] = {"cut-short", 0, "cut-short"},
    [SD3_THREAD] = {"thread", TAKES_THREAD, "thread NUMBER"},
    [SD3_THREAD_END] = {"thread-end", 0, "thread-end"},
    [SD3_GAP] = {"gap", 0, "gap"},
    [SD3_ACCESS_GAP] = {"access-gap", 0, "access-gap"},
    [SD3_UNWATCHED] = {"unwatched", TAKES_LOOP, "unwatched LOOP"},
    [SD3_INDEX] = {"index", TAKES_COUNTER, "index START STEP"},
    [SD3_CALL] = {"call", TAKES_SITE, "call SITE"},
    [SD3_RETURN] = {"return", TAKES_SITE | TAKES_UNWOUND, "return SITE [unwound]"},
};

/* NULL if memory ran out. */
struct parser *sd3i_parser_create(struct source *source, struct failure *failure);
void sd3i_parser_destroy(struct parser *parser);

/* False at the end or on a failure. A failure may also come with the last good message. */
bool sd3i_parser_next(struct parser *parser, sd3_message *message);

/* The last that was read. */
uint64_t sd3i_parser_line(const struct parser *parser);

/* NULL if memory ran out. */
struct printer *sd3i_printer_create(FILE *output, struct failure *failure);
void sd3i_printer_destroy(struct printer *printer);

/* The message must be valid. */
void sd3i_printer_put(struct printer *printer, const sd3_message *message);

#endif
