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

/* A way from one block to another. */
struct way {
    struct atlas *atlas;
    const struct function *function;
    uint32_t from;
    uint32_t to;
    event_list *events;
    bool is_known;
    uint32_t around;   /* The innermost loop that holds both ends, or NO_INDEX. */
    bool keeps_course; /* It stays in one that is directly inside that. */
};

/* Begins or ends a loop, unless the way only goes from one part of its course to the next. */
static void add_bound(const struct way *way, sd3_event_kind kind, uint32_t loop)
{
    if (way->keeps_course && way->function->routine->loops.items[loop].parent == way->around)
        return;
    add_work(way->atlas, way->events);
    add_event(way->atlas, way->events,
              (sd3_pattern_event){kind, kind == SD3_BEGIN ? way->function->loop_ids[loop] : 0});
}

static void add_exits(const struct way *way)
{
    const struct function *function = way->function;
    const struct routine *routine = function->routine;
    if (function->courses->blocks[way->from].course != NO_INDEX)
        add_bound(way, SD3_END_LOOP, function->courses->blocks[way->from].course);
    for (uint32_t loop = routine->blocks.items[way->from].loop; loop != way->around;
         loop = routine->loops.items[loop].parent) {
        if (!way->is_known || !list_has(&function->values->loops[loop].counted_exits, way->from))
            add_hazard(way->atlas, function, last_of(routine, way->from), SD3_HAZARD_EARLY_EXIT,
                       NULL, way->events);
        add_bound(way, SD3_END_LOOP, loop);
    }
}

static void add_entries(const struct way *way)
{
    const struct function *function = way->function;
    const struct routine *routine = function->routine;
    for (uint32_t loop = way->around; loop != routine->blocks.items[way->to].loop;) {
        loop = loop_towards(routine, loop, way->to);
        add_bound(way, SD3_BEGIN, loop);
        if (function->values->loops[loop].tested_in == NO_INDEX ||
            way->to != routine->loops.items[loop].header)
            add_iteration(way->atlas, function, loop, way->events);
    }
    struct course_block entered = function->courses->blocks[way->to];
    if (entered.course == NO_INDEX)
        return;
    add_bound(way, SD3_BEGIN, entered.course);
    /* Nothing shows where one peeled iteration ends, so adjacent ones count as one. */
    if (entered.is_peeled &&
        !(way->keeps_course && function->courses->blocks[way->from].ends_in_peeled))
        add_iteration(way->atlas, function, entered.course, way->events);
}

static void find_way(struct way *way)
{
    const struct routine *routine = way->function->routine;
    if (way->from == NO_INDEX || way->to == NO_INDEX) {
        way->is_known = way->from == NO_INDEX
                            ? way->to == 0
                            : routine->blocks.items[way->from].end == ENDS_IN_TAIL_CALL;
        return;
    }
    way->is_known = has_edge(routine, way->from, way->to);
    way->around = routine->blocks.items[way->from].loop;
    while (way->around != NO_INDEX && !loop_holds(routine, way->around, way->to))
        way->around = routine->loops.items[way->around].parent;
    const struct courses *courses = way->function->courses;
    uint32_t course = course_inside(routine, courses, way->around, way->from);
    way->keeps_course = way->is_known && way->to > way->from && course != NO_INDEX &&
                        course == course_inside(routine, courses, way->around, way->to);
}

void add_edge_events(struct atlas *atlas, const struct function *function, uint32_t from,
                     uint32_t to, event_list *events)
{
    const struct routine *routine = function->routine;
    struct way way = {atlas, function, from, to, events, .around = NO_INDEX};
    find_way(&way);
    if (from != NO_INDEX)
        add_exits(&way);
    if (to == NO_INDEX)
        return;
    if (from == NO_INDEX && to == 0)
        add_frame_objects(atlas, function, SD3_ALLOC, events);
    if (way.around != NO_INDEX) {
        uint32_t tested_in = function->values->loops[way.around].tested_in;
        if (tested_in == NO_INDEX ? to == routine->loops.items[way.around].header
                                  : from == tested_in)
            add_iteration(atlas, function, way.around, events);
    }
    add_entries(&way);
    if (!way.is_known && has_open_loop(function, to))
        add_hazard(atlas, function, routine->blocks.items[to].first, SD3_HAZARD_UNTRACED,
                   "a jump that the code does not show", events);
}

/* Arguments on the stack are the callee's, though they lie above its frame. */
void add_return_events(struct atlas *atlas, const struct function *function, event_list *events)
{
    const struct frame_variable *variables = NULL;
    size_t count = 0;
    add_frame_objects(atlas, function, SD3_FREE, events);
    outlet_check(atlas->outlet,
                 source_frame(function->module->source, function->routine, &variables, &count));
    for (size_t i = 0; i < count; i++)
        if (variables[i].range.offset >= 0 && !is_silent(function->values, variables[i].range))
            add_event(atlas, events,
                      (sd3_pattern_event){SD3_FREE, 0, EXTRA_FRAME, 0,
                                          (uint64_t)variables[i].range.offset,
                                          variables[i].range.size});
}
