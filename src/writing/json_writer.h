/*
 * json_writer.h - writing JSON, one record a line.
 *
 * Records are streamed, since a tree of them would take many times the memory of the profile.
 * json-c writes the strings.
 */
#ifndef SD3_WRITING_JSON_WRITER_H
#define SD3_WRITING_JSON_WRITER_H

#include "writing/place.h"

#include <sd3/ranking.h>

#include <stdio.h>

/* JSON is UTF-8, so a text that is not has this for each stray byte, and all its bytes in hex under
   its key with that suffix. */
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
#define HEX_SUFFIX "_hex"

#define GREATEST_FRACTION 1e19

struct json {
    const sd3_profile *profile;
    FILE *output;
    bool out_of_memory;
    const sd3_ranking *ranking;
};

__attribute__((format(printf, 2, 3))) void sd3i_emit(struct json *json, const char *format, ...);

/* NULL stands for a text that could not be allocated. */
void sd3i_emit_string(struct json *json, const char *text);

/* A copy with replacement characters, for the caller to free. NULL if memory ran out. */
char *sd3i_as_utf8(const char *text);

/* A field that loads back byte for byte. The first has no comma before it. */
void sd3i_emit_text(struct json *json, const char *key, const char *text);
void sd3i_emit_texts(struct json *json, const char *key, const char *const *texts, size_t count);
void sd3i_emit_text_if_known(struct json *json, const char *key, const char *text);
void sd3i_emit_number_if_known(struct json *json, const char *key, uint32_t number);

/* A list of the words for the bits that are set. */
void sd3i_emit_words(struct json *json, const char *key, uint32_t flags,
                     const char *(*word_for)(unsigned));

void sd3i_emit_words_if_any(struct json *json, const char *key, uint32_t flags,
                            const char *(*word_for)(unsigned));

/* The index of a loop, unless there is none or it did not run. */
void sd3i_emit_loop_if_it_ran(struct json *json, const char *key, sd3_ref loop);

/* A word as a key: with underscores for hyphens. */
struct key {
    char text[32];
};
struct key sd3i_key_of(const char *word);

/* With six decimals, whatever the locale. The number is from 0 to GREATEST_FRACTION. */
void sd3i_emit_fraction(struct json *json, const char *key, double number);

/* Opens the record of a site or a loop, which is at `index` in its array. */
void sd3i_start_record(struct json *json, size_t index, struct place place);

/* Its name, with no comma before it, and what is known of its location. */
void sd3i_emit_name_and_location(struct json *json, struct place place);

/* A field of the profile that holds `count` records. */
void sd3i_emit_array(struct json *json, const char *key, size_t count,
                     void (*emit_record)(struct json *, size_t));

/* The fields for a loop's verdict, clauses and pragma. */
void sd3i_emit_advice(struct json *json, const sd3_loop *loop);

static inline ptrdiff_t site_index(const struct json *json, uint32_t id)
{
    return sd3_find_site(json->profile, id) - json->profile->sites;
}

static inline ptrdiff_t loop_index(const struct json *json, uint32_t id)
{
    return sd3_find_loop(json->profile, id) - json->profile->loops;
}

static inline const char *key_of_state(size_t state)
{
    static const char *const keys[] = {"no_access", "read_only", "write_first", "read_write"};
    return keys[state];
}

static inline const char *boolean(bool value)
{
    return value ? "true" : "false";
}

static inline const char *comma(size_t index)
{
    return index ? ", " : "";
}

static inline const char *new_line(size_t index)
{
    return index ? ",\n  " : "\n  ";
}

#endif
