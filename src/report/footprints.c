#include "report/footprints.h"

#include "base/compiler.h"
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FOOTPRINTS = 8,
    COLUMN_WIDTH = 13
};

/* Otherwise it is a heap block, or a local that the loop reaches through a pointer. */
static bool goes_by_its_own_name(const sd3_profile *profile, const sd3_footprint *footprint)
{
    const sd3_site *object = sd3_find_object(profile, footprint->object);
    return object && is_known(object->info.variable) &&
           ((object->info.flags & (SD3_SITE_VARIABLE | SD3_SITE_STATIC)) ||
            sd3_find_site(profile, footprint->site)->info.object == footprint->object);
}

const char *sd3i_footprint_name(const sd3_profile *profile, const sd3_footprint *footprint)
{
    if (goes_by_its_own_name(profile, footprint))
        return sd3_find_object(profile, footprint->object)->info.variable;
    const char *expression = sd3_find_site(profile, footprint->site)->info.variable;
    if (is_known(expression))
        return expression;
    return footprint->object ? "block" : "other";
}

static __uint128_t bytes_used(const sd3_footprint *footprint)
{
    return (__uint128_t)footprint->bytes[SD3_READ_ONLY] + footprint->bytes[SD3_WRITE_FIRST] +
           footprint->bytes[SD3_READ_WRITE];
}

static int by_bytes_used(const void *first, const void *second)
{
    const sd3_footprint *a = first, *b = second;
    if (bytes_used(a) != bytes_used(b))
        return bytes_used(a) > bytes_used(b) ? -1 : 1;
    int order = compare_u64(a->object, b->object);
    return order ? order : compare_u64(a->site, b->site);
}

static uint64_t mean(uint64_t total, const sd3_loop *loop)
{
    return (uint64_t)(((__uint128_t)total + loop->invocations / 2) / loop->invocations);
}

static void say_cell(struct page *page, uint64_t total, const sd3_loop *loop)
{
    uint64_t shown = mean(total, loop);
    sd3i_say(page, "%*s ", COLUMN_WIDTH - 1, total && !shown ? "<1" : sd3i_group(shown).text);
}

static void say_origin(struct page *page, const sd3_site *object)
{
    struct place place = sd3i_place_of_site(object);
    sd3i_say(page, " (%s at ",
             is_known(object->info.variable) ? object->info.variable : "allocated");
    sd3i_say_place(page, &place);
    sd3i_say(page, ")");
}

static void say_footprint(struct page *page, const sd3_loop *loop, const sd3_footprint *footprint)
{
    const sd3_site *object = sd3_find_object(page->profile, footprint->object);
    sd3i_new_line(page, LOOP_INDENT);
    if (!object)
        sd3i_say(page, "%*s ", COLUMN_WIDTH - 1, "-");
    for (size_t state = object ? SD3_NO_ACCESS : SD3_READ_ONLY; state < SD3_BYTE_STATES; state++)
        say_cell(page, footprint->bytes[state], loop);
    sd3i_say(page, " %s", sd3i_footprint_name(page->profile, footprint));
    if (object && !goes_by_its_own_name(page->profile, footprint))
        say_origin(page, object);
    if (mean(footprint->blocks, loop) > 1)
        sd3i_say(page, ", %s blocks", sd3i_group(mean(footprint->blocks, loop)).text);
}

static void say_header(struct page *page, const sd3_loop *loop)
{
    static const char *const titles[] = {"no access", "read only", "write first", "read/write"};
    sd3i_new_line(page, LOOP_INDENT);
    for (size_t state = 0; state < SD3_BYTE_STATES; state++)
        sd3i_say(page, "%*s ", COLUMN_WIDTH - 1, titles[state]);
    sd3i_say(page, " (bytes%s)", loop->invocations > 1 ? " in the mean invocation" : "");
}

void sd3i_say_footprints(struct page *page, const sd3_loop *loop)
{
    size_t count = loop->footprint_count;
    if (count == 0)
        return;
    sd3_footprint *ranked = malloc(count * sizeof *ranked);
    if (!ranked) {
        page->out_of_memory = true;
        return;
    }
    memcpy(ranked, loop->footprints, count * sizeof *ranked);
    qsort(ranked, count, sizeof *ranked, by_bytes_used);
    say_header(page, loop);
    for (size_t i = 0; i < count && i < MOST_FOOTPRINTS; i++)
        say_footprint(page, loop, &ranked[i]);
    sd3i_say_left_out(page, count, MOST_FOOTPRINTS, "smaller one", "smaller ones");
    free(ranked);
}
