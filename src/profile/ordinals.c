/*
 * ordinals.c - what tells apart the sites, or the loops, that are described alike, as in a macro.
 * They are counted among all that were declared, so a run that reaches only some numbers them as
 * any other run does.
 */
#include "base/text.h"
#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

static int compare_sites(const struct tally *tally, uint32_t a, uint32_t b)
{
    const sd3_site_info *x = &tally_site(tally, a)->info, *y = &tally_site(tally, b)->info;
    ORDER_BY(x->line, y->line);
    ORDER_BY(x->column, y->column);
    ORDER_BY(x->object, y->object);
    ORDER_BY(x->loop, y->loop);
    ORDER_BY(x->update, y->update);
    int order = compare_texts(x->name, y->name);
    order = order ? order : compare_texts(x->variable, y->variable);
    order = order ? order : compare_texts(x->function, y->function);
    return order ? order : compare_texts(x->file, y->file);
}

/* A loop's function is that of whichever copy came first. */
static int compare_loops(const struct tally *tally, uint32_t a, uint32_t b)
{
    const sd3_loop_info *x = &tally->loops.items[a].totals.info,
                        *y = &tally->loops.items[b].totals.info;
    ORDER_BY(x->line, y->line);
    ORDER_BY(x->column, y->column);
    int order = compare_texts(x->name, y->name);
    order = order || x->line ? order : compare_texts(x->function, y->function);
    return order ? order : compare_texts(x->file, y->file);
}

struct order {
    const struct tally *tally;
    int (*compare)(const struct tally *tally, uint32_t a, uint32_t b);
};

static int compare_ids(const void *first, const void *second, void *context)
{
    const struct order *by = context;
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    int order = by->compare(by->tally, a, b);
    return order ? order : compare_u64(a, b);
}

static void count_peers(struct order by, uint32_t *ids, uint32_t count, struct ordinal *ordinals)
{
    qsort_r(ids, count, sizeof *ids, compare_ids, &by);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by.compare(by.tally, ids[first], ids[end]) == 0)
            end++;
        for (uint32_t i = first; i < end; i++)
            ordinals[ids[i]] = (struct ordinal){i - first, end - first - 1};
    }
}

bool sd3i_draft_ordinals(struct draft *draft)
{
    const struct tally *tally = draft->tally;
    draft->site_ordinals = calloc(tally->sites.capacity + 1, sizeof(struct ordinal));
    draft->loop_ordinals = calloc(tally->loops.capacity + 1, sizeof(struct ordinal));
    uint32_t *ids = calloc(max_u64(tally->sites.capacity, tally->loops.capacity) + 1, sizeof *ids);
    bool done = draft->site_ordinals && draft->loop_ordinals && ids;
    if (done) {
        uint32_t count = 0;
        for (uint32_t id = 0; id < tally->sites.capacity; id++)
            if (tally_site(tally, id)->info.name || tally_site(tally, id)->info.file)
                ids[count++] = id;
        count_peers((struct order){tally, compare_sites}, ids, count, draft->site_ordinals);
        count = 0;
        for (uint32_t id = 0; id < tally->loops.capacity; id++)
            if (tally->loops.items[id].totals.info.name || tally->loops.items[id].totals.info.file)
                ids[count++] = id;
        count_peers((struct order){tally, compare_loops}, ids, count, draft->loop_ordinals);
    }
    free(ids);
    return done;
}
