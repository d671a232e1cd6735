#include "regions/readers.h"

#include "resources/account.h"

static size_t box_size(uint32_t depth)
{
    return sizeof(struct box) + depth * sizeof(struct bounds);
}

/* What sets a reader apart from others of its site whose trails have the same loops. */
static uint64_t standing_of(const struct reader_setting *setting, const struct trail *trail,
                            struct mark mark)
{
    if (is_carried(setting->lineage, trail, mark))
        return UINT32_MAX;
    return trail->child && sibling_on(setting->pairs, setting->lineage, trail) ? trail->child : 0;
}

static bool have_same_way(const struct trail *a, const struct trail *b)
{
    return a->level == b->level && a->call == b->call &&
           memcmp(a->loops, b->loops, sizeof a->loops) == 0;
}

/* Gives `newer` a box around both. It takes over one of theirs if that has the right loops. */
static bool enclose(struct reader *newer, const struct trail *trail, struct reader *older,
                    struct bounds *indices)
{
    for (uint32_t k = 0; k < trail->depth; k++)
        widen(&indices[k], indices_of(trail, newer, k));
    if (!newer->box) {
        newer->box = older->box;
        older->box = NULL;
    }
    if (!newer->box || newer->box->depth < trail->depth) {
        sd3i_free(newer->box);
        newer->box = sd3i_malloc(box_size(trail->depth));
        if (!newer->box)
            return false;
    }
    *newer->box = (struct box){trail->level, trail->depth};
    for (uint32_t k = 0; k < trail->depth; k++)
        newer->box->indices[k] = indices[k];
    return true;
}

/* If they are alike, `older` is left with no node. */
static bool try_merge(struct reader *newer, struct reader *older, struct reader_setting *setting)
{
    if (mark_site(older->mark) != mark_site(newer->mark))
        return true;
    struct lineage *lineage = setting->lineage;
    const struct trail *past = trail_of(lineage, older->mark.node);
    struct trail saved;
    if (older->mark.node != newer->mark.node &&
        older->mark.node % TRAIL_SLOTS == newer->mark.node % TRAIL_SLOTS) {
        saved = *past;
        past = &saved;
    }
    const struct trail *trail = trail_of(lineage, newer->mark.node);
    if ((past != trail && !have_same_way(past, trail)) ||
        standing_of(setting, past, older->mark) != standing_of(setting, trail, newer->mark))
        return true;

    struct bounds indices[SD3_MAX_NEST_DEPTH];
    for (uint32_t k = 0; k < trail->depth; k++)
        indices[k] = indices_of(past, older, k);
    if (trail->depth && !enclose(newer, trail, older, indices))
        return false;
    if (older->box)
        sd3i_free(older->box);
    release_node(lineage, older->mark.node);
    *older = (struct reader){0};
    return true;
}

/* Sorting by a digest brings together the readers that may be alike. */
static bool merge_alike(struct readers *readers, struct reader_setting *setting)
{
    if (readers->count == 2)
        return try_merge(&readers->items[1], &readers->items[0], setting);
    if (!ARRAY_RESERVE(setting->scratch, readers->count))
        return false;
    struct keyed *sorted = setting->scratch.items;
    for (uint32_t i = 0; i < readers->count; i++) {
        struct mark mark = readers->items[i].mark;
        const struct trail *trail = trail_of(setting->lineage, mark.node);
        uint64_t digest = hash_u64(trail->digest + standing_of(setting, trail, mark));
        sorted[i] =
            (struct keyed){(uint64_t)mark_site(mark) << (64 - SITE_BITS) | digest >> SITE_BITS,
                           &readers->items[i]};
    }
    sort_by_key(sorted, readers->count);
    for (uint32_t i = 1; i < readers->count; i++) {
        if (sorted[i].key != sorted[i - 1].key)
            continue;
        struct reader *a = sorted[i - 1].item, *b = sorted[i].item;
        sorted[i].item = a < b ? b : a;
        if (!try_merge(sorted[i].item, a < b ? a : b, setting))
            return false;
    }
    return true;
}

bool sd3i_readers_make_room(struct readers *readers, struct reader_setting *setting)
{
    bool merged = readers->count < 2 || merge_alike(readers, setting);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < readers->count; i++)
        if (readers->items[i].mark.node)
            readers->items[kept++] = readers->items[i];
    readers->count = kept;
    if (!merged || (readers->capacity && kept <= readers->capacity / 2))
        return merged;

    uint32_t capacity = kept ? 2 * kept : 1;
    struct reader *items =
        capacity > kept ? sd3i_reallocarray(readers->items, capacity, sizeof *items) : NULL;
    if (items)
        *readers = (struct readers){items, kept, capacity};
    return items;
}

bool sd3i_readers_copy(struct readers *copy, const struct readers *readers, struct lineage *lineage)
{
    if (!readers->count)
        return true;
    copy->items = sd3i_reallocarray(NULL, readers->count, sizeof *copy->items);
    if (!copy->items)
        return false;
    for (copy->capacity = readers->count; copy->count < readers->count; copy->count++) {
        struct reader reader = readers->items[copy->count];
        if (reader.box) {
            struct box *box = sd3i_malloc(box_size(reader.box->depth));
            if (!box)
                return false;
            reader.box = memcpy(box, reader.box, box_size(reader.box->depth));
        }
        retain_node(lineage, reader.mark.node);
        copy->items[copy->count] = reader;
    }
    return true;
}
