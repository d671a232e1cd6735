#include "report/load/tape.h"

#include "base/compiler.h"

#include <json.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static struct node node_of(json_object *value)
{
    switch (json_object_get_type(value)) {
    case json_type_boolean:
        return (struct node){.kind = NODE_BOOLEAN, .as.whole = json_object_get_boolean(value) != 0};
    case json_type_int:
        if (json_object_get_int64(value) < 0)
            return (struct node){.kind = NODE_NEGATIVE,
                                 .as.negative = json_object_get_int64(value)};
        return (struct node){.kind = NODE_WHOLE, .as.whole = json_object_get_uint64(value)};
    case json_type_double:
        return (struct node){.kind = NODE_REAL, .as.real = json_object_get_double(value)};
    case json_type_string:
        return (struct node){.kind = NODE_STRING,
                             .count = (uint32_t)json_object_get_string_len(value),
                             .as.text = json_object_get_string(value)};
    case json_type_array:
        return (struct node){.kind = NODE_ARRAY,
                             .count = (uint32_t)json_object_array_length(value)};
    case json_type_object:
        return (struct node){.kind = NODE_OBJECT,
                             .count = (uint32_t)json_object_object_length(value)};
    default:
        return (struct node){.kind = NODE_NULL};
    }
}

/* json-c has bounded the depth. */
static bool append_tree(struct tape *tape, const char *key, json_object *value)
{
    size_t place = tape->nodes.count;
    struct node node = node_of(value);
    node.key = key;
    node.key_length = key ? (uint32_t)strlen(key) : 0;
    if (!ARRAY_PUSH(tape->nodes, node))
        return false;
    for (size_t i = 0; node.kind == NODE_ARRAY && i < node.count; i++)
        if (!append_tree(tape, NULL, json_object_array_get_idx(value, i)))
            return false;
    if (node.kind == NODE_OBJECT) {
        struct json_object_iterator end = json_object_iter_end(value);
        for (struct json_object_iterator member = json_object_iter_begin(value);
             !json_object_iter_equal(&member, &end); json_object_iter_next(&member))
            if (!append_tree(tape, json_object_iter_peek_name(&member),
                             json_object_iter_peek_value(&member)))
                return false;
    }
    tape->nodes.items[place].span = (uint32_t)(tape->nodes.count - place);
    return true;
}

sd3_status sd3i_tape_parse_plainly(struct tape *tape, struct cursor *cursor)
{
    json_tokener *tokener = json_tokener_new_ex(MOST_JSON_DEPTH);
    if (!tokener)
        return SD3_E_MEMORY;
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);
    bool is_null = (*past_blanks(cursor->at) | ' ') == 'n';
    uint64_t left = (uint64_t)(cursor->end - cursor->at);
    json_object *tree = json_tokener_parse_ex(tokener, cursor->at, (int)min_u64(left, INT_MAX - 1));
    enum json_tokener_error error = json_tokener_get_error(tokener);
    cursor->at += min_u64(json_tokener_get_parse_end(tokener), left);
    cursor->error = json_tokener_error_desc(error);
    json_tokener_free(tokener);

    if (error == json_tokener_continue)
        return cursor->at == cursor->end ? SD3_E_TRUNCATED : SD3_E_LIMIT;
    if (error != json_tokener_success)
        return SD3_E_SYNTAX;
    /* json-c may report a failed allocation as a successful null. */
    if ((!tree && !is_null) || !ARRAY_PUSH(tape->trees, tree)) {
        json_object_put(tree);
        return SD3_E_MEMORY;
    }
    return append_tree(tape, NULL, tree) ? SD3_OK : SD3_E_MEMORY;
}

sd3_status sd3i_tape_parse(struct tape *tape, struct cursor *cursor)
{
    return sd3i_tape_scan(tape, cursor) ? SD3_OK : sd3i_tape_parse_plainly(tape, cursor);
}

void sd3i_tape_clear(struct tape *tape)
{
    while (tape->trees.count)
        json_object_put(tape->trees.items[--tape->trees.count]);
    tape->nodes.count = 0;
}

void sd3i_tape_free(struct tape *tape)
{
    sd3i_tape_clear(tape);
    free(tape->nodes.items);
    free((void *)tape->trees.items);
}
