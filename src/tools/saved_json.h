/* saved_json.h - reading a saved profile or survey. */
#ifndef SD3_TOOLS_SAVED_JSON_H
#define SD3_TOOLS_SAVED_JSON_H

#include <json.h>
#include <stdbool.h>

struct saved_kind {
    const char *noun;
    const char *recipe; /* How one is made. */
    const char *array;  /* A field that it must have. */
};

/* Both return a document in a format that this version knows, or NULL after printing why not. */
json_object *saved_json_read(const char *path, const struct saved_kind *kind);
json_object *saved_json_parse(const char *text, size_t size, const char *name,
                              const struct saved_kind *kind);

/* These give NULL or 0 for a field that is absent or of another type. */
static inline json_object *member(const json_object *object, const char *key, json_type type)
{
    json_object *found = NULL;
    json_object_object_get_ex(object, key, &found);
    return json_object_is_type(found, type) ? found : NULL;
}

static inline uint64_t number_of(const json_object *object, const char *key)
{
    return json_object_get_uint64(member(object, key, json_type_int));
}

static inline const char *text_of(const json_object *object, const char *key)
{
    return json_object_get_string(member(object, key, json_type_string));
}

static inline bool flag_of(const json_object *object, const char *key)
{
    return json_object_get_boolean(member(object, key, json_type_boolean));
}

#endif
