#include "tracers/binary/edges.h"

#include "tracers/binary/variables.h"

void add_event(struct atlas *atlas, event_list *events, sd3_pattern_event event)
{
    outlet_check(atlas->outlet, ARRAY_PUSH(*events, event));
}

void add_work(struct atlas *atlas, event_list *events)
{
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].kind == SD3_WORK)
            return;
    add_event(atlas, events, (sd3_pattern_event){SD3_WORK, .size_operand = EXTRA_WORK});
}

static bool list_has(const index_list *list, uint32_t index)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == index)
            return true;
    return false;
}

static void add_hazard(struct atlas *atlas, const struct function *function, uint32_t instruction,
                       sd3_hazard_kind kind, const char *note, event_list *events)
{
    uint32_t site = atlas_instruction_site(atlas, function, instruction, note);
    add_event(atlas, events, (sd3_pattern_event){SD3_HAZARD, site, .size = kind});
}

static bool is_silent(const struct values *values, struct frame_range range)
{
    for (size_t i = 0; i < values->silent.count; i++) {
        struct frame_range slot = values->silent.items[i];
        if (slot.offset <= range.offset &&
            (uint64_t)(range.offset - slot.offset) + range.size <= slot.size)
            return true;
    }
    return false;
}

/* Each iteration has new variables where the body declares them. */
static void add_iteration(struct atlas *atlas, const struct function *function, uint32_t loop,
                          event_list *events)
{
    const struct frame_variable *variables = NULL;
    size_t count = 0;
    add_event(atlas, events, (sd3_pattern_event){SD3_ITER});
    outlet_check(atlas->outlet,
                 source_frame(function->module->source, function->routine, &variables, &count));
    for (const struct frame_variable *variable = variables; count > 0; variable++, count--) {
        if (variable->loop != loop || is_silent(function->values, variable->range))
            continue;
        const sd3_loop_info *around = &atlas->loops.items[function->loop_ids[loop]];
        sd3_site_info info = {NULL, around->file, around->function, variable->name, variable->line};
        sd3_ref object = frame_object_at(atlas, function, variable->range.offset);
        add_event(atlas, events,
                  (sd3_pattern_event){
                      SD3_ALLOC, object ? SD3_REF_ID(object) : atlas_site(atlas, &info),
                      EXTRA_FRAME, 0, (uint64_t)variable->range.offset, variable->range.size});
    }
}

/* Begins the loops that hold `to`, from the one inside `around` inwards. */
static void add_entries(struct atlas *atlas, const struct function *function, uint32_t around,
                        uint32_t to, event_list *events)
{
    const struct machine_loop *loops = function->routine->loops.items;
    for (uint32_t innermost = function->routine->blocks.items[to].loop; around != innermost;) {
        uint32_t loop = innermost;
        while (loops[loop].parent != around)
            loop = loops[loop].parent;
        add_work(atlas, events);
        add_event(atlas, events, (sd3_pattern_event){SD3_BEGIN, function->loop_ids[loop]});
        if (function->values->loops[loop].tested_in == NO_INDEX || to != loops[loop].header)
            add_iteration(atlas, function, loop, events);
        around = loop;
    }
}

void add_edge_events(struct atlas *atlas, const struct function *function, uint32_t from,
                     uint32_t to, event_list *events)
{
    const struct routine *routine = function->routine;
    const struct block *left = from == NO_INDEX ? NULL : &routine->blocks.items[from];
    bool is_known = !left            ? to == 0
                    : to == NO_INDEX ? left->end == ENDS_IN_TAIL_CALL
                                     : list_has(&left->successors, to);
    uint32_t loop = left ? left->loop : NO_INDEX;
    for (; loop != NO_INDEX && (to == NO_INDEX || !loop_holds(routine, loop, to));
         loop = routine->loops.items[loop].parent) {
        if (!is_known || !list_has(&function->values->loops[loop].counted_exits, from))
            add_hazard(atlas, function, left->first + left->count - 1, SD3_HAZARD_EARLY_EXIT, NULL,
                       events);
        add_work(atlas, events);
        add_event(atlas, events, (sd3_pattern_event){SD3_END_LOOP});
    }
    if (to == NO_INDEX)
        return;
    if (!left && to == 0)
        add_frame_objects(atlas, function, SD3_ALLOC, events);
    if (loop != NO_INDEX) {
        uint32_t tested_in = function->values->loops[loop].tested_in;
        if (tested_in == NO_INDEX ? to == routine->loops.items[loop].header : from == tested_in)
            add_iteration(atlas, function, loop, events);
    }
    add_entries(atlas, function, loop, to, events);
    if (!is_known && routine->blocks.items[to].loop != NO_INDEX)
        add_hazard(atlas, function, routine->blocks.items[to].first, SD3_HAZARD_UNTRACED,
                   "a jump that the code does not show", events);
}
