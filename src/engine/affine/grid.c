#include "engine/affine/grid.h"

#include <string.h>

struct layout {
    struct grid *grid;
    const struct keyed *family;
    const struct keyed *end;
};

static struct loop_use *use_of(const struct grid *grid, const struct member *member, unsigned level)
{
    return &grid->uses.items[member->loops[level] - grid->events];
}

/* The length of the axis that the level gives the member's boxes, or 0. */
static uint64_t axis_step(const struct grid *grid, const struct member *member, unsigned level)
{
    return use_of(grid, member, level)->is_unrolled ? 0 : member_step_length(member, level);
}

/* Starts afresh, with only those loops unrolled that a rehearsal could not follow. */
static void compare_steps(const struct layout *layout)
{
    const struct grid *grid = layout->grid;
    bool writes = false;
    for (const struct keyed *each = layout->family; each < layout->end; each++) {
        const struct member *member = each->item;
        writes |= member->event->kind != SD3_READ;
        for (unsigned level = grid->level; level < member->depth; level++)
            *use_of(grid, member, level) = (struct loop_use){0};
    }
    for (const struct keyed *each = layout->family; writes && each < layout->end; each++) {
        const struct member *member = each->item;
        for (unsigned level = grid->level; level < member->depth; level++) {
            struct loop_use *use = use_of(grid, member, level);
            if (member->counts[level] == 1)
                continue;
            use->is_unrolled |= use->has_step && use->step != member->event->steps[level];
            use->step = member->event->steps[level];
            use->is_unrolled |= use->step == 0 && period_of(member->loops[level]) > 1;
            use->has_step = true;
        }
    }
}

/* What a loop does only once must not sweep the loop's own axis: its distances would vary. */
static void check_first_tests(const struct layout *layout)
{
    const struct grid *grid = layout->grid;
    for (const struct keyed *each = layout->family; each < layout->end; each++) {
        const struct member *member = each->item;
        for (unsigned level = grid->level; level < member->depth; level++) {
            struct loop_use *use = use_of(grid, member, level);
            for (unsigned inner = level + 1;
                 use->step && member->counts[level] == 1 && inner < member->depth; inner++)
                use->is_unrolled |= member_step_length(member, inner) == magnitude(use->step);
        }
    }
}

static bool add_axis(struct grid *grid, uint64_t step)
{
    unsigned at = 0;
    while (at < grid->axis_count && grid->steps[at] > step)
        at++;
    if (at < grid->axis_count && grid->steps[at] == step)
        return true;
    if (grid->axis_count == MOST_AXES - 1)
        return false;
    for (unsigned i = grid->axis_count++; i > at; i--)
        grid->steps[i] = grid->steps[i - 1];
    grid->steps[at] = step;
    return true;
}

static bool choose_axes(const struct layout *layout)
{
    struct grid *grid = layout->grid;
    grid->axis_count = 0;
    for (const struct keyed *each = layout->family; each < layout->end; each++) {
        const struct member *member = each->item;
        for (unsigned level = grid->level; level < member->depth; level++)
            if (axis_step(grid, member, level) && !add_axis(grid, axis_step(grid, member, level)))
                return false;
    }
    grid->steps[grid->axis_count++] = 1;
    return true;
}

/* The member's box in the first trips of the unrolled loops. False if two loops share an axis. */
static bool shape_box(const struct grid *grid, const struct member *member, struct box *box)
{
    box->member = member;
    box->address = member->address;
    for (unsigned axis = 0; axis < MOST_AXES; axis++)
        box->count[axis] = 1;
    box->count[grid->axis_count - 1] = member->event->size;

    for (unsigned level = grid->level; level < member->depth; level++) {
        uint64_t step = axis_step(grid, member, level), count = member->counts[level];
        uint8_t axis = 0;
        box->trips[level] = 0;
        if (step == 0) {
            bool is_fixed = count == 1 || use_of(grid, member, level)->is_unrolled;
            box->axes[level] = is_fixed ? FIXED_TRIP : EVERY_TRIP;
            continue;
        }
        while (grid->steps[axis] != step)
            axis++;
        if (box->count[axis] > 1)
            return false;
        box->axes[level] = axis;
        box->count[axis] = count;
        if (member->event->steps[level] < 0)
            box->address -= step * (count - 1);
    }
    return true;
}

/* Moves a box to the next trip of its unrolled loops. False after the last. */
static bool next_box(const struct grid *grid, struct box *box)
{
    const struct member *member = box->member;
    for (unsigned level = member->depth; level-- > grid->level;) {
        if (box->axes[level] != FIXED_TRIP || member->counts[level] == 1)
            continue;
        uint64_t step = (uint64_t)member->event->steps[level];
        box->address += step;
        if (++box->trips[level] < member->counts[level])
            return true;
        box->trips[level] = 0;
        box->address -= step * member->counts[level];
    }
    return false;
}

static bool boxes_are_few(const struct layout *layout, size_t most)
{
    __uint128_t total = 0;
    for (const struct keyed *each = layout->family; each < layout->end; each++) {
        const struct member *member = each->item;
        __uint128_t boxes = 1;
        for (unsigned level = layout->grid->level; level < member->depth && boxes <= most; level++)
            if (use_of(layout->grid, member, level)->is_unrolled)
                boxes *= member->counts[level];
        total += boxes;
    }
    return total <= most;
}

/* The bytes that a box spans along the axes after this one. */
static uint64_t row_length(const struct grid *grid, const struct box *box, unsigned axis)
{
    uint64_t length = 1;
    while (++axis < grid->axis_count)
        length += (box->count[axis] - 1) * grid->steps[axis];
    return length;
}

/* Until a box has all its coordinates, the last holds the bytes that the others have not used. */
static bool place_along(struct grid *grid, unsigned axis)
{
    struct box *boxes = grid->boxes.items, *end = boxes + grid->boxes.count;
    unsigned last = grid->axis_count - 1;
    uint64_t step = grid->steps[axis], shift = 0;
    /* Rows start earlier and earlier, each time at a box that ran over the end of one. */
    for (const struct box *box = boxes; box < end;) {
        uint64_t column = (box->first[last] + shift) % step;
        if (row_length(grid, box, axis) <= step - column) {
            box++;
            continue;
        }
        shift += step - column;
        if (shift >= step)
            return false;
        box = boxes;
    }
    grid->origin -= shift;
    for (struct box *box = boxes; box < end; box++) {
        box->first[axis] = (box->first[last] + shift) / step;
        box->first[last] = (box->first[last] + shift) % step;
    }
    return true;
}

static sd3_status try_layout(const struct layout *layout)
{
    struct grid *grid = layout->grid;
    if (!choose_axes(layout))
        return SD3_E_LIMIT;
    grid->boxes.count = 0;
    grid->origin = UINT64_MAX;
    for (const struct keyed *each = layout->family; each < layout->end; each++) {
        struct box box;
        if (!shape_box(grid, each->item, &box))
            return SD3_E_LIMIT;
        grid->origin = min_u64(grid->origin, box.member->extent.first);
        do {
            if (!ARRAY_PUSH(grid->boxes, box))
                return SD3_E_MEMORY;
        } while (next_box(grid, &box));
    }
    for (struct box *box = grid->boxes.items; box < grid->boxes.items + grid->boxes.count; box++) {
        box->first[grid->axis_count - 1] = box->address - grid->origin;
        if (box->address - grid->origin > INT64_MAX / 2)
            return SD3_E_LIMIT;
    }
    for (unsigned axis = 0; axis + 1 < grid->axis_count; axis++)
        if (!place_along(grid, axis))
            return SD3_E_LIMIT;
    return SD3_OK;
}

/* False if no loop is left that moves anything. */
static bool unroll_shortest(const struct layout *layout)
{
    struct loop_use *shortest = NULL;
    uint64_t fewest = UINT64_MAX;
    for (const struct keyed *each = layout->family; each < layout->end; each++) {
        const struct member *member = each->item;
        for (unsigned level = layout->grid->level; level < member->depth; level++) {
            if (axis_step(layout->grid, member, level) && member->counts[level] < fewest) {
                fewest = member->counts[level];
                shortest = use_of(layout->grid, member, level);
            }
        }
    }
    if (shortest)
        shortest->is_unrolled = true;
    return shortest;
}

sd3_status sd3i_grid_lay_out(struct grid *grid, const struct keyed *family, size_t count,
                             size_t most_boxes)
{
    struct layout layout = {grid, family, family + count};
    sd3_status status = SD3_E_LIMIT;
    compare_steps(&layout);
    check_first_tests(&layout);
    while (boxes_are_few(&layout, most_boxes) && (status = try_layout(&layout)) == SD3_E_LIMIT &&
           count < most_boxes && unroll_shortest(&layout))
        continue;
    return status;
}
