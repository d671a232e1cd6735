#include "tracers/binary/atlas.h"

#include "tracers/binary/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void free_module(struct module *module)
{
    appraiser_destroy(module->appraiser);
    source_close(module->source);
    routines_destroy(module->routines);
    image_close(module->image);
    free((void *)module->functions.items);
    free(module->path);
    free(module);
}

void atlas_free(struct atlas *atlas)
{
    for (size_t i = 0; i < atlas->modules.count; i++)
        free_module(atlas->modules.items[i]);
    for (size_t i = 0; i < atlas->functions.count; i++)
        free(atlas->functions.items[i]);
    free((void *)atlas->modules.items);
    free((void *)atlas->functions.items);
    free(atlas->mappings.items);
    free(atlas->loops.items);
    free(atlas->born.items);
    free(atlas->births.items);
    free(atlas->errno_setters.items);
}

/* The latest module of that file, if the mapping is a part of it. */
static struct module *known_module(const struct atlas *atlas, uint64_t start, uint64_t file_offset,
                                   const char *path)
{
    for (size_t i = atlas->modules.count; i-- > 0;) {
        struct module *module = atlas->modules.items[i];
        uint64_t bias;
        if (strcmp(module->path, path) == 0 &&
            image_bias(module->image, start, file_offset, &bias) && bias == module->bias)
            return module;
    }
    return NULL;
}

static struct module *add_module(struct atlas *atlas, uint64_t start, uint64_t file_offset,
                                 const char *path)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module) {
        outlet_check(atlas->outlet, false);
        return NULL;
    }
    module->image = image_open(path);
    if (module->image && image_bias(module->image, start, file_offset, &module->bias)) {
        module->path = strdup(path);
        if (outlet_check(atlas->outlet, module->path && ARRAY_PUSH(atlas->modules, module)))
            return module;
    }
    free_module(module);
    return NULL;
}

void atlas_map(struct atlas *atlas, struct mapping mapping, uint64_t file_offset, const char *path)
{
    if (atlas->outlet->status)
        return;
    mapping.module = known_module(atlas, mapping.start, file_offset, path);
    if (!mapping.module)
        mapping.module = add_module(atlas, mapping.start, file_offset, path);
    outlet_check(atlas->outlet, ARRAY_PUSH(atlas->mappings, mapping));
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Takes the identity, which is from asprintf. Returns whether the id is new. */
static bool number(struct atlas *atlas, enum place_kind kind, int length, char *identity,
                   uint32_t *id)
{
    bool is_new = false;
    *id = 0;
    if (outlet_check(atlas->outlet, length >= 0))
        outlet_check(atlas->outlet,
                     catalog_number_place(atlas->outlet->catalog, kind, identity, id, &is_new));
    if (length >= 0)
        free(identity);
    return is_new;
}

uint32_t atlas_site(struct atlas *atlas, const sd3_site_info *info)
{
    char *identity;
    sd3_message message = {SD3_MESSAGE_SITE, .as.site = *info};
    int length = asprintf(&identity, "%u %u %u %u %u %u %u\n%s\n%s\n%s\n%s", info->line,
                          info->column, info->flags, info->object, info->loop, info->update,
                          info->needed_by, or_empty(info->name), or_empty(info->file),
                          or_empty(info->function), or_empty(info->variable));
    if (number(atlas, PLACE_SITE, length, identity, &message.id))
        outlet_declare(atlas->outlet, &message);
    return message.id;
}

static void declare_new_files(struct atlas *atlas, const struct module *module)
{
    sd3_message message = {SD3_MESSAGE_SOURCE};
    while (source_take_new_file(module->source, &message.as.source))
        outlet_declare(atlas->outlet, &message);
}

uint32_t atlas_instruction_site(struct atlas *atlas, const struct function *function,
                                uint32_t instruction, const char *note)
{
    const struct routine *routine = function->routine;
    const struct block *block =
        &routine->blocks.items[routine->instructions.items[instruction].block];
    struct instruction_values values = function->values->instructions[instruction];
    sd3_site_info info = {0};
    outlet_check(atlas->outlet,
                 source_describe_site(function->module->source, routine, instruction, &info));
    label_access(atlas, function, instruction, &info);
    info.update = values.update;
    if (block->end == ENDS_IN_CALL && instruction == block->first + block->count - 1) {
        info.flags |= SD3_SITE_MACHINE_CODE;
        info.needed_by = !(values.flags & RESULT_UNUSED);
    }
    info.variable = note ? note : info.variable;
    declare_new_files(atlas, function->module);
    return atlas_site(atlas, &info);
}

/* One source loop keeps its first description, but for what any of its copies makes doubtful. */
static uint32_t name_loop(struct atlas *atlas, sd3_loop_info info)
{
    char *identity;
    sd3_message message = {SD3_MESSAGE_LOOP};
    int length = asprintf(&identity, "%u %u\n%s\n%s", info.line, info.column, or_empty(info.name),
                          or_empty(info.file));
    bool is_new = number(atlas, PLACE_LOOP, length, identity, &message.id);
    if (!outlet_check(atlas->outlet, ARRAY_RESERVE(atlas->loops, (size_t)message.id + 1)))
        return 0;
    sd3_loop_info *known = &atlas->loops.items[message.id];
    if (is_new)
        *known = info;
    else if (!(info.flags & ~known->flags) && (info.form == known->form || !known->form))
        return message.id;
    known->flags |= info.flags;
    known->form = info.form == known->form ? info.form : SD3_FORM_OTHER;
    message.as.loop = *known;
    outlet_declare(atlas->outlet, &message);
    return message.id;
}

static void add_loop(struct atlas *atlas, struct function *function, uint32_t index)
{
    const struct machine_loop *loop = &function->routine->loops.items[index];
    struct source *source = function->module->source;
    sd3_loop_info info = {0};
    if (!outlet_check(atlas->outlet, source_describe_loop(source, function->routine,
                                                          function->values, index, &info)))
        return;
    info.flags |= SD3_LOOP_READ | (loop->irreducible ? SD3_LOOP_IRREDUCIBLE : 0u) |
                  (source_is_literal(source, function->routine) ? 0u : SD3_LOOP_MACHINE_CODE);
    if (loop->parent != NO_INDEX &&
        strcmp(or_empty(info.function),
               or_empty(atlas->loops.items[function->loop_ids[loop->parent]].function)) == 0)
        info.parent = SD3_REF(function->loop_ids[loop->parent]);
    uint32_t id = function->loop_ids[index] = name_loop(atlas, info);

    const struct loop_values *values = &function->values->loops[index];
    for (size_t i = 0; i < values->variables.count; i++)
        outlet_declare(atlas->outlet, &(sd3_message){SD3_MESSAGE_VARIABLE, id,
                                                     .as.variable = values->variables.items[i]});
}

/* NULL on a failure. */
static struct function *function_of(struct atlas *atlas, struct module *module,
                                    const struct routine *routine)
{
    if (!outlet_check(atlas->outlet, ARRAY_RESERVE(module->functions, (size_t)routine->number + 1)))
        return NULL;
    struct function **known = &module->functions.items[routine->number];
    if (*known)
        return *known;
    const struct routine_objects *objects =
        source_objects(module->source, module->routines, routine);
    const struct values *values = values_of(module->appraiser, routine);
    const struct courses *courses = source_courses(module->source, routine);
    struct function *function =
        values && objects && courses
            ? calloc(1, sizeof *function + routine->loops.count * sizeof(uint32_t))
            : NULL;
    if (!function || !ARRAY_PUSH(atlas->functions, function)) {
        free(function);
        outlet_check(atlas->outlet, false);
        return NULL;
    }
    *function = (struct function){
        (uint32_t)atlas->functions.count - 1, module, routine, values, objects, courses};
    for (uint32_t i = 0; i < routine->loops.count && !atlas->outlet->status; i++)
        add_loop(atlas, function, i);
    if (!atlas->outlet->status)
        declare_objects(atlas, function);
    declare_new_files(atlas, module);
    return *known = atlas->outlet->status ? NULL : function;
}

/* Only the program's own code needs these, so they wait until some runs. */
static bool open_analyses(struct module *module)
{
    if (!module->routines)
        module->routines = routines_create(module->image);
    if (!module->source)
        module->source = source_open(module->image);
    if (!module->appraiser && module->routines && module->source)
        module->appraiser = appraiser_create(module->routines, module->source);
    return module->appraiser;
}

struct spot atlas_find(struct atlas *atlas, uint64_t address)
{
    struct module *module = NULL;
    for (size_t i = atlas->mappings.count; i-- > 0;) {
        if (address - atlas->mappings.items[i].start < atlas->mappings.items[i].size) {
            module = atlas->mappings.items[i].module;
            break;
        }
    }
    if (!module)
        return (struct spot){CODE_PROGRAM};
    address -= module->bias;
    struct spot spot = {image_code_kind(module->image, address), module};
    const struct routine *routine = NULL;
    if (spot.kind != CODE_PROGRAM || !outlet_check(atlas->outlet, open_analyses(module)))
        return spot;
    if (source_is_system(module->source, address))
        spot.kind = CODE_SYSTEM;
    else if (outlet_check(atlas->outlet, routine_at(module->routines, address, &routine)) &&
             routine) {
        spot.function = function_of(atlas, module, routine);
        spot.instruction = instruction_at(routine, address);
    }
    return spot;
}
