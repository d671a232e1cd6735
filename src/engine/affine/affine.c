#include "engine/affine/affine.h"

#include "engine/affine/triangle.h"
#include "engine/runs/merge.h"
#include "resources/account.h"

enum {
    /* Costs are in accesses to the point table. */
    COST_OF_MEMBER = 32,
    COST_OF_BOX = 32,
    MOST_BOXES = 4096,
    SHORT_UNROLLING = 32,
    PAIRS_PER_ACCESS = 2,
    MOST_WINDOW_PARTS = 16
};

/* Times the bytes of a line, this many accesses cannot overflow a count. */
#define MOST_AT_ONCE (UINT64_C(1) << 56)

void sd3i_affine_destroy(struct affine *affine)
{
    sd3i_free(affine->members.items);
    for (size_t level = 0; level < NEST_LEVELS; level++)
        sd3i_free(affine->pending[level].items);
    sd3i_free(affine->by_address.items);
    sd3i_free(affine->streams.items);
    sd3i_free(affine->grid.boxes.items);
    sd3i_free(affine->grid.uses.items);
    sd3i_tiler_destroy(&affine->tiler);
}

static uint64_t total_of(const struct keyed *members, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += ((const struct member *)members[i].item)->total;
    return total;
}

/* Tiling may compare every box with every edge, so long loops are unrolled only in large nests. */
static size_t most_boxes_for(size_t members, uint64_t total)
{
    uint64_t most = members * SHORT_UNROLLING;
    while (most < MOST_BOXES && 4 * most * most < total)
        most *= 2;
    return max_u64(members, min_u64(min_u64(most, total / COST_OF_BOX), MOST_BOXES));
}

static bool analyze_at_once(struct affine *affine, const struct keyed *family, size_t count,
                            bool may_unroll)
{
    struct fitter *fitter = &affine->segmenter->fitter;
    struct member *first = family->item;
    if (count == 1 && first->is_ragged)
        return sd3i_analyze_triangle(fitter, affine->router, first, &affine->position);
    for (size_t i = 0; i < count; i++) {
        const struct member *member = family[i].item;
        if (member->is_ragged || member->is_wild)
            return false;
    }
    uint64_t total = total_of(family, count);
    if (total > MOST_AT_ONCE)
        return false;
    size_t most_boxes = may_unroll ? most_boxes_for(count, total) : count;
    affine->grid.level = affine->position.level;
    sd3_status status = sd3i_grid_lay_out(&affine->grid, family, count, most_boxes);
    if (status == SD3_E_MEMORY)
        runs_out_of_memory(&affine->router->runs);
    return !status &&
           sd3i_analyze_tiles(&affine->tiler, fitter, affine->router, &affine->grid, total);
}

static bool analyze_family(struct affine *affine, const struct keyed *family, size_t count,
                           bool may_unroll)
{
    if (router_status(affine->router) || !analyze_at_once(affine, family, count, may_unroll))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct member *member = family[i].item;
        member->is_pending = false;
        affine->router->strided_bytes += member->total * member->event->size;
    }
    return true;
}

static uint32_t family_of(const struct keyed *members, uint32_t index)
{
    struct member *member = members[index].item;
    while (member->family != index) {
        index = member->family = ((struct member *)members[member->family].item)->family;
        member = members[index].item;
    }
    return index;
}

/* Sorts members so that those that may share a written byte are adjacent, and have one key. */
static void sort_into_families(struct keyed *members, uint32_t count, unsigned level)
{
    for (uint32_t i = 0; i < count; i++)
        ((struct member *)members[i].item)->family = i;
    for (uint32_t i = 0; i < count; i++) {
        const struct member *writer = members[i].item;
        for (uint32_t k = 0; k < count && writer->event->kind != SD3_READ; k++) {
            uint32_t own = family_of(members, i), other = family_of(members, k);
            if (own != other && sd3i_members_may_meet(writer, members[k].item, level))
                ((struct member *)members[other].item)->family = own;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        members[i].key = family_of(members, i);
    sort_by_key(members, count);
}

/* The members' extents overlap each other, and no others. Most often they are one array. */
static void analyze_neighbours(struct affine *affine, struct keyed *members, size_t count)
{
    if (count > 1 && analyze_family(affine, members, count, false))
        return;
    if (count > 1 && count * count / PAIRS_PER_ACCESS > total_of(members, count))
        return;
    sort_into_families(members, (uint32_t)count, affine->position.level);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && members[end].key == members[first].key)
            end++;
        analyze_family(affine, members + first, end - first, true);
    }
}

static void analyze_by_extent(struct affine *affine, struct keyed *members, size_t count)
{
    sort_by_key(members, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t reach = members[first].key;
        for (; end < count && members[end].key <= reach; end++)
            reach = max_u64(reach, ((const struct member *)members[end].item)->extent.last);
        analyze_neighbours(affine, members + first, end - first);
    }
}

static uint64_t analyze_invocation(struct affine *affine, const struct keyed *members,
                                   size_t count);

static void run_whole_loop(struct affine *affine, const struct keyed *members, size_t count);

static sd3_stream stream_of(const struct affine *affine, const struct member *member)
{
    const sd3_nest_event *event = member->event;
    return (sd3_stream){event->kind, event->id,
                        value_at(event, affine->position.trips, member->depth), event->size,
                        event->steps[member->depth - 1]};
}

void sd3i_analyze_nest_event(struct affine *affine, const sd3_nest_event *event,
                             const struct position *position)
{
    uint64_t address = value_at(event, position->trips, position->level);
    if (event->kind <= SD3_WRITE)
        analyze_access(affine->segmenter, affine->router,
                       &(sd3_stream){event->kind, event->id, address, event->size, 0});
    else
        sd3i_router_free(affine->router, op_for_lifetime(event->kind),
                         range_of(address, event->size));
}

/* The current trip of the loop at the position, or what precedes its trips. */
static void run_iteration(struct affine *affine, const struct keyed *members, size_t count)
{
    unsigned inner = ++affine->position.level;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const struct member *member = members[first].item;
        if (member->depth == inner) {
            sd3i_analyze_nest_event(affine, member->event, &affine->position);
            continue;
        }
        for (; end < count; end++) {
            const struct member *next = members[end].item;
            if (next->depth == inner || next->loops[inner] != member->loops[inner])
                break;
        }
        if (affine->is_plain)
            run_whole_loop(affine, members + first, end - first);
        else
            analyze_invocation(affine, members + first, end - first);
    }
    affine->position.level--;
}

/* A window that slides by less than its width overlaps itself, and so is no stride. Its parts, each
   as wide as the step, are strides, and touch the same bytes. */
static void add_stream(struct affine *affine, sd3_stream stream, uint64_t trips)
{
    uint64_t most_parts = min_u64(trips / SEGMENT_ITERATIONS, MOST_WINDOW_PARTS);
    uint64_t width = magnitude(stream.step);
    if (width == 0 || (stream.size - 1) / width >= most_parts)
        width = stream.size;
    for (uint64_t offset = 0; offset < stream.size; offset += width) {
        sd3_stream part = stream;
        part.address += offset;
        part.size = min_u64(width, stream.size - offset);
        if (!ARRAY_PUSH(affine->streams, (struct stream){part, NULL}))
            runs_out_of_memory(&affine->router->runs);
    }
}

static void run_trips(struct affine *affine, const struct keyed *members, size_t count,
                      uint64_t iterations, unsigned period)
{
    unsigned level = affine->position.level;
    bool is_segment = period == 1 || count == 0;
    size_t firsts = 0;
    for (size_t i = 0; i < count; i++) {
        const struct member *member = members[i].item;
        is_segment &= member->depth == level + 1 && member->event->kind <= SD3_WRITE;
        firsts += member_phase(member, level) == 0;
    }
    if (is_segment) {
        affine->streams.count = 0;
        for (size_t i = 0; i < count; i++)
            add_stream(affine, stream_of(affine, members[i].item), iterations);
        router_iterate(affine->router, count ? 1 : iterations);
        if (count > 0)
            sd3i_analyze_segment(affine->segmenter, affine->router, affine->streams.items,
                                 affine->streams.count, iterations);
        return;
    }
    for (uint64_t k = 0; k < iterations && router_goes_on(affine->router); k++) {
        affine->position.trips[level] = k / period;
        router_iterate(affine->router, 1);
        if (k % period == 0)
            run_iteration(affine, members, firsts);
        else
            run_iteration(affine, members + firsts, count - firsts);
    }
}

/* Leaves the invocation open. */
static void run_loop(struct affine *affine, const sd3_nest_event *loop, const struct keyed *members,
                     size_t count)
{
    struct position *position = &affine->position;
    size_t once = 0;
    while (once < count && !member_repeats(members[once].item, position->level))
        once++;
    router_begin(affine->router, loop->id);
    if (router_status(affine->router))
        return;
    position->trips[position->level] = 0;
    run_iteration(affine, members, once);
    uint64_t iterations = value_at(loop, position->trips, position->level);
    if (iterations > 0)
        run_trips(affine, members + once, count - once, iterations, period_of(loop));
}

static void run_whole_loop(struct affine *affine, const struct keyed *members, size_t count)
{
    if (router_status(affine->router))
        return;
    run_loop(affine, ((const struct member *)members->item)->loops[affine->position.level], members,
             count);
    if (!router_status(affine->router))
        router_end(affine->router);
}

/* The members are in order, and all inside one loop at the position. */
static uint64_t analyze_invocation(struct affine *affine, const struct keyed *members, size_t count)
{
    struct keyed *live = affine->by_address.items;
    size_t live_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct member *member = members[i].item;
        sd3i_member_measure(member, &affine->position);
        member->is_pending = member->total > 0;
        if (member->is_pending)
            live[live_count++] = (struct keyed){member->extent.first, member};
    }
    uint64_t total = total_of(live, live_count), cost = live_count * COST_OF_MEMBER;
    bool is_small = total < cost && !credit_spend(&affine->router->credit, cost - total);
    if (!is_small && sd3i_prepare_runs(&affine->router->runs))
        analyze_by_extent(affine, live, live_count);

    struct keyed *pending = affine->pending[affine->position.level].items;
    size_t pending_count = 0;
    for (size_t i = 0; i < count; i++)
        if (((const struct member *)members[i].item)->is_pending)
            pending[pending_count++] = members[i];
    affine->is_plain = is_small;
    if (pending_count > 0)
        run_whole_loop(affine, pending, pending_count);
    affine->is_plain = false;
    return total;
}

/* Lists the accesses as the pending ones of the position's level. NULL if memory ran out. */
static const keyed_list *list_members(struct affine *affine, const sd3_nest_event *events,
                                      size_t count, const struct position *position)
{
    keyed_list *list = &affine->pending[position->level];
    bool has_room = ARRAY_RESERVE(affine->members, count) &&
                    ARRAY_RESERVE(affine->grid.uses, count) &&
                    ARRAY_RESERVE(affine->by_address, count);
    for (unsigned level = 0; level < NEST_LEVELS; level++)
        has_room = has_room && ARRAY_RESERVE(affine->pending[level], count);
    if (!has_room) {
        runs_out_of_memory(&affine->router->runs);
        return NULL;
    }
    affine->position = *position;
    affine->grid.events = events;
    list->count = 0;

    struct member open = {.depth = (uint8_t)position->level};
    for (const sd3_nest_event *event = events; event < events + count; event++) {
        if (event->kind == SD3_BEGIN) {
            open.repeated &= (uint8_t)~(1u << open.depth);
            open.is_second &= open.repeated;
            open.loops[open.depth++] = event;
        } else if (event->kind == SD3_ITER) {
            open.is_second |= open.repeated & (uint8_t)(1u << open.depth >> 1);
            open.repeated |= (uint8_t)(1u << open.depth >> 1);
        } else if (event->kind == SD3_END_LOOP) {
            open.depth--;
        } else {
            struct member *member = &affine->members.items[list->count];
            open.event = event;
            *member = open;
            list->items[list->count++].item = member;
        }
    }
    return list;
}

uint64_t sd3i_analyze_nest(struct affine *affine, const sd3_nest_event *events, size_t count,
                           const struct position *position)
{
    const keyed_list *members = list_members(affine, events, count, position);
    return members ? analyze_invocation(affine, members->items, members->count) : 0;
}

void sd3i_analyze_open_nest(struct affine *affine, const sd3_nest_event *events, size_t count,
                            const struct position *position)
{
    const keyed_list *members = list_members(affine, events, count, position);
    if (members)
        run_loop(affine, events, members->items, members->count);
}
