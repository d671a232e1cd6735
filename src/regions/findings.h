/* findings.h - what all threads have found, by context. False means that memory ran out. */
#ifndef SD3_REGIONS_FINDINGS_H
#define SD3_REGIONS_FINDINGS_H

#include "base/array.h"
#include "base/ledger.h"

#include <sd3/regions.h>

/* Where a call leads. */
struct edge {
    struct edge_key {
        uint32_t context;
        uint32_t site;
    } key;
    uint32_t to; /* 1 + a context. */
};

/* A loop in a context. */
struct place {
    struct place_key {
        uint32_t loop;
        uint32_t context;
    } key;
    uint64_t invocations;
    uint64_t iterations;
    uint64_t most_iterations;
};

struct place_hazard {
    uint32_t place;
    uint32_t hazard; /* As packed by hazard_key. */
};

enum {
    DIRECTION_BITS = 3
};

/* The instances of a carried dependence that agree in all but their distances. */
struct crossing {
    struct crossing_key {
        uint32_t place;
        uint32_t source;
        uint32_t sink;
        uint16_t type;
        uint16_t depth;
        sd3_passage passage;
        uint32_t directions; /* DIRECTION_BITS for each component, the first lowest. */
        uint32_t inner[SD3_MAX_NEST_DEPTH - 1]; /* 0 past the depth. */
    } key;
    uint64_t order; /* Of the witness among its thread's, from 1. */
    sd3_witness witness;
    struct bounds {
        int64_t least;
        int64_t greatest;
    } distances[SD3_MAX_NEST_DEPTH];
};

struct pair {
    sd3_call_pair totals; /* Its first two fields are the key. */
    uint32_t thread;      /* Of the conflict. */
    uint64_t followed;    /* First calls that had a second. */
};

struct loop_shape {
    sd3_loop_detail detail; /* It has no contexts. */
    bool begun;
};

struct call_counts {
    uint64_t made;
    uint64_t returned; /* Not those that were unwound. */
};

struct findings {
    ARRAY_OF(sd3_context) contexts; /* In the order that they were met. */
    ARRAY_OF(uint32_t) descendants; /* By context; it uses only its capacity. */
    struct ledger edges;
    struct ledger places;
    struct ledger hazards;
    struct ledger crossings;
    struct ledger pairs;
    ARRAY_OF(struct loop_shape) loops;  /* By id; it uses only its capacity. */
    ARRAY_OF(struct call_counts) calls; /* By site; likewise. */
};

/* Counts a call, and finds the context that it leads to. */
bool sd3i_findings_enter(struct findings *findings, uint32_t context, uint32_t site,
                         uint32_t *entered);

static inline void widen(struct bounds *bounds, struct bounds by)
{
    if (by.least < bounds->least)
        bounds->least = by.least;
    if (by.greatest > bounds->greatest)
        bounds->greatest = by.greatest;
}

#endif
