/*
 * json.c - the JSON profile, one record a line.
 *
 * Records are streamed, since a tree of them would take many times the memory of the profile.
 * json-c writes the strings.
 */
#include "report/formats.h"

#include "base/utf8.h"
#include "report/footprints.h"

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

/* A boolean for each flag, under its word with underscores for hyphens. */
static void emit_flags(struct json *json, uint32_t flags, const char *(*word_for)(unsigned))
{
    for (unsigned bit = 0; word_for(bit); bit++) {
        emit(json, ", \"");
        for (const char *letter = word_for(bit); *letter; letter++)
            emit(json, "%c", *letter == '-' ? '_' : *letter);
        emit(json, "\": %s", boolean(flags >> bit & 1));
    }
}

static void emit_object_if_any(struct json *json, sd3_ref object)
{
    const sd3_site *found = sd3_find_object(json->profile, object);
    if (found)
        emit(json, ", \"object\": %td", found - json->profile->objects);
}

static void emit_loop_if_it_ran(struct json *json, const char *key, sd3_ref loop)
{
    const sd3_loop *found = sd3_find_loop(json->profile, SD3_REF_ID(loop));
    if (found)
        emit(json, ", \"%s\": %td", key, found - json->profile->loops);
}

static void emit_remedy_if_any(struct json *json, sd3_remedy remedy, sd3_ref assumption)
{
    if (remedy)
        emit(json, ", \"remedy\": \"%s\"", sd3_remedy_name(remedy));
    if (assumption)
        emit(json, ", \"assumption\": %" PRIu32, SD3_REF_ID(assumption));
}

static void emit_words(struct json *json, const char *key, uint32_t flags,
                       const char *(*word_for)(unsigned))
{
    emit(json, ", \"%s\": [", key);
    size_t count = 0;
    for (unsigned bit = 0; word_for(bit); bit++)
        if (flags >> bit & 1)
            emit(json, "%s\"%s\"", comma(count++), word_for(bit));
    emit(json, "]");
}

static void emit_site(struct json *json, size_t index)
{
    const sd3_site *site = &json->profile->sites[index];
    const sd3_site_info *info = &site->info;
    start_record(json, index, sd3i_place_of_site(site));
    emit_text_if_known(json, "variable", info->variable);
    emit_object_if_any(json, info->object);
    emit_loop_if_it_ran(json, "loop", info->loop);
    emit_text_if_known(json, "update", info->update ? sd3_operator_name(info->update) : NULL);
    emit(json, ", \"narrowest\": %" PRIu64 "}", site->narrowest);
}

static void emit_object(struct json *json, size_t index)
{
    const sd3_site *object = &json->profile->objects[index];
    start_record(json, index, sd3i_place_of_site(object));
    emit_text_if_known(json, "variable", object->info.variable);
    emit_words(json, "flags", object->info.flags, sd3_site_flag_name);
    emit(json, "}");
}

static void emit_assumption(struct json *json, size_t index)
{
    const sd3_assumption *assumption = &json->profile->assumptions[index];
    emit(json, "%s{\"kind\": \"%s\", \"name\": ", new_line(index),
         sd3_assumption_name(assumption->kind));
    emit_string(json, assumption->name);
    emit(json, ", \"used\": %s}", boolean(assumption->used));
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
    emit_object_if_any(json, info->object);
    if (variable->size)
        emit(json, ", \"size\": %" PRIu64, variable->size);
    emit_remedy_if_any(json, variable->remedy, variable->assumption);
    if (variable->obstacle)
        emit_text_if_known(json, "obstacle", sd3_obstacle_name(variable->obstacle));
    emit_words(json, "cautions", variable->cautions, sd3_caution_name);
    emit_flags(json, info->flags, sd3_variable_flag_name);
    emit(json, "}");
}

static void emit_hazard(struct json *json, const sd3_hazard *hazard)
{
    emit(json, "{\"kind\": \"%s\", \"site\": %td", sd3_hazard_name(hazard->kind),
         site_index(json, hazard->site));
    emit_remedy_if_any(json, hazard->remedy, hazard->assumption);
    emit(json, "}");
}

static void emit_advice(struct json *json, const sd3_loop *loop)
{
    emit(json, ", \"verdict\": \"%s\", \"conditional\": %s, \"clauses\": [",
         sd3_verdict_name(loop->verdict), boolean(loop->conditional));
    for (size_t i = 0; i < loop->clause_count; i++) {
        emit(json, "%s", comma(i));
        emit_string(json, loop->clauses[i]);
    }
    emit(json, "], \"pragma\": ");
    if (loop->pragma)
        emit_string(json, loop->pragma);
    else
        emit(json, "null");
    if (loop->no_pragma)
        emit_text_if_known(json, "no_pragma", sd3_no_pragma_name(loop->no_pragma));
}

static void emit_footprint(struct json *json, const sd3_footprint *footprint)
{
    static const char *const keys[] = {"no_access", "read_only", "write_first", "read_write"};
    emit(json, "{\"name\": ");
    emit_string(json, sd3i_footprint_name(json->profile, footprint));
    emit_object_if_any(json, footprint->object);
    emit(json, ", \"site\": %td, \"blocks\": %" PRIu64, site_index(json, footprint->site),
         footprint->blocks);
    for (size_t state = 0; state < SD3_BYTE_STATES; state++)
        emit(json, ", \"%s\": %" PRIu64, keys[state], footprint->bytes[state]);
    emit(json, "}");
}

static void emit_loop(struct json *json, size_t index)
{
    const sd3_loop *loop = &json->profile->loops[index];
    start_record(json, index, sd3i_place_of_loop(loop));
    emit_loop_if_it_ran(json, "parent", loop->info.parent);
    emit(json,
         ", \"form\": \"%s\", \"invocations\": %" PRIu64 ", \"iterations\": %" PRIu64
         ", \"most_iterations\": %" PRIu64 ", \"work\": %" PRIu64 ", \"accesses\": %" PRIu64,
         sd3_form_name(loop->info.form), loop->invocations, loop->iterations, loop->most_iterations,
         loop->work, loop->accesses);
    emit(json, ", \"threads\": %" PRIu32, loop->threads);
    emit_advice(json, loop);

    emit(json, ", \"hazards\": [");
    for (size_t i = 0; i < loop->hazard_count; i++) {
        emit(json, "%s", comma(i));
        emit_hazard(json, &loop->hazards[i]);
    }
    emit(json, "], \"variables\": [");
    for (size_t i = 0; i < loop->variable_count; i++) {
        emit(json, "%s", comma(i));
        emit_variable(json, &loop->variables[i]);
    }
    if (json->profile->has_states)
        emit(json, "], \"states\": [");
    for (size_t i = 0; i < loop->footprint_count; i++) {
        emit(json, "%s", comma(i));
        emit_footprint(json, &loop->footprints[i]);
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
         ", \"max\": %" PRIu64 "}",
         new_line(index), sd3_dependence_type_name(dependence->type),
         site_index(json, dependence->source), site_index(json, dependence->sink), loop,
         boolean(dependence->carried), dependence->bytes, dependence->count,
         dependence->min_distance, dependence->max_distance);
    emit_remedy_if_any(json, dependence->remedy, dependence->assumption);
    emit(json, "}");
}

static void emit_finding(struct json *json, const sd3_finding *finding)
{
    emit(json, "{\"outcome\": \"%s\"", sd3_outcome_name(finding->outcome));
    emit_text_if_known(json, "reason", finding->reason);
    emit_text_if_known(json, "variable", finding->variable);
    emit_text_if_known(json, "clause", finding->clause);
    if (finding->dependence)
        emit(json, ", \"dependence\": %td", finding->dependence - json->profile->dependences);
    emit(json, "}");
}

static void emit_pragma(struct json *json, size_t index)
{
    const sd3_pragma *pragma = &json->profile->pragmas[index];
    emit(json, "%s{\"outcome\": \"%s\"", new_line(index), sd3_outcome_name(pragma->outcome));
    emit_text_if_known(json, "text", pragma->text);
    emit_text_if_known(json, "file", pragma->file);
    emit_number_if_known(json, "line", pragma->line);
    if (pragma->loop)
        emit(json, ", \"loop\": %td",
             sd3_find_loop(json->profile, SD3_REF_ID(pragma->loop)) - json->profile->loops);
    emit(json, ", \"findings\": [");
    for (size_t i = 0; i < pragma->finding_count; i++) {
        emit(json, "%s", comma(i));
        emit_finding(json, &pragma->findings[i]);
    }
    emit(json, "]}");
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
    emit(&json, ", \"threads\": %" PRIu32, profile->threads);
    emit_array(&json, "assumptions", profile->assumption_count, emit_assumption);
    emit_array(&json, "sites", profile->site_count, emit_site);
    emit_array(&json, "objects", profile->object_count, emit_object);
    emit_array(&json, "loops", profile->loop_count, emit_loop);
    if (profile->pragma_count)
        emit_array(&json, "pragmas", profile->pragma_count, emit_pragma);
    emit_array(&json, "dependences", profile->dependence_count, emit_dependence);
    emit(&json, "}\n");
    return !json.out_of_memory;
}
