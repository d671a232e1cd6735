/* describe.c - sites and loops as the library is told of them. */
#include "tracers/binary/source/demangle.h"
#include "tracers/binary/source/form.h"
#include "tracers/binary/source/names.h"

#include <inttypes.h>
#include <string.h>

static const char *name_of_address(struct source *source, uint64_t address)
{
    return source_print(source, "%s+0x%" PRIx64, image_name(source->image), address);
}

static const char *name_of_symbol(struct source *source, uint64_t address)
{
    const struct symbol *symbol = image_function_at(source->image, address);
    return symbol ? demangle(source, symbol->name) : NULL;
}

static const char *name_of_function(struct source *source, const struct scope *body,
                                    uint64_t address)
{
    const char *name = body ? text_of(body->entry, DW_AT_name) : NULL;
    return name ? source_print(source, "%s", name) : name_of_symbol(source, address);
}

static const char *name_of_callee(struct source *source, const struct block *block)
{
    if (block->import)
        return demangle(source, block->import);
    const char *name = name_of_symbol(source, block->callee);
    /* Fortran's symbols end so, but its names do not. */
    if (!name || (name[0] && name[strlen(name) - 1] == '_')) {
        const struct procedure *procedure = procedure_at(source, block->callee);
        name = name_of_function(source, procedure ? procedure->outermost : NULL, block->callee);
    }
    return name ? name : name_of_address(source, block->callee);
}

/* In C, an access has the position of an array's name, of its `[`, or of the assignment to it. */
static const char *name_in_text(struct source *source, struct position position, bool writes)
{
    const struct text *text =
        position.column && !position.file->is_fortran ? read_text(source, position.file) : NULL;
    if (!text)
        return NULL;
    uint32_t at = token_at(text, position);
    if (token_is(text, at, "[") ||
        (token_is(text, at, "+= -= *= /= |= &= ^= ++ --") || (writes && token_is(text, at, "="))))
        at--;
    while (token_is(text, at, "]") && text->tokens.items[at].partner != NO_INDEX)
        at = text->tokens.items[at].partner - 1;
    if (!is_word(text, at) || !token_is(text, at + 1, "["))
        return NULL;
    const struct token *name = &text->tokens.items[at];
    return source_print(source, "%.*s[]", (int)name->length, name->start);
}

/* An optimizer leaves some instructions without a line. They get a neighbour's. */
static struct origin nearest_origin(const struct study *study, uint32_t instruction)
{
    const struct routine *routine = study->routine;
    uint32_t block = routine->instructions.items[instruction].block;
    for (uint32_t at = instruction; at <= last_of(routine, block); at++)
        if (blamed(study->origins[at]).position.file)
            return blamed(study->origins[at]);
    for (uint32_t at = instruction; at-- > routine->blocks.items[block].first;)
        if (blamed(study->origins[at]).position.file)
            return blamed(study->origins[at]);
    return study->origins[instruction];
}

bool source_describe_site(struct source *source, const struct routine *routine,
                          uint32_t instruction, sd3_site_info *site)
{
    struct study *study = study_of(source, routine);
    const struct access_name *names = study ? names_of(study) : NULL;
    if (!names)
        return false;
    const struct instruction *at = &routine->instructions.items[instruction];
    const struct block *block = &routine->blocks.items[at->block];
    struct origin origin = study->unit ? nearest_origin(study, instruction) : (struct origin){0};
    struct access_name name = names[instruction];
    site->name = origin.position.file ? NULL : name_of_address(source, at->address);
    site->file = origin.position.file ? origin.position.file->shown : NULL;
    site->line = origin.position.line;
    site->column = origin.position.column;
    site->function = name_of_function(source, body_of(origin), at->address);
    site->variable = name.text;
    bool is_call = is_call_at(routine, instruction);
    if (is_call && (block->import || block->callee))
        site->variable = name_of_callee(source, block);
    else if (is_call && !name.text)
        site->variable = "a function pointer";
    else if (!name.text && (name.reads || name.writes) && origin.position.file)
        site->variable = name_in_text(source, origin.position, name.writes);
    return !source->failed;
}

/* Its header, unless an inner loop has that too. */
static uint32_t first_own_block(const struct routine *routine, uint32_t loop)
{
    const index_list *blocks = &routine->loops.items[loop].blocks;
    for (size_t i = 0; i < blocks->count; i++)
        if (routine->blocks.items[blocks->items[i]].loop == loop)
            return blocks->items[i];
    return routine->loops.items[loop].header;
}

bool source_describe_loop(struct source *source, const struct routine *routine,
                          const struct values *values, uint32_t loop, sd3_loop_info *info)
{
    struct study *study = study_of(source, routine);
    if (!study)
        return false;
    const struct loop_match *match = &study->loops[loop];
    struct position position = match->origin.position;
    uint64_t header = address_of_block(routine, routine->loops.items[loop].header);
    info->name =
        !position.file
            ? name_of_address(source, address_of_block(routine, first_own_block(routine, loop)))
        : match->twin ? source_print(source, "#%" PRIu32, match->twin + 1)
                      : NULL;
    info->file = position.file ? position.file->shown : NULL;
    info->line = position.line;
    info->column = position.column;
    info->function = name_of_function(source, body_of(match->origin), header);
    info->form = find_form(study, &values->loops[loop], loop);
    return !source->failed;
}
