#include "report/load/outline.h"

static bool take(struct cursor *cursor, char mark)
{
    cursor->at = past_blanks(cursor->at);
    if (*cursor->at != mark)
        return false;
    cursor->at++;
    return true;
}

static sd3_status refuse(struct cursor *cursor, const char *error)
{
    cursor->error = error;
    return cursor->at == cursor->end ? SD3_E_TRUNCATED : SD3_E_SYNTAX;
}

static sd3_status parse_item(struct tape *tape, struct cursor *cursor)
{
    sd3i_tape_clear(tape);
    return sd3i_tape_parse(tape, cursor);
}

sd3_status sd3i_outline_next_item(struct tape *tape, struct cursor *cursor)
{
    take(cursor, ',');
    return parse_item(tape, cursor);
}

static sd3_status pass_array(struct tape *tape, struct cursor *cursor)
{
    struct node array = {.kind = NODE_UNREAD_ARRAY, .span = 1, .as.text = cursor->at};
    struct tape item = {0};
    sd3_status status = SD3_OK;
    while (!status && !take(cursor, ']')) {
        if (array.count && !take(cursor, ','))
            status = refuse(cursor, "',' or ']' expected");
        else
            status = ++array.count < INT32_MAX ? parse_item(&item, cursor) : SD3_E_LIMIT;
    }
    sd3i_tape_free(&item);
    return status || ARRAY_PUSH(tape->nodes, array) ? status : SD3_E_MEMORY;
}

static sd3_status outline_member(struct tape *tape, struct cursor *cursor)
{
    cursor->at = past_blanks(cursor->at);
    if (*cursor->at != '"')
        return refuse(cursor, "quoted object property name expected");
    sd3_status status = sd3i_tape_parse(tape, cursor);
    if (status)
        return status;
    const size_t place = --tape->nodes.count;
    const struct node key = tape->nodes.items[place];
    if (!take(cursor, ':'))
        return refuse(cursor, "':' expected");
    status = take(cursor, '[') ? pass_array(tape, cursor) : sd3i_tape_parse(tape, cursor);
    if (status)
        return status;
    tape->nodes.items[place].key = key.as.text;
    tape->nodes.items[place].key_length = key.count;
    return tape->nodes.count < INT32_MAX ? SD3_OK : SD3_E_LIMIT;
}

sd3_status sd3i_outline(struct tape *tape, struct cursor *cursor)
{
    if (!ARRAY_PUSH(tape->nodes, (struct node){.kind = NODE_OBJECT}))
        return SD3_E_MEMORY;
    for (take(cursor, '{'); !take(cursor, '}'); tape->nodes.items[0].count++) {
        if (tape->nodes.items[0].count && !take(cursor, ','))
            return refuse(cursor, "',' or '}' expected");
        sd3_status status = outline_member(tape, cursor);
        if (status)
            return status;
    }
    tape->nodes.items[0].span = (uint32_t)tape->nodes.count;
    cursor->at = past_blanks(cursor->at);
    return cursor->at == cursor->end ? SD3_OK : refuse(cursor, "more text follows the object");
}
