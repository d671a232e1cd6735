/*
 * json.c - the JSON profile, one record a line.
 *
 * Records are streamed, since a tree of them would take many times the memory of the profile.
 * json-c writes the strings.
 */
#include "report/formats.h"

#include "base/utf8.h"
#include "report/place.h"

#include <inttypes.h>
#include <json.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct json {
    const sd3_profile *profile;
    FILE *output;
    bool out_of_memory;
};

__attribute__((format(printf, 2, 3))) static void emit(struct json *json, const char *format, ...)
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

/* NULL stands for a text that could not be allocated. */
static void emit_string(struct json *json, const char *text)
{
    char *valid = text ? as_utf8(text) : NULL;
    json_object *string = valid ? json_object_new_string(valid) : NULL;
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (quoted)
        emit(json, "%s", quoted);
    else
        json->out_of_memory = true;
    json_object_put(string);
    free(valid);
}

static void emit_text_if_known(struct json *json, const char *key, const char *text)
{
    if (is_known(text)) {
        emit(json, ", \"%s\": ", key);
        emit_string(json, text);
    }
}

static void emit_number_if_known(struct json *json, const char *key, uint32_t number)
{
    if (number)
        emit(json, ", \"%s\": %" PRIu32, key, number);
}

static const char *boolean(bool value)
{
    return value ? "true" : "false";
}

static const char *comma(size_t index)
{
    return index ? ", " : "";
}

static const char *new_line(size_t index)
{
    return index ? ",\n  " : "\n  ";
}

static ptrdiff_t site_index(const struct json *json, uint32_t id)
{
    return sd3_find_site(json->profile, id) - json->profile->sites;
}

static void start_record(struct json *json, size_t index, struct place place)
{
    char *location = is_known(place.name) ? NULL : sd3i_locate(&place);
    emit(json, "%s{\"id\": %zu, \"name\": ", new_line(index), index);
    emit_string(json, is_known(place.name) ? place.name : location);
    free(location);
    emit_text_if_known(json, "file", place.file);
    emit_number_if_known(json, "line", place.line);
    emit_number_if_known(json, "column", place.column);
    emit_text_if_known(json, "function", place.function);
}

static void emit_site(struct json *json, size_t index)
{
    const sd3_site *site = &json->profile->sites[index];
    start_record(json, index, sd3i_place_of_site(site));
    emit_text_if_known(json, "variable", site->info.variable);
    emit(json, ", \"narrowest\": %" PRIu64 "}", site->narrowest);
}

static void emit_variable(struct json *json, const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    emit(json, "{\"name\": ");
    emit_string(json, info->name);
    emit(json, ", \"role\": \"%s\", \"verdict\": \"%s\"", sd3_role_name(info->role),
         sd3_verdict_name(variable->verdict));
    emit_text_if_known(json, "operator", info->op ? sd3_operator_name(info->op) : NULL);
    emit_text_if_known(json, "step", info->step);
    emit_number_if_known(json, "write_line", info->write_line);
    emit_number_if_known(json, "read_line", info->read_line);
    emit(json, ", \"live_after\": %s, \"conditional\": %s, \"floating\": %s, \"unnameable\": %s}",
         boolean(info->flags & SD3_VARIABLE_LIVE_AFTER),
         boolean(info->flags & SD3_VARIABLE_CONDITIONAL),
         boolean(info->flags & SD3_VARIABLE_FLOATING),
         boolean(info->flags & SD3_VARIABLE_UNNAMEABLE));
}

static void emit_advice(struct json *json, const sd3_loop *loop)
{
    emit(json, ", \"verdict\": \"%s\", \"clauses\": [", sd3_verdict_name(loop->verdict));
    for (size_t i = 0; i < loop->clause_count; i++) {
        emit(json, "%s", comma(i));
        emit_string(json, loop->clauses[i]);
    }
    emit(json, "], \"pragma\": ");
    if (loop->pragma)
        emit_string(json, loop->pragma);
    else
        emit(json, "null");
}

static void emit_loop(struct json *json, size_t index)
{
    const sd3_loop *loop = &json->profile->loops[index];
    start_record(json, index, sd3i_place_of_loop(loop));
    emit(json,
         ", \"form\": \"%s\", \"invocations\": %" PRIu64 ", \"iterations\": %" PRIu64
         ", \"most_iterations\": %" PRIu64 ", \"work\": %" PRIu64 ", \"accesses\": %" PRIu64,
         sd3_form_name(loop->info.form), loop->invocations, loop->iterations, loop->most_iterations,
         loop->work, loop->accesses);
    emit_advice(json, loop);

    emit(json, ", \"hazards\": [");
    for (size_t i = 0; i < loop->hazard_count; i++)
        emit(json, "%s{\"kind\": \"%s\", \"site\": %td}", comma(i),
             sd3_hazard_name(loop->hazards[i].kind), site_index(json, loop->hazards[i].site));
    emit(json, "], \"variables\": [");
    for (size_t i = 0; i < loop->variable_count; i++) {
        emit(json, "%s", comma(i));
        emit_variable(json, &loop->variables[i]);
    }
    emit(json, "]}");
}

static void emit_dependence(struct json *json, size_t index)
{
    const sd3_dependence *dependence = &json->profile->dependences[index];
    char loop[24] = "null";
    if (dependence->loop != SD3_NO_LOOP)
        (void)snprintf(loop, sizeof loop, "%td",
                       sd3_find_loop(json->profile, dependence->loop) - json->profile->loops);
    emit(json,
         "%s{\"type\": \"%s\", \"source\": %td, \"sink\": %td, \"loop\": %s, \"carried\": %s, "
         "\"bytes\": %" PRIu64 ", \"count\": %" PRIu64 ", \"distance\": {\"min\": %" PRIu64
         ", \"max\": %" PRIu64 "}}",
         new_line(index), sd3_dependence_type_name(dependence->type),
         site_index(json, dependence->source), site_index(json, dependence->sink), loop,
         boolean(dependence->carried), dependence->bytes, dependence->count,
         dependence->min_distance, dependence->max_distance);
}

static void emit_array(struct json *json, const char *key, size_t count,
                       void (*emit_record)(struct json *, size_t))
{
    emit(json, ",\n \"%s\": [", key);
    for (size_t i = 0; i < count && !ferror(json->output); i++)
        emit_record(json, i);
    emit(json, "]");
}

bool sd3i_write_json(const sd3_profile *profile, FILE *output)
{
    struct json json = {.profile = profile, .output = output};
    emit(&json, "{\"format\": 1, \"complete\": %s, \"work\": %" PRIu64 ", \"accesses\": %" PRIu64,
         boolean(profile->complete), profile->work, profile->accesses);
    emit_array(&json, "sites", profile->site_count, emit_site);
    emit_array(&json, "loops", profile->loop_count, emit_loop);
    emit_array(&json, "dependences", profile->dependence_count, emit_dependence);
    emit(&json, "}\n");
    return !json.out_of_memory;
}
