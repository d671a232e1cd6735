#include "tools/ir/slice.h"

#include "base/compiler.h"
#include "tools/complain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const direction_names[DIRECTIONS] = {
    [SD3_IR_BACKWARD] = "backward", [SD3_IR_FORWARD] = "forward"};

static bool is_at(const sd3_ir_instruction *instruction, const struct loop_place *place)
{
    return instruction->line == place->line &&
           (!place->column || instruction->column == place->column) &&
           is_in_file(instruction, place);
}

/* Of those on one line, the certain come first. */
static int by_line(const void *first, const void *second)
{
    const struct slice_line *a = first, *b = second;
    int order = strcmp(a->instruction->file, b->instruction->file);
    if (!order)
        order = compare_u64(a->instruction->line, b->instruction->line);
    return order ? order : a->may - b->may;
}

static sd3_status gather_lines(struct slice *slice, const struct body *body, int direction)
{
    if (!ARRAY_RESERVE(slice->lines[direction], body->instructions.count))
        return SD3_E_MEMORY;
    const uint8_t *members = slice->members[direction].items;
    struct slice_line *lines = slice->lines[direction].items;
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < body->instructions.count; i++)
        if (members[i] != SD3_IR_OUTSIDE && has_place(&body->instructions.items[i]))
            lines[count++] =
                (struct slice_line){&body->instructions.items[i], members[i] == SD3_IR_MAYBE};
    qsort(lines, count, sizeof *lines, by_line);
    for (size_t i = 0; i < count; i++)
        if (!kept || !on_same_line(lines[kept - 1].instruction, lines[i].instruction))
            lines[kept++] = lines[i];
    slice->lines[direction].count = kept;
    return SD3_OK;
}

sd3_status slice_take(struct slice *slice, const struct body *body,
                      const struct ir_options *options)
{
    slice->criteria.count = 0;
    for (uint32_t i = 0; i < body->instructions.count; i++)
        if (is_at(&body->instructions.items[i], &options->slice) && !ARRAY_PUSH(slice->criteria, i))
            return SD3_E_MEMORY;

    sd3_status status = SD3_OK;
    for (int direction = 0; slice->criteria.count && !status && direction < DIRECTIONS;
         direction++) {
        if (!ARRAY_RESERVE(slice->members[direction], body->instructions.count))
            return SD3_E_MEMORY;
        /* A direction that was not asked for stays all SD3_IR_OUTSIDE. */
        if (options->directions[direction])
            status = sd3_ir_slice(body->ir, body->index, (sd3_ir_direction)direction,
                                  slice->criteria.items, slice->criteria.count,
                                  slice->members[direction].items);
        if (!status)
            status = gather_lines(slice, body, direction);
    }
    return status;
}

bool slice_joins(const struct slice *slice, uint32_t a, uint32_t b)
{
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (slice->members[direction].items[a] && slice->members[direction].items[b])
            return true;
    return false;
}

static uint32_t apart(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

void complain_of_empty_slice(struct body *body, const struct ir_options *options)
{
    const struct loop_place *place = &options->slice;
    bool has_places = false;
    uint32_t nearest = 0;
    for (uint32_t f = 0; f < sd3_ir_function_count(body->ir) && !body_load(body, f); f++) {
        for (size_t i = 0; i < body->instructions.count; i++) {
            const sd3_ir_instruction *instruction = &body->instructions.items[i];
            has_places |= has_place(instruction);
            if (has_place(instruction) &&
                (!nearest || apart(instruction->line, place->line) < apart(nearest, place->line)) &&
                is_in_file(instruction, place))
                nearest = instruction->line;
        }
    }
    const char *scope = options->function_count ? " of the chosen functions" : "";
    if (!has_places && sd3_ir_function_count(body->ir))
        complain("--slice %s: the IR has no debug data: compile with -g", place->text);
    else if (!nearest)
        complain("--slice %s: no instruction%s comes from that file", place->text, scope);
    else
        complain("--slice %s: no instruction%s is there; the nearest is on line %" PRIu32,
                 place->text, scope, nearest);
}

void slice_free(struct slice *slice)
{
    free(slice->criteria.items);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        free(slice->members[direction].items);
        free(slice->lines[direction].items);
    }
}
