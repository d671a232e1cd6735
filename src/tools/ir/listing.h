/*
 * listing.h - what a report of IR shows, whatever its format.
 *
 * Pairs grow with the square of a function's size, so a report lists a limited number. A function
 * is listed whole or only counted, and the smallest are listed first.
 */
#ifndef SD3_TOOLS_IR_LISTING_H
#define SD3_TOOLS_IR_LISTING_H

#include "tools/ir/sightings.h"
#include "tools/ir/slice.h"
#include "writing/page.h"
#include "writing/quote.h"

/* A function that the report shows. */
struct entry {
    uint32_t function;
    uint64_t size; /* The dependences that listing it takes. */
    bool is_listed;
};

/* One kind of dependence of one pair. */
struct link {
    uint32_t source;
    uint32_t sink;
    unsigned kind;
    bool may;
    bool across;            /* It holds only between two calls. */
    enum sighting sighting; /* Only with a run. */
};

struct listing {
    /* Set these four, and leave the rest zero. */
    const struct ir_options *options;
    sd3_ir *ir;
    FILE *output;
    const struct run *run; /* NULL without --profile. */

    sd3_ir_counts totals;
    ARRAY_OF(struct entry) entries;
    size_t unlisted_functions;
    uint64_t unlisted_dependences;
    uint64_t sighted[SIGHTINGS]; /* Of the links that were visited so far. */
    bool any_function_ran;
    sd3_status status; /* The first failure. What follows it does no harm, and is thrown away. */

    /* The function at hand. */
    struct body body;
    sd3_ir_counts counts;
    struct slice slice;
    struct sightings sightings;

    struct sources sources;
    sd3_ir_instruction quoted; /* The last line that was asked for, and its text. */
    char *quote;
};

static inline bool is_sliced(const struct listing *listing)
{
    return listing->options->slice.line != 0;
}

/* Counts the dependences, and chooses the entries. With a slice, there may be none. */
sd3_status listing_plan(struct listing *listing);

/* Makes an entry's function the one at hand. False once anything has failed, output included. */
bool listing_enter(struct listing *listing, const struct entry *entry);

/* By source, sink and kind. */
typedef void link_visitor(void *context, const struct link *link);
void listing_visit(struct listing *listing, link_visitor *visitor, void *context);

bool listing_shows(const struct listing *listing, uint32_t instruction);
const char *listing_text(struct listing *listing, uint32_t instruction);
sd3_ir_sets listing_sets(struct listing *listing, uint32_t instruction);

/* The instruction's line of source, until the next call; NULL if it cannot be read. */
const char *listing_quote(struct listing *listing, const sd3_ir_instruction *instruction);

/* Keeps the status if it is the first failure. True if there has been none. */
bool listing_note(struct listing *listing, sd3_status status);

void listing_free(struct listing *listing);

const char *kind_name(unsigned kind);

/* " (may)" or the like, to follow a link's name; "" if it is sure. */
const char *link_mark(const struct link *link);

struct notice {
    char text[320];
};

/* What the limit leaves out, and how to get it. */
struct notice limit_notice(const struct listing *listing);

void write_ir_text(struct listing *listing);
void write_ir_json(struct listing *listing);
void write_ir_dot(struct listing *listing);

#endif
