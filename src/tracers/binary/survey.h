/*
 * survey.h - the instructions that a function's entry leads to, and the edges between them.
 *
 * survey.c follows direct control flow, and tables.c finds where indirect jumps go.
 */
#ifndef SD3_BINARY_SURVEY_H
#define SD3_BINARY_SURVEY_H

#include "base/ledger.h"
#include "tracers/binary/parts.h"
#include "tracers/binary/routine.h"

/* A function beyond these is not recovered. */
enum {
    MOST_ROUTINE_INSTRUCTIONS = 1 << 22,
    MOST_ROUTINE_EDGES = 1 << 23,
    MOST_LOOP_DEPTH = 256
};

/* A reachable instruction. They are numbered as they are found, so the entry is 0. */
struct stop {
    struct step step;
    enum block_end end;
    uint32_t last_arrival; /* The latest edge to it, or NO_INDEX. */
    uint32_t visit;        /* The latest search that came by. */
    uint32_t writes;       /* A bit for each general register, if `knows_writes`. */
    bool knows_writes;
};

struct arrival {
    struct graph_edge edge;
    uint32_t earlier; /* The edge before it to the same stop, or NO_INDEX. */
};

struct survey {
    struct parts *parts;
    struct span home; /* The entry's part. */
    bool is_stray;    /* The entry is in none, so the function may have any code that is in none. */
    index_list joined; /* Its parts, by their places in the image's list. */
    landing_list landings;
    struct ledger stops;
    ARRAY_OF(struct arrival) arrivals;
    uint32_t followed;   /* The stops before this one have their direct edges. */
    index_list indirect; /* The jumps that may stay in the function. */
    bool is_too_big;
    bool lacks_memory;
};

static inline struct stop *stop_of(const struct survey *survey, uint32_t index)
{
    return ledger_row(&survey->stops, index);
}

static inline bool survey_failed(const struct survey *survey)
{
    return survey->is_too_big || survey->lacks_memory;
}

static inline bool survey_check(struct survey *survey, bool has_memory)
{
    survey->lacks_memory |= !has_memory;
    return has_memory;
}

/* Starts a survey at an entry, and follows the direct edges from there. */
void survey_start(struct survey *survey, struct parts *parts, uint64_t entry);
void survey_free(struct survey *survey);

/* The stop at an address, or NO_INDEX. */
uint32_t survey_find(const struct survey *survey, uint64_t address);

/* Whether the function has that address. If it is in a cold part, that joins the function. */
bool survey_claim(struct survey *survey, uint64_t address, enum jump_kind kind);

/* Adds an edge to an address that the function has. Pointers to stops do not outlive it. */
void survey_link(struct survey *survey, uint32_t from, uint64_t address);

/* Follows the direct edges from all new stops. */
void survey_follow(struct survey *survey);

/* The one stop that is known to lead to it, or NO_INDEX. */
uint32_t sole_predecessor(const struct survey *survey, uint32_t stop);

/* Adds the edges of the indirect jumps, and all that they lead to. */
void survey_tables(struct survey *survey);

#endif
