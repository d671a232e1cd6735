#include "tools/ir/body.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

sd3_status body_load(struct body *body, uint32_t function)
{
    body->index = function;
    body->instructions.count = 0;
    sd3_status status = sd3_ir_get_function(body->ir, function, &body->function);
    if (!status && !ARRAY_RESERVE(body->instructions, body->function.instruction_count))
        status = SD3_E_MEMORY;
    for (uint32_t i = 0; !status && i < body->function.instruction_count; i++)
        status = sd3_ir_get_instruction(body->ir, function, i,
                                        &body->instructions.items[body->instructions.count++]);
    return status;
}

bool on_same_line(const sd3_ir_instruction *a, const sd3_ir_instruction *b)
{
    return a->line == b->line && strcmp(a->file, b->file) == 0;
}

/* Its file, from the directory of the compilation. It may be `buffer`, of PATH_MAX bytes. */
static const char *whole_path(const sd3_ir_instruction *instruction, char *buffer)
{
    const char *file = instruction->file;
    if (*file == '/' || !*instruction->directory)
        return file;
    while (strncmp(file, "./", 2) == 0)
        file += 2;
    int length = snprintf(buffer, PATH_MAX, "%s/%s", instruction->directory, file);
    return length > 0 && length < PATH_MAX ? buffer : file;
}

bool is_in_file(const sd3_ir_instruction *instruction, const struct loop_place *place)
{
    char buffer[PATH_MAX];
    return loop_place_has_file(place, instruction->file) ||
           loop_place_has_file(place, whole_path(instruction, buffer));
}
