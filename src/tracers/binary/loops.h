/* loops.h - finds the dominators and loops of a routine that has its blocks. */
#ifndef SD3_BINARY_LOOPS_H
#define SD3_BINARY_LOOPS_H

#include "tracers/binary/survey.h"

/* The graph is that of the blocks. The survey is told of a failure. */
void find_loops(struct survey *survey, struct routine *routine, const struct graph *graph);

void free_loops(struct routine *routine);

#endif
