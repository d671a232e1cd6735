#include "engine/affine/member.h"

#include "base/compiler.h"

#define WIDEST_EXTENT (UINT64_C(1) << 60)

static uint64_t most_trips(struct member *member, const struct position *position, unsigned level)
{
    const sd3_nest_event *loop = member->loops[level];
    __int128_t most = (int64_t)value_at(loop, position->trips, position->level);
    for (unsigned outer = position->level; outer < level; outer++) {
        if (loop->steps[outer] == 0 || member->counts[outer] <= 1)
            continue;
        member->is_ragged = true;
        if (loop->steps[outer] > 0)
            most += (__int128_t)loop->steps[outer] * (member->counts[outer] - 1);
    }
    if (most < 0)
        return 0;
    uint64_t iterations = most > SD3_MAX_ITERATIONS ? SD3_MAX_ITERATIONS : (uint64_t)most;
    return period_of(loop) == 1 ? iterations : (iterations + 1 - member_phase(member, level)) / 2;
}

void sd3i_member_measure(struct member *member, const struct position *position)
{
    const sd3_nest_event *event = member->event;
    member->address = value_at(event, position->trips, position->level);
    member->is_ragged = false;
    __int128_t low = member->address, high = low + (event->size - 1);
    __uint128_t total = 1;
    for (unsigned level = position->level; level < member->depth; level++) {
        uint64_t count = member_repeats(member, level) ? most_trips(member, position, level) : 1;
        member->counts[level] = count;
        total = total * count > SD3_MAX_NEST_TRIPS ? SD3_MAX_NEST_TRIPS + 1 : total * count;
        *(event->steps[level] < 0 ? &low : &high) +=
            (__int128_t)event->steps[level] * (int64_t)(count - 1);
    }
    member->total = (uint64_t)total;
    member->is_wild =
        low < 0 || high > UINT64_MAX || high - low > WIDEST_EXTENT || total > SD3_MAX_NEST_TRIPS;
    member->extent = member->is_wild ? (struct range){0, UINT64_MAX}
                                     : (struct range){(uint64_t)low, (uint64_t)high};
}

/* How many residues, from that of its first byte on, hold all of a member's bytes. */
static uint64_t residues(const struct member *member, unsigned level, uint64_t modulus)
{
    uint64_t span = member->event->size;
    for (; level < member->depth; level++) {
        uint64_t step = member_step_length(member, level);
        if (step % modulus != 0)
            span += step * (member->counts[level] - 1);
    }
    return span;
}

/* Whether, in rows as long as one of a's steps, the two keep to different columns. */
static bool differ_in_columns(const struct member *a, const struct member *b, unsigned level)
{
    for (unsigned own = level; own < a->depth; own++) {
        uint64_t row = member_step_length(a, own);
        if (row <= a->event->size)
            continue;
        uint64_t lead = (b->extent.first % row + row - a->extent.first % row) % row;
        if (lead >= residues(a, level, row) && residues(b, level, row) <= row - lead)
            return true;
    }
    return false;
}

bool sd3i_members_may_meet(const struct member *a, const struct member *b, unsigned level)
{
    return ranges_overlap(a->extent, b->extent) &&
           (a->is_wild || b->is_wild ||
            !(differ_in_columns(a, b, level) || differ_in_columns(b, a, level)));
}
