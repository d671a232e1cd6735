#include "writing/json_writer.h"

#include "base/utf8.h"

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

char *sd3i_as_utf8(const char *text)
{
    char *copy = malloc(3 * strlen(text) + 1);
    if (!copy)
        return NULL;
    char *out = copy;
    while (*text) {
        size_t length = utf8_length(text);
        out = length ? mempcpy(out, text, length) : stpcpy(out, REPLACEMENT_CHARACTER);
        text += length ? length : 1;
    }
    *out = '\0';
    return copy;
}

void sd3i_emit_string(struct json *json, const char *text)
{
    char *valid = text ? sd3i_as_utf8(text) : NULL;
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

static bool is_utf8(const char *text)
{
    while (*text && utf8_length(text))
        text += utf8_length(text);
    return !*text;
}

static void emit_hex(struct json *json, const char *text)
{
    sd3i_emit(json, "\"");
    for (; *text; text++)
        sd3i_emit(json, "%02x", (unsigned char)*text);
    sd3i_emit(json, "\"");
}

void sd3i_emit_text(struct json *json, const char *key, const char *text)
{
    sd3i_emit(json, "\"%s\": ", key);
    sd3i_emit_string(json, text);
    if (text && !is_utf8(text)) {
        sd3i_emit(json, ", \"%s" HEX_SUFFIX "\": ", key);
        emit_hex(json, text);
    }
}

void sd3i_emit_texts(struct json *json, const char *key, const char *const *texts, size_t count)
{
    bool are_utf8 = true;
    sd3i_emit(json, ", \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        sd3i_emit(json, "%s", comma(i));
        sd3i_emit_string(json, texts[i]);
        are_utf8 &= is_utf8(texts[i]);
    }
    if (!are_utf8)
        sd3i_emit(json, "], \"%s" HEX_SUFFIX "\": [", key);
    for (size_t i = 0; i < count && !are_utf8; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_hex(json, texts[i]);
    }
    sd3i_emit(json, "]");
}

void sd3i_emit_text_if_known(struct json *json, const char *key, const char *text)
{
    if (is_known(text)) {
        sd3i_emit(json, ", ");
        sd3i_emit_text(json, key, text);
    }
}

void sd3i_emit_number_if_known(struct json *json, const char *key, uint32_t number)
{
    if (number)
        sd3i_emit(json, ", \"%s\": %" PRIu32, key, number);
}

void sd3i_emit_fraction(struct json *json, const char *key, double number)
{
    const uint64_t million = 1000000;
    number = number < GREATEST_FRACTION ? number : GREATEST_FRACTION;
    uint64_t whole = (uint64_t)number;
    uint64_t millionths = ((uint64_t)((number - (double)whole) * 2 * (double)million) + 1) / 2;
    sd3i_emit(json, ", \"%s\": %" PRIu64 ".%06" PRIu64, key, whole + millionths / million,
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

void sd3i_emit_words_if_any(struct json *json, const char *key, uint32_t flags,
                            const char *(*word_for)(unsigned))
{
    if (flags)
        sd3i_emit_words(json, key, flags, word_for);
}

struct key sd3i_key_of(const char *word)
{
    struct key key = {""};
    for (size_t i = 0; word[i] && i + 1 < sizeof key.text; i++)
        key.text[i] = (char)(word[i] == '-' ? '_' : word[i]);
    return key;
}

void sd3i_emit_loop_if_it_ran(struct json *json, const char *key, sd3_ref loop)
{
    const sd3_loop *found = sd3_find_loop(json->profile, SD3_REF_ID(loop));
    if (found)
        sd3i_emit(json, ", \"%s\": %td", key, found - json->profile->loops);
}

void sd3i_start_record(struct json *json, size_t index, struct place place)
{
    sd3i_emit(json, "%s{\"id\": %zu, ", new_line(index), index);
    sd3i_emit_name_and_location(json, place);
}

void sd3i_emit_name_and_location(struct json *json, struct place place)
{
    char *location = is_known(place.name) ? NULL : sd3i_locate(&place);
    sd3i_emit_text(json, "name", is_known(place.name) ? place.name : location);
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
    sd3i_emit(json, ", \"verdict\": \"%s\", \"conditional\": %s", sd3_verdict_name(loop->verdict),
              boolean(loop->conditional));
    sd3i_emit_texts(json, "clauses", loop->clauses, loop->clause_count);
    if (loop->pragma)
        sd3i_emit_text_if_known(json, "pragma", loop->pragma);
    else
        sd3i_emit(json, ", \"pragma\": null");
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
