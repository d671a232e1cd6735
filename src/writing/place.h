/* place.h - what sites and loops have in common. */
#ifndef SD3_WRITING_PLACE_H
#define SD3_WRITING_PLACE_H

#include <sd3/profile.h>

struct place {
    const char *kind; /* "site" or "loop". */
    uint32_t id;      /* Only to show, as in "site12". It may not be the one that finds it. */
    const char *name;
    const char *file;
    const char *function;
    uint32_t line;
    uint32_t column;
};

struct place sd3i_place_of_site(const sd3_site *site);
struct place sd3i_place_of_loop(const sd3_loop *loop);
struct place sd3i_place_of_pragma(const sd3_profile *profile, const sd3_pragma *pragma);

/* Whether its name is just its "file:line:column". */
bool sd3i_is_named_for_location(const struct place *place);

/* Whether both are known to be on one line of one file. */
bool sd3i_share_line(const struct place *a, const struct place *b);

/* "file:line:column" as far as it is known, or else the name, or else as in "site12". NULL if
   memory ran out. */
char *sd3i_locate(const struct place *place);

/* An empty text says no more than NULL does. */
static inline bool is_known(const char *text)
{
    return text && *text;
}

#endif
