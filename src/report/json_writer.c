#include "report/json_writer.h"

#include "base/utf8.h"
#include "report/formats.h"

#include <inttypes.h>
#include <json.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void sd3i_emit(struct json *json, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(json->output, format, arguments);
    va_end(arguments);
}

/* A copy with U+FFFD for each byte that is not part of a UTF-8 character. */
static char *as_utf8(const char *text)
{
    char *copy = malloc(3 * strlen(text) + 1);
    if (!copy)
        return NULL;
    char *out = copy;
    while (*text) {
        size_t length = utf8_length(text);
        out = length ? mempcpy(out, text, length) : stpcpy(out, "\xEF\xBF\xBD");
        text += length ? length : 1;
    }
    *out = '\0';
    return copy;
}

void sd3i_emit_string(struct json *json, const char *text)
{
    char *valid = text ? as_utf8(text) : NULL;
    json_object *string = valid ? json_object_new_string(valid) : NULL;
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (quoted)
        sd3i_emit(json, "%s", quoted);
    else
        json->out_of_memory = true;
    json_object_put(string);
    free(valid);
}

void sd3i_emit_text_if_known(struct json *json, const char *key, const char *text)
{
    if (is_known(text)) {
        sd3i_emit(json, ", \"%s\": ", key);
        sd3i_emit_string(json, text);
    }
}

void sd3i_emit_number_if_known(struct json *json, const char *key, uint32_t number)
{
    if (number)
        sd3i_emit(json, ", \"%s\": %" PRIu32, key, number);
}

void sd3i_emit_fraction(struct json *json, const char *key, double number)
{
    const uint64_t million = 1000000, halves = (uint64_t)(number * 2 * (double)million);
    uint64_t millionths = (halves + 1) / 2;
    sd3i_emit(json, ", \"%s\": %" PRIu64 ".%06" PRIu64, key, millionths / million,
              millionths % million);
}

void sd3i_emit_words(struct json *json, const char *key, uint32_t flags,
                     const char *(*word_for)(unsigned))
{
    sd3i_emit(json, ", \"%s\": [", key);
    size_t count = 0;
    for (unsigned bit = 0; word_for(bit); bit++)
        if (flags >> bit & 1)
            sd3i_emit(json, "%s\"%s\"", comma(count++), word_for(bit));
    sd3i_emit(json, "]");
}

void sd3i_start_record(struct json *json, size_t index, struct place place)
{
    char *location = is_known(place.name) ? NULL : sd3i_locate(&place);
    sd3i_emit(json, "%s{\"id\": %zu, \"name\": ", new_line(index), index);
    sd3i_emit_string(json, is_known(place.name) ? place.name : location);
    free(location);
    sd3i_emit_text_if_known(json, "file", place.file);
    sd3i_emit_number_if_known(json, "line", place.line);
    sd3i_emit_number_if_known(json, "column", place.column);
    sd3i_emit_text_if_known(json, "function", place.function);
}

void sd3i_emit_advice(struct json *json, const sd3_loop *loop)
{
    if (loop->info.flags & SD3_LOOP_MACHINE_CODE)
        sd3i_emit(json, ", \"machine_code\": true");
    if (loop->info.flags & SD3_LOOP_IRREDUCIBLE)
        sd3i_emit(json, ", \"irreducible\": true");
    sd3i_emit(json, ", \"verdict\": \"%s\", \"conditional\": %s, \"clauses\": [",
              sd3_verdict_name(loop->verdict), boolean(loop->conditional));
    for (size_t i = 0; i < loop->clause_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        sd3i_emit_string(json, loop->clauses[i]);
    }
    sd3i_emit(json, "], \"pragma\": ");
    if (loop->pragma)
        sd3i_emit_string(json, loop->pragma);
    else
        sd3i_emit(json, "null");
    if (loop->no_pragma)
        sd3i_emit_text_if_known(json, "no_pragma", sd3_no_pragma_name(loop->no_pragma));
}

void sd3i_emit_array(struct json *json, const char *key, size_t count,
                     void (*emit_record)(struct json *, size_t))
{
    sd3i_emit(json, ",\n \"%s\": [", key);
    for (size_t i = 0; i < count && !ferror(json->output); i++)
        emit_record(json, i);
    sd3i_emit(json, "]");
}
