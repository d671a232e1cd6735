/* scenario.h - random programs, as the events that they make. */
#ifndef SD3_TESTS_SCENARIO_H
#define SD3_TESTS_SCENARIO_H

#include "support/harness.h"

#include <sd3/sd3.h>

enum scenario_style {
    /* Long affine loops over aligned elements, as in numerical code: runs meet runs and merge. */
    STYLE_SWEEPS,
    /* Long affine loops with any step, width and alignment: runs cut each other to pieces. */
    STYLE_STRIDES,
    /* Sweeps and strides among variables, random indices, conditions and short loops. */
    STYLE_MIXED,
    /* Short, irregular loops on a few hundred bytes, some with very many sites. */
    STYLE_POINTS,
    /* Recursion, and nests dozens deep. */
    STYLE_DEEP,
    /* Thousands of invocations and very long loops, so that an engine must tidy up in mid-run. */
    STYLE_LONG
};

/* Valid events that depend on the arguments alone. The caller frees the items. */
event_list scenario_generate(enum scenario_style style, uint64_t seed);

/* Adds allocations whose edges cut through accesses and strided loops. */
void scenario_add_variables(event_list *events, uint64_t seed);

/* Adds counters and calls. Like code gets like calls, but some never return, and some returns have
   no call. */
void scenario_add_annotations(event_list *events, uint64_t seed);

/* Makes the added allocations the births of variables, most of them watched. */
void scenario_name_variables(sd3_session *session);

#endif
