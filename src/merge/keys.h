/* keys.h - what a site or a loop is known by in every profile, whatever its id. */
#ifndef SD3_MERGE_KEYS_H
#define SD3_MERGE_KEYS_H

#include "merge/files.h"

/* Texts are numbers. Zero is nothing. */
struct place_key {
    uint32_t name;
    sd3_ref file;
    uint32_t function;
    uint32_t variable;
    uint32_t line;
    uint32_t column;
    sd3_ref object;
    sd3_ref loop;
    uint32_t update;
    uint32_t ordinal;
    uint32_t unnamed_id; /* 1 + the tracer's, if nothing else is known. */
    uint32_t padding;
};

/* A loop as a site, as far as they are alike. */
sd3_site sd3i_place_of_loop_in(const sd3_profile *profile, size_t index);

/* For a place in one of the profiles that `files` has. It leaves the object and the loop out. */
struct place_key sd3i_key_of_place(struct files *files, uint32_t profile, const sd3_site *place,
                                   bool is_loop);

static inline const char *word_for_place(bool is_loop)
{
    return is_loop ? "loop" : "site";
}

#endif
