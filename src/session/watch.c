#include "session/watch.h"

#include "base/compiler.h"
#include "resources/account.h"

/* `change` is 1 or -1. */
static void count_nearby(struct watch *watch, struct range range, uint32_t change)
{
    watch->changes++;
    uint64_t first = (range.first - min_u64(range.first, WATCH_MARGIN)) / WATCH_SLOT_BYTES;
    uint64_t count = min_u64(range.last / WATCH_SLOT_BYTES - first + 1, WATCH_SLOTS);
    for (uint64_t i = 0; i < count; i++)
        watch->nearby[(first + i) % WATCH_SLOTS] += change;
}

static bool add(struct watch *watch, struct range range, sd3_ref object)
{
    struct watched *variable = (struct watched *)watch->spare;
    if (variable)
        watch->spare = variable->interval.child[0];
    else
        variable = sd3i_malloc(sizeof *variable);
    if (!variable)
        return false;
    *variable = (struct watched){.interval.range = range, .object = object};
    sd3i_interval_insert(&watch->variables, &variable->interval);
    count_nearby(watch, range, 1);
    return true;
}

static struct watched *any_in(const struct watch *watch, struct range range)
{
    struct interval *node = watch->variables;
    while (node && !ranges_overlap(node->range, range))
        node = node->child[range.first > node->range.last];
    return (struct watched *)node;
}

bool sd3i_watch_assign(struct watch *watch, struct range range, sd3_ref object)
{
    for (struct watched *old; (old = any_in(watch, range));) {
        struct range had = old->interval.range;
        sd3_ref owner = old->object;
        sd3i_interval_remove(&watch->variables, &old->interval);
        count_nearby(watch, had, UINT32_MAX);
        old->interval.child[0] = watch->spare;
        watch->spare = &old->interval;
        if ((had.first < range.first &&
             !add(watch, (struct range){had.first, range.first - 1}, owner)) ||
            (had.last > range.last && !add(watch, (struct range){range.last + 1, had.last}, owner)))
            return false;
    }
    return !object || add(watch, range, object);
}

void sd3i_watch_destroy(struct watch *watch)
{
    sd3i_watch_assign(watch, (struct range){0, UINT64_MAX}, 0);
    for (struct interval *node; (node = watch->spare); sd3i_free(node))
        watch->spare = node->child[0];
}
