/* edges.h - the loop events of going from one block to another. */
#ifndef SD3_BINARY_EDGES_H
#define SD3_BINARY_EDGES_H

#include "tracers/binary/atlas.h"

/* Appends them. A block of NO_INDEX lies outside the function. The way need not be an edge of the
   graph; then it leaves loops early, and those that are open afterwards become unknown. */
void add_edge_events(struct atlas *atlas, const struct function *function, uint32_t from,
                     uint32_t to, event_list *events);

/* Ends the variables that the stack pointer does not pass, or that are watched. */
void add_return_events(struct atlas *atlas, const struct function *function, event_list *events);

static inline bool has_open_loop(const struct function *function, uint32_t block)
{
    return function->routine->blocks.items[block].loop != NO_INDEX ||
           function->courses->blocks[block].course != NO_INDEX;
}

void add_event(struct atlas *atlas, event_list *events, sd3_pattern_event event);

/* Appends the work so far, unless the list has that. */
void add_work(struct atlas *atlas, event_list *events);

#endif
