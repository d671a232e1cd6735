#include "tracers/binary/variables.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Each unit has its own declaration of a global, so a static goes by its address. */
static uint32_t site_of(struct atlas *atlas, const struct module *module,
                        const struct source_object *object)
{
    sd3_site_info info = {NULL,         object->file,
                          NULL,         object->name,
                          object->line, .flags = SD3_SITE_VARIABLE | SD3_SITE_WATCHED};
    char name[PATH_MAX];
    if (object->is_static) {
        (void)snprintf(name, sizeof name, "%s+0x%" PRIx64, image_name(module->image),
                       object->address);
        info =
            (sd3_site_info){name, .variable = object->name, .flags = info.flags | SD3_SITE_STATIC};
    }
    return atlas_site(atlas, &info);
}

static void note_births(struct atlas *atlas, const struct module *module,
                        const struct routine_objects *objects)
{
    for (size_t i = 0; i < objects->list.count; i++) {
        const struct source_object *object = &objects->list.items[i];
        if (!object->is_static)
            continue;
        sd3_pattern_event birth = {SD3_ALLOC, site_of(atlas, module, object),
                                   .address = object->address + module->bias, .size = object->size};
        if (!sd3i_id_set_has(&atlas->born, birth.id))
            outlet_check(atlas->outlet, sd3i_id_set_add(&atlas->born, birth.id) &&
                                            ARRAY_PUSH(atlas->births, birth));
    }
}

/* A step counts as invariant because a change would show as a dependence, so that must stay. */
static bool is_in_a_step(const struct loop_values *values, const char *name)
{
    for (size_t i = 0; i < values->variables.count; i++)
        if (values->variables.items[i].step && strstr(values->variables.items[i].step, name))
            return true;
    return false;
}

void declare_objects(struct atlas *atlas, const struct function *function)
{
    const struct module *module = function->module;
    const struct routine_objects *objects = function->objects;
    for (size_t i = 0; i < objects->uses.count; i++) {
        const struct object_use *use = &objects->uses.items[i];
        sd3_message message = {SD3_MESSAGE_VARIABLE, function->loop_ids[use->loop],
                               .as.variable = use->variable};
        message.as.variable.object =
            SD3_REF(site_of(atlas, module, &objects->list.items[use->object]));
        if (atlas->loops.items[message.id].form &&
            !is_in_a_step(&function->values->loops[use->loop], use->variable.name))
            outlet_declare(atlas->outlet, &message);
    }

    /* The unit's other functions may first be called in a loop. */
    note_births(atlas, module, objects);
    size_t cursor = 0;
    for (const struct routine *sibling;
         (sibling =
              source_next_sibling(module->source, module->routines, function->routine, &cursor));) {
        objects = source_objects(module->source, module->routines, sibling);
        if (outlet_check(atlas->outlet, objects) && objects)
            note_births(atlas, module, objects);
    }
}

void label_access(struct atlas *atlas, const struct function *function, uint32_t instruction,
                  sd3_site_info *site)
{
    const struct routine *routine = function->routine;
    const struct routine_objects *objects = function->objects;
    if (!objects->named || !objects->named[instruction])
        return;
    uint32_t loop = routine->blocks.items[routine->instructions.items[instruction].block].loop;
    site->object = SD3_REF(
        site_of(atlas, function->module, &objects->list.items[objects->named[instruction] - 1]));
    site->loop = loop == NO_INDEX ? 0 : SD3_REF(function->loop_ids[loop]);
}

sd3_ref frame_object_at(struct atlas *atlas, const struct function *function, int64_t offset)
{
    for (size_t i = 0; i < function->objects->list.count; i++) {
        const struct source_object *object = &function->objects->list.items[i];
        if (!object->is_static && object->address == (uint64_t)offset)
            return SD3_REF(site_of(atlas, function->module, object));
    }
    return 0;
}

void add_frame_objects(struct atlas *atlas, const struct function *function, sd3_event_kind kind,
                       event_list *events)
{
    for (size_t i = 0; i < function->objects->list.count; i++) {
        const struct source_object *object = &function->objects->list.items[i];
        if (!object->is_static)
            add_event(atlas, events,
                      (sd3_pattern_event){
                          kind, kind == SD3_ALLOC ? site_of(atlas, function->module, object) : 0,
                          EXTRA_FRAME, 0, object->address, object->size});
    }
}

void settle_births(struct atlas *atlas, bool is_in_loop)
{
    static const uint64_t no_operands[1];
    if (!is_in_loop) {
        struct recipe recipe =
            outlet_prepare(atlas->outlet, atlas->births.items, atlas->births.count, false);
        outlet_send(atlas->outlet, &recipe, no_operands, 0, 0);
    }
    atlas->births.count = 0;
}
