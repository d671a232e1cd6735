/* fields.c - finding fields, going through arrays, and saying what is wrong where. */
#include "report/load/fields.h"

#include "report/load/outline.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void print_path(FILE *stream, const struct field *field)
{
    if (!field->parent)
        return;
    print_path(stream, field->parent);
    if (field->key)
        (void)fprintf(stream, ".%s", field->key);
    else
        (void)fprintf(stream, "[%zu]", field->index);
}

bool sd3i_demand(const struct field *record, const char *key, bool holds, const char *cause, ...)
{
    if (holds || failed(record))
        return !failed(record);
    struct loader *loader = record->loader;
    FILE *stream = fmemopen(loader->problem.text, sizeof loader->problem.text - 1, "w");
    if (!sd3i_load_got(record, stream))
        return false;
    loader->status = SD3_E_CORRUPT;
    (void)fprintf(stream, "%s: ", loader->name);
    print_path(stream, key ? &(struct field){.parent = record, .key = key} : record);
    (void)fputs(": ", stream);
    va_list arguments;
    va_start(arguments, cause);
    (void)vfprintf(stream, cause, arguments);
    va_end(arguments);
    (void)fclose(stream);
    return false;
}

bool sd3i_load_got(const struct field *field, const void *block)
{
    if (!block && !failed(field))
        field->loader->status = SD3_E_MEMORY;
    return block && !failed(field);
}

void *sd3i_load_allocate(const struct field *field, size_t count, size_t item_size)
{
    void *block = failed(field) ? NULL : sd3_profile_allocate(profile_of(field), count, item_size);
    return sd3i_load_got(field, block) ? block : NULL;
}

static const struct node *unless_null(const struct node *node)
{
    return node && node->kind != NODE_NULL ? node : NULL;
}

/* Of a repeated key the last counts, as in other readers of JSON. */
static const struct node *find_member(const struct node *object, const char *key)
{
    const size_t length = strlen(key);
    const struct node *found = NULL;
    for (const struct node *member = object + 1; member < object + object->span;
         member += member->span)
        if (member->key_length == length && *member->key == *key &&
            memcmp(member->key, key, length) == 0)
            found = member;
    return found;
}

struct field sd3i_field(const struct field *record, const char *key)
{
    struct field field = key ? (struct field){record->loader, NULL, record, key} : *record;
    if (failed(record) || !record->node)
        field.node = NULL;
    else if (key && record->node->kind == NODE_OBJECT)
        field.node = unless_null(find_member(record->node, key));
    else if (key)
        sd3i_demand(record, ITSELF, false, "must be an object");
    return field;
}

bool sd3i_has_field(const struct field *record, const char *key)
{
    return sd3i_field(record, key).node != NULL;
}

bool sd3i_is_null_field(const struct field *record, const char *key)
{
    return !sd3i_has_field(record, key) && !failed(record) && record->node &&
           find_member(record->node, key);
}

bool sd3i_need_field(const struct field *record, const char *key)
{
    return sd3i_demand(record, key, sd3i_has_field(record, key), "is missing");
}

size_t sd3i_count_items(const struct field *record, const char *key, size_t most)
{
    const struct node *array = sd3i_field(record, key).node;
    if (!array ||
        !sd3i_demand(record, key, array->kind == NODE_ARRAY || array->kind == NODE_UNREAD_ARRAY,
                     "must be an array"))
        return 0;
    if (sd3i_demand(record, key, array->count <= most, "has more than %zu items", most))
        return array->count;
    record->loader->status = SD3_E_LIMIT;
    return 0;
}

void sd3i_visit_items(const struct field *record, const char *key, item_visitor *visit,
                      void *context)
{
    const size_t count = sd3i_count_items(record, key, SIZE_MAX);
    const struct field array = sd3i_field(record, key);
    if (!count)
        return;
    const bool is_unread = array.node->kind == NODE_UNREAD_ARRAY;
    struct cursor cursor = {is_unread ? array.node->as.text : NULL, record->loader->end};
    struct tape tape = {0};
    const struct node *node = array.node + 1;
    for (size_t i = 0; i < count && !failed(record); i++) {
        if (is_unread) {
            record->loader->status = sd3i_outline_next_item(&tape, &cursor);
            node = tape.nodes.items;
        }
        if (failed(record))
            break;
        visit(&(struct field){record->loader, unless_null(node), &array, NULL, i}, context);
        node += node->span;
    }
    sd3i_tape_free(&tape);
}

struct filling {
    char *items;
    size_t item_size;
    item_loader *load;
    const void *context;
};

static void fill_item(const struct field *item, void *context)
{
    const struct filling *filling = context;
    if (item->node || sd3i_need_field(item, ITSELF))
        filling->load(item, filling->items + item->index * filling->item_size, filling->context);
}

void *sd3i_load_items(const struct field *record, const char *key, size_t item_size, size_t *count,
                      item_loader *load, const void *context)
{
    size_t length = sd3i_count_items(record, key, SIZE_MAX);
    char *items = sd3i_load_allocate(record, length, item_size);
    sd3i_visit_items(record, key, fill_item, &(struct filling){items, item_size, load, context});
    *count = failed(record) ? 0 : length;
    return items;
}

void sd3i_check_id(const struct field *item)
{
    if (sd3i_has_field(item, "id"))
        sd3i_demand(item, "id", sd3i_read_u64(item, "id") == item->index,
                    "must be %zu, the record's index", item->index);
}
