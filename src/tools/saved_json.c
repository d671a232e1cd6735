#include "tools/saved_json.h"

#include "tools/complain.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool is_blank_to_end(const char *rest, FILE *file)
{
    char other;
    return sscanf(rest, " %c", &other) != 1 && fscanf(file, " %c", &other) != 1;
}

/* Reads a line at a time, so that an error has a place. */
static json_object *parse_lines(FILE *file, json_tokener *tokener, const char *name,
                                const struct saved_kind *kind)
{
    json_object *document = NULL;
    enum json_tokener_error error = json_tokener_continue;
    size_t line = 1;
    char piece[BUFSIZ];
    while (error == json_tokener_continue && fgets(piece, sizeof piece, file)) {
        document = json_tokener_parse_ex(tokener, piece, (int)strlen(piece));
        error = json_tokener_get_error(tokener);
        line += error == json_tokener_continue && strchr(piece, '\n');
    }
    if (ferror(file))
        complain("cannot read %s: %s", name, strerror(errno));
    else if (error != json_tokener_success)
        complain("%s is no %s: make one with %s (line %zu: %s)", name, kind->noun, kind->recipe,
                 line,
                 json_tokener_error_desc(
                     error == json_tokener_continue ? json_tokener_error_parse_eof : error));
    else if (!is_blank_to_end(piece + json_tokener_get_parse_end(tokener), file))
        complain("%s goes on after the %s that ends on line %zu", name, kind->noun, line);
    else if (number_of(document, "format") > 1)
        complain("%s is in a newer format than this version reads", name);
    else if (!number_of(document, "format") || !member(document, kind->array, json_type_array))
        complain("%s is no %s: make one with %s (it lacks the %s \"%s\")", name, kind->noun,
                 kind->recipe, number_of(document, "format") ? "array" : "integer",
                 number_of(document, "format") ? kind->array : "format");
    else
        return document;
    json_object_put(document);
    return NULL;
}

/* Closes the file, which is NULL if it could not be opened. */
static json_object *read_from(FILE *file, const char *name, const struct saved_kind *kind)
{
    json_tokener *tokener = file ? json_tokener_new() : NULL;
    json_object *document = NULL;
    if (tokener) {
        document = parse_lines(file, tokener, name, kind);
        json_tokener_free(tokener);
    } else {
        complain("cannot read %s: %s", name, strerror(errno));
    }
    if (file)
        (void)fclose(file);
    return document;
}

json_object *saved_json_read(const char *path, const struct saved_kind *kind)
{
    return read_from(fopen(path, "re"), path, kind);
}

json_object *saved_json_parse(const char *text, size_t size, const char *name,
                              const struct saved_kind *kind)
{
    return read_from(fmemopen((void *)text, size, "r"), name, kind);
}
