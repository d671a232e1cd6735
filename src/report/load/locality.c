/* locality.c - loading strides, reuse and the orders that would suit the cache. */
#include "report/load/parts.h"

#include "report/load/words.h"

static sd3_access_classes read_classes(const struct field *record)
{
    struct field field = sd3i_field(record, "access_classes");
    sd3_access_classes classes = {sd3i_read_u64(&field, "fixed")};
    classes.strided = sd3i_read_u64(&field, "strided");
    classes.point = sd3i_read_u64(&field, "point");
    classes.lines = sd3i_read_fraction(record, "access_lines");
    return classes;
}

static void load_classes(const struct field *item, void *target, const void *context)
{
    (void)context;
    *(sd3_access_classes *)target = read_classes(item);
}

static void load_pattern(const struct field *item, void *target, const void *context)
{
    (void)context;
    const size_t site_count = profile_of(item)->site_count;
    sd3_access_pattern *pattern = target;
    pattern->site = sd3i_need_index(item, "site", site_count);
    sd3i_demand(item, "site", !item->index || pattern[-1].site < pattern->site, "is out of order");
    pattern->movement = sd3i_need_word(item, "movement", movement_word);
    pattern->stride = sd3i_read_i64(item, "stride");
    pattern->reuse = sd3i_read_words(item, "reuse", sd3_reuse_name);
    sd3_ref group = sd3i_read_ref(item, "group", site_count);
    pattern->group = group ? SD3_REF_ID(group) : pattern->site;
    pattern->accesses = sd3i_read_u64(item, "accesses");
    pattern->iterations = sd3i_read_u64(item, "iterations");
    pattern->steps = sd3i_read_u64(item, "steps");
    pattern->changes = sd3i_read_u64(item, "changes");
    pattern->lines = sd3i_read_fraction(item, "lines");
}

/* As written, the loops are those of the nest, or an imperfect pair. */
static void load_reordering(const struct field *item, void *target, const void *context)
{
    const sd3_nest_legality *legality = context;
    sd3_reordering *reordering = target;
    uint32_t depth = sd3i_read_loop_list(item, "loops", reordering->loops, SD3_MAX_ORDER_DEPTH);
    bool fits = legality->inner && (depth == 2 || (depth > 2 && depth <= legality->depth));
    for (uint32_t i = 0; fits && i < depth; i++) {
        reordering->written[i] = i == 1 ? SD3_REF_ID(legality->inner) : legality->loops[i];
        uint32_t place = 0;
        while (place < depth && reordering->loops[place] != reordering->written[i])
            place++;
        fits = place < depth;
    }
    sd3i_demand(item, "loops", fits, "must be the first loops of the nest, in some order");
    reordering->depth = depth;
    reordering->ruling = sd3i_read_ruling(item);
    reordering->gain = sd3i_read_fraction(item, "gain");
    reordering->parallel_outermost = sd3i_read_boolean(item, "parallel_outermost");
    reordering->serial_outermost = sd3i_read_boolean(item, "serial_outermost");
    LOAD_ITEMS(item, "improved", reordering->improved, reordering->improved_count, sd3i_load_index,
               &profile_of(item)->site_count);
}

static void load_loop_locality(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_loop_locality *locality = target;
    LOAD_ITEMS(item, "patterns", locality->patterns, locality->pattern_count, load_pattern, NULL);
    LOAD_ITEMS(item, "reorderings", locality->reorderings, locality->reordering_count,
               load_reordering, profile_of(item)->loops[item->index].detail->legality);
}

static void check_improved(const struct field *loop, const sd3_reordering *reordering)
{
    for (size_t i = 0; i < reordering->improved_count; i++)
        sd3i_demand(loop, "reorderings",
                    sd3_find_pattern(profile_of(loop), reordering->loops[reordering->depth - 1],
                                     reordering->improved[i]) != NULL,
                    "improve site %u, which has no pattern in their last loop",
                    reordering->improved[i]);
}

void sd3i_load_locality(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    if (!profile->regions || !sd3i_has_field(root, "access_classes"))
        return;
    sd3_locality *locality = sd3i_load_allocate(root, 1, sizeof *locality);
    if (!locality)
        return;
    size_t count;
    locality->run = read_classes(root);
    LOAD_ITEMS(root, "sites", locality->sites, count, load_classes, NULL);
    LOAD_ITEMS(root, "loops", locality->loops, count, load_loop_locality, NULL);
    profile->locality = locality;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < locality->loops[i].reordering_count; k++)
            check_improved(RECORD_AT(root, "loops", i), &locality->loops[i].reorderings[k]);
}
