/* loop_place.h - a loop as the command line names it. */
#ifndef SD3_TOOLS_LOOP_PLACE_H
#define SD3_TOOLS_LOOP_PLACE_H

#include <sd3/profile.h>

struct loop_place {
    const char *text;   /* FILE:LINE, FILE:LINE:COLUMN, MODULE+0xOFFSET or a name. */
    size_t file_length; /* Or the module's. */
    uint32_t line;
    uint32_t column; /* 0 for any. */
    uint64_t offset; /* 0 unless it is in a module. */
    bool is_name;
};

/* Borrows `text`. False, with a message that names the option, if it is no place. */
bool loop_place_parse(const char *option, const char *text, struct loop_place *place);
/* The same, but it takes no offset. */
bool loop_place_parse_line(const char *option, const char *text, struct loop_place *place);
/* False, with no message, if the text is a place. */
bool loop_place_take_name(const char *text, struct loop_place *place);

/* Borrows the loop's texts, so a file has no line after it. With no place, `file_length` is 0. */
struct loop_place loop_place_of(const sd3_loop_info *loop);

/* The place may leave out leading directories, and so may the file if the place is absolute. */
bool loop_place_has_file(const struct loop_place *place, const char *file);
/* Whether the loop is in its file or its module. */
bool loop_place_shares_file(const struct loop_place *place, const sd3_loop_info *loop);
bool loop_place_names(const struct loop_place *place, const sd3_loop_info *loop);

#endif
