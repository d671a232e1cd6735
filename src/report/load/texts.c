/* texts.c - reading texts, and giving them back the bytes that UTF-8 could not hold. */
#include "report/load/fields.h"

#include "writing/json_writer.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_KEY = 64
};

static char *copy_of(const struct field *field)
{
    const struct node *node = field->node;
    if (!node || !sd3i_demand(field, ITSELF, node->kind == NODE_STRING, "must be a string") ||
        !sd3i_demand(field, ITSELF, !memchr(node->as.text, 0, node->count), "holds a NUL") ||
        !node->count)
        return NULL;
    char *copy = sd3i_load_allocate(field, node->count + (size_t)1, 1);
    return copy ? memcpy(copy, node->as.text, node->count) : NULL;
}

/* In place. False unless it is hex for bytes that are not NUL. */
static bool decode_hex(char *text)
{
    static const char digits[] = "0123456789abcdef";
    size_t length = strlen(text);
    if (length % 2 || strspn(text, digits) != length)
        return false;
    for (size_t i = 0; i < length; i += 2)
        text[i / 2] = (char)((strchr(digits, text[i]) - digits) * 16 +
                             (strchr(digits, text[i + 1]) - digits));
    text[length / 2] = '\0';
    return strlen(text) == length / 2;
}

/* A text that was edited since, and so no longer matches its bytes, stands as it is. */
static const char *restored(const char *text, const struct field *hex)
{
    char *bytes = copy_of(hex);
    if (!bytes || !sd3i_demand(hex, ITSELF, decode_hex(bytes), "must be bytes in lower-case hex"))
        return text;
    char *shown = sd3i_as_utf8(bytes);
    bool matches = sd3i_load_got(hex, shown) && strcmp(shown, text) == 0;
    free(shown);
    return matches ? bytes : text;
}

const char *sd3i_read_text(const struct field *record, const char *key)
{
    struct field field = sd3i_field(record, key);
    const char *text = copy_of(&field);
    if (!text || !key || !strstr(text, REPLACEMENT_CHARACTER))
        return text;
    char hex_key[LONGEST_KEY];
    (void)snprintf(hex_key, sizeof hex_key, "%s" HEX_SUFFIX, key);
    struct field hex = sd3i_field(record, hex_key);
    return restored(text, &hex);
}

const char *sd3i_need_text(const struct field *record, const char *key)
{
    const char *text = sd3i_need_field(record, key) ? sd3i_read_text(record, key) : NULL;
    sd3i_demand(record, key, text != NULL, "is empty");
    return text;
}

static void load_text(const struct field *item, void *target, const void *context)
{
    (void)context;
    *(const char **)target = sd3i_need_text(item, ITSELF);
}

struct texts {
    const char **items;
    size_t count;
};

static void restore_item(const struct field *hex, void *context)
{
    const struct texts *texts = context;
    if (hex->index < texts->count)
        texts->items[hex->index] = restored(texts->items[hex->index], hex);
}

const char *const *sd3i_read_texts(const struct field *record, const char *key, size_t *count)
{
    struct texts texts;
    texts.items = (const char **)sd3i_load_items(record, key, sizeof *texts.items, &texts.count,
                                                 load_text, NULL);
    char hex_key[LONGEST_KEY];
    (void)snprintf(hex_key, sizeof hex_key, "%s" HEX_SUFFIX, key);
    sd3i_visit_items(record, hex_key, restore_item, &texts);
    *count = texts.count;
    return texts.items;
}
