/* variables.h - declares the variables in memory that a clause might cover, and their lives. */
#ifndef SD3_BINARY_VARIABLES_H
#define SD3_BINARY_VARIABLES_H

#include "tracers/binary/edges.h"

/* Declares those of a new function's loops, and notes the statics that are to be born. */
void declare_objects(struct atlas *atlas, const struct function *function);

/* Sets `object` and `loop` if the instruction's access spells such a variable. */
void label_access(struct atlas *atlas, const struct function *function, uint32_t instruction,
                  sd3_site_info *site);

/* The site of the one that starts at an offset in the frame, or 0. */
sd3_ref frame_object_at(struct atlas *atlas, const struct function *function, int64_t offset);

/* SD3_ALLOC or SD3_FREE of each that is in the frame. */
void add_frame_objects(struct atlas *atlas, const struct function *function, sd3_event_kind kind,
                       event_list *events);

/* A birth hides the past. So statics are born only while no loop is open, or else not at all, and
   then they get no clause. */
void settle_births(struct atlas *atlas, bool is_in_loop);

#endif
