#include "locality/trails.h"

#include <stdlib.h>

enum {
    FIRST_BUCKET_BITS = 6
};

void sd3i_trails_destroy(struct trails *trails)
{
    free(trails->list.items);
    free(trails->buckets);
}

static sd3_ref *bucket_of(const struct trails *trails, uint32_t site, uint32_t loop)
{
    return &trails->buckets[hash_u64((uint64_t)loop << 32 | site) >> (64 - trails->bucket_bits)];
}

static void enter(struct trails *trails, size_t place)
{
    struct trail *trail = &trails->list.items[place];
    sd3_ref *bucket = bucket_of(trails, trail->site, trail->loop);
    trail->next_in_bucket = *bucket;
    *bucket = SD3_REF(place);
}

static bool make_room(struct trails *trails)
{
    if (trails->buckets && trails->list.count >> (trails->bucket_bits - 1) == 0)
        return true;
    unsigned bits = trails->buckets ? trails->bucket_bits + 1 : FIRST_BUCKET_BITS;
    sd3_ref *buckets = bits <= 32 ? calloc((size_t)1 << bits, sizeof *buckets) : NULL;
    if (!buckets)
        return false;
    free(trails->buckets);
    trails->buckets = buckets;
    trails->bucket_bits = bits;
    for (size_t place = 0; place < trails->list.count; place++)
        enter(trails, place);
    return true;
}

sd3_ref sd3i_trail_of(struct trails *trails, uint32_t site, uint32_t loop)
{
    for (sd3_ref ref = trails->buckets ? *bucket_of(trails, site, loop) : 0; ref;) {
        const struct trail *trail = &trails->list.items[SD3_REF_ID(ref)];
        if (trail->site == site && trail->loop == loop)
            return ref;
        ref = trail->next_in_bucket;
    }
    if (!make_room(trails) || !ARRAY_PUSH(trails->list, (struct trail){.site = site, .loop = loop}))
        return 0;
    enter(trails, trails->list.count - 1);
    return SD3_REF(trails->list.count - 1);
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

bool sd3i_trails_add(struct trails *sums, const struct trail *trail)
{
    sd3_ref ref = sd3i_trail_of(sums, trail->site, trail->loop);
    if (!ref)
        return false;
    struct trail *sum = &sums->list.items[SD3_REF_ID(ref)];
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
    for (size_t i = 0; i < more->trails.list.count; i++)
        if (!sd3i_trails_add(&sums->trails, &more->trails.list.items[i]))
            return false;
    for (uint32_t id = 0; id < more->sites.capacity; id++)
        if (!sd3i_movements_add_site(sums, id, more->sites.items[id]))
            return false;
    return true;
}

void sd3i_movements_destroy(struct movements *sums)
{
    sd3i_trails_destroy(&sums->trails);
    free(sums->sites.items);
}
