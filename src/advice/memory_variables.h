/*
 * memory_variables.h - which clause, if any, the events allow for a variable in memory.
 *
 * OpenMP privatizes a name. So a variable's *members* in a loop are the accesses that would follow
 * the name to a thread's copy: those that spell it in the loop's own text and, if no older pointer
 * to it exists, all that hit it. A clause is sound only if the members never meet another access
 * during the loop.
 */
#ifndef SD3_ADVICE_MEMORY_VARIABLES_H
#define SD3_ADVICE_MEMORY_VARIABLES_H

#include "advice/evidence.h"

/* Sets the clauses of all variables in memory, and SD3_REMEDY_CLAUSE on the dependences that those
   remove. False if memory ran out. */
bool sd3i_cover_memory_variables(const struct evidence *evidence);

#endif
