/* loop_place.h - a loop as the command line names it. */
#ifndef SD3_TOOLS_LOOP_PLACE_H
#define SD3_TOOLS_LOOP_PLACE_H

#include <sd3/profile.h>

struct loop_place {
    const char *text; /* FILE:LINE or FILE:LINE:COLUMN. */
    size_t file_length;
    uint32_t line;
    uint32_t column; /* 0 for any. */
};

/* Borrows `text`. False, with a message that names the option, if it is no place. */
bool loop_place_parse(const char *option, const char *text, struct loop_place *place);

/* The place may leave out leading directories, and so may the file if the place is absolute. */
bool loop_place_has_file(const struct loop_place *place, const char *file);
bool loop_place_names(const struct loop_place *place, const sd3_loop_info *loop);

#endif
