#include "locality/trails.h"

#include "resources/account.h"

sd3_ref sd3i_trail_of(struct ledger *trails, uint32_t site, uint32_t loop)
{
    uint32_t key[] = {site, loop};
    trails->row_size = sizeof(struct trail);
    const struct trail *trail = ledger_at(trails, key, sizeof key);
    return trail ? SD3_REF(trail - trail_at(trails, 0)) : 0;
}

/* Ties go to the lower step, so that the order of threads does not matter. */
static void keep_longer(struct streak *longest, struct streak streak)
{
    if (streak.length > longest->length ||
        (streak.length == longest->length && streak.step < longest->step))
        *longest = streak;
}

void sd3i_trail_end_streak(struct trail *trail)
{
    trail->steps += trail->current.length;
    trail->bytes += trail->current.length * within_a_line(trail->current.step);
    keep_longer(&trail->longest, trail->current);
    trail->current.length = 0;
}

bool sd3i_trails_add(struct ledger *sums, const struct trail *trail)
{
    sd3_ref ref = sd3i_trail_of(sums, trail->site, trail->loop);
    if (!ref)
        return false;
    struct trail *sum = trail_at(sums, SD3_REF_ID(ref));
    sum->accesses += trail->accesses;
    sum->unmeasured += trail->unmeasured;
    sum->steps += trail->steps;
    sum->changes += trail->changes;
    sum->bytes += trail->bytes;
    keep_longer(&sum->longest, trail->longest);
    sum->current = trail->current;
    sd3i_trail_end_streak(sum);
    if (trail->sweep.trips > sum->sweep.trips ||
        (trail->sweep.trips == sum->sweep.trips && trail->sweep.thread < sum->sweep.thread))
        sum->sweep = trail->sweep;
    return true;
}

bool sd3i_movements_add_site(struct movements *sums, uint32_t site, struct class_counts counts)
{
    if (!ARRAY_RESERVE(sums->sites, (size_t)site + 1))
        return false;
    struct class_counts *sum = &sums->sites.items[site];
    sum->accesses += counts.accesses;
    sum->fixed += counts.fixed;
    sum->strided += counts.strided;
    sum->bytes += counts.bytes;
    return true;
}

bool sd3i_movements_add_all(struct movements *sums, const struct movements *more)
{
    for (size_t i = 0; i < more->trails.count; i++)
        if (!sd3i_trails_add(&sums->trails, trail_at(&more->trails, i)))
            return false;
    for (uint32_t id = 0; id < more->sites.capacity; id++)
        if (!sd3i_movements_add_site(sums, id, more->sites.items[id]))
            return false;
    return true;
}

void sd3i_movements_destroy(struct movements *sums)
{
    sd3i_ledger_destroy(&sums->trails);
    sd3i_free(sums->sites.items);
}
