#include "report/export/sarif_writer.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <string.h>

void sd3i_open_message(struct sarif *sarif)
{
    sd3i_emit(&sarif->json, "\"message\": {\"text\": \"");
}

/* Two escapes in one: SARIF's, as braces hold arguments and brackets links, and then JSON's. */
void sd3i_add_text(struct sarif *sarif, const char *before, const char *text)
{
    if (!is_known(text))
        return;
    FILE *output = sarif->json.output;
    (void)fputs(before, output);
    while (*text) {
        size_t plain = 0;
        for (size_t length;
             (length = printable_length(text + plain)) != 0 && !strchr("{}[]\\\"", text[plain]);)
            plain += length;
        (void)fwrite(text, 1, plain, output);
        text += plain;
        if (*text == '{' || *text == '}')
            (void)fprintf(output, "%c%c", *text, *text);
        else if (*text == '[' || *text == ']')
            (void)fprintf(output, "\\\\%c", *text);
        else if (*text == '\\' || *text == '"')
            (void)fputs(*text == '"' ? "\\\"" : "\\\\\\\\", output);
        else if (*text)
            (void)fprintf(output, "\\\\x%02x", (unsigned char)*text);
        text += *text != '\0';
    }
}

void sd3i_close_message(struct sarif *sarif)
{
    sd3i_emit(&sarif->json, "\"}");
}

void sd3i_emit_message(struct sarif *sarif, const char *text)
{
    sd3i_open_message(sarif);
    sd3i_add_text(sarif, "", text);
    sd3i_close_message(sarif);
}

void sd3i_emit_uri(struct sarif *sarif, const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    sd3i_emit(&sarif->json, "\"uri\": \"%s", *path == '/' ? "file://" : "");
    while (*path) {
        size_t length = strspn(path, plain);
        if (length)
            (void)fwrite(path, 1, length, sarif->json.output);
        else
            sd3i_emit(&sarif->json, "%%%02X", (unsigned char)*path);
        path += length ? length : 1;
    }
    sd3i_emit(&sarif->json, "\"");
}

static int by_name(const void *name, const void *file)
{
    return strcmp(name, ((const struct planned_file *)file)->source->name);
}

void sd3i_emit_artifact(struct sarif *sarif, const struct source_file *file)
{
    const struct plan *plan = &sarif->plan;
    const struct planned_file *known =
        plan->files.count
            ? bsearch(file->name, plan->files.items, plan->files.count, sizeof *known, by_name)
            : NULL;
    char *made = known ? NULL : sd3i_path_from_root(&plan->root, file);
    const char *path = known ? known->path : made ? made : "";
    sarif->json.out_of_memory |= !known && !made;
    sd3i_emit(&sarif->json, "\"artifactLocation\": {");
    sd3i_emit_uri(sarif, path);
    sd3i_emit(&sarif->json, "%s}", *path == '/' ? "" : ", \"uriBaseId\": \"SRCROOT\"");
    free(made);
}

/* From 1, of the byte at `offset`. */
static size_t utf16_column(struct source_line line, size_t offset)
{
    size_t column = 1;
    for (size_t at = 0; at < offset && at < line.length;) {
        size_t length = utf8_length(line.text + at);
        column += length == 4 ? 2 : 1;
        at += length ? length : 1;
    }
    return column;
}

static void emit_physical(struct sarif *sarif, const struct place *place)
{
    struct json *json = &sarif->json;
    const struct source_file *file = sd3i_find_source(sarif->report->sources, place->file);
    if (sd3i_source_trouble(file))
        json->out_of_memory |= !ARRAY_PUSH(sarif->troubled, file);
    sd3i_emit(json, "\"physicalLocation\": {");
    sd3i_emit_artifact(sarif, file);
    if (place->line) {
        sd3i_emit(json, ", \"region\": {\"startLine\": %" PRIu32, place->line);
        /* The profile's columns count bytes, so without the text they cannot be converted. */
        struct source_line line = sd3i_source_line(file, place->line);
        size_t offset = place->column - (size_t)1 - (place->line == 1 ? file->mark_size : 0);
        if (place->column && offset < line.length)
            sd3i_emit(json, ", \"startColumn\": %zu", utf16_column(line, offset));
        sd3i_emit(json, "}");
    }
    sd3i_emit(json, "}");
}

void sd3i_emit_place(struct sarif *sarif, const struct place *place)
{
    struct json *json = &sarif->json;
    bool has_file = is_known(place->file), has_function = is_known(place->function);
    if (has_file)
        emit_physical(sarif, place);
    if (has_file && !has_function)
        return;
    char *location = has_function || is_known(place->name) ? NULL : sd3i_locate(place);
    const char *name = is_known(place->name) ? place->name : location;
    sd3i_emit(json, "%s\"logicalLocations\": [{\"name\": ", has_file ? ", " : "");
    sd3i_emit_string(json, has_function ? place->function : name);
    sd3i_emit(json, "%s}]", has_function ? ", \"kind\": \"function\"" : "");
    free(location);
}
