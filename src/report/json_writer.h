/*
 * json_writer.h - writing JSON, one record a line.
 *
 * Records are streamed, since a tree of them would take many times the memory of the profile.
 * json-c writes the strings.
 */
#ifndef SD3_REPORT_JSON_WRITER_H
#define SD3_REPORT_JSON_WRITER_H

#include "report/place.h"

#include <sd3/ranking.h>

#include <stdio.h>

struct json {
    const sd3_profile *profile;
    FILE *output;
    bool out_of_memory;
    const sd3_ranking *ranking;
};

__attribute__((format(printf, 2, 3))) void sd3i_emit(struct json *json, const char *format, ...);

/* NULL stands for a text that could not be allocated. */
void sd3i_emit_string(struct json *json, const char *text);

void sd3i_emit_text_if_known(struct json *json, const char *key, const char *text);
void sd3i_emit_number_if_known(struct json *json, const char *key, uint32_t number);

/* A list of the words for the bits that are set. */
void sd3i_emit_words(struct json *json, const char *key, uint32_t flags,
                     const char *(*word_for)(unsigned));

/* With six decimals, whatever the locale. The number is from 0 to 10^12. */
void sd3i_emit_fraction(struct json *json, const char *key, double number);

/* Opens the record of a site or a loop, which is at `index` in its array. */
void sd3i_start_record(struct json *json, size_t index, struct place place);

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
