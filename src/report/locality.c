/* locality.c - locality in the text report. */
#include "report/locality.h"

#include "base/compiler.h"
#include "report/formats.h"
#include "report/nests.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_NAMES = 4
};

/* The sites with the most accesses, in that order. No two would read the same. */
struct shortlist {
    const sd3_access_pattern *items[MOST_NAMES];
    size_t count;
    bool has_more;
};

static bool same_variable(const sd3_profile *profile, uint32_t first, uint32_t second)
{
    const char *a = sd3_find_site(profile, first)->info.variable;
    const char *b = sd3_find_site(profile, second)->info.variable;
    return is_known(a) && is_known(b) && strcmp(a, b) == 0;
}

static void offer(const sd3_profile *profile, struct shortlist *list,
                  const sd3_access_pattern *pattern)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->stride == pattern->stride &&
            same_variable(profile, list->items[i]->site, pattern->site))
            return;
    list->has_more |= list->count == MOST_NAMES;
    size_t place = list->count;
    list->count += list->count < MOST_NAMES;
    for (; place > 0 && list->items[place - 1]->accesses < pattern->accesses; place--)
        if (place < MOST_NAMES)
            list->items[place] = list->items[place - 1];
    if (place < MOST_NAMES)
        list->items[place] = pattern;
}

static void say_names(struct page *page, const struct shortlist *list, bool with_strides)
{
    for (size_t i = 0; i < list->count; i++) {
        const sd3_site *site = sd3_find_site(page->profile, list->items[i]->site);
        struct place place = sd3i_place_of_site(site);
        sd3i_say(page, "%s", i ? ", " : "");
        if (is_known(site->info.variable))
            sd3i_say(page, "%s", site->info.variable);
        else
            sd3i_say_place(page, &place);
        if (with_strides)
            sd3i_say(page, " (%" PRId64 " bytes)", list->items[i]->stride);
    }
    sd3i_say(page, "%s", list->has_more ? ", ..." : "");
}

/* One stretch of a line: the sites that move so, or that have that reuse. */
struct heading {
    const char *words;
    sd3_movement movement;
    uint32_t reuse;
    uint32_t unless;
};

static bool belongs(const struct heading *heading, const sd3_access_pattern *pattern)
{
    return heading->reuse ? (pattern->reuse & (heading->reuse | heading->unless)) == heading->reuse
                          : pattern->movement == heading->movement;
}

static void say_by_heading(struct page *page, const sd3_loop_locality *locality, const char *title,
                           const struct heading *headings, size_t count)
{
    bool has_begun = false;
    for (const struct heading *heading = headings; heading < headings + count; heading++) {
        struct shortlist list = {0};
        for (size_t i = 0; i < locality->pattern_count; i++)
            if (belongs(heading, &locality->patterns[i]))
                offer(page->profile, &list, &locality->patterns[i]);
        if (list.count == 0)
            continue;
        if (!has_begun)
            sd3i_say_line(page, title);
        sd3i_say(page, "%s%s ", has_begun ? "; " : " ", heading->words);
        say_names(page, &list, heading->movement == SD3_MOVEMENT_CONSTANT);
        has_begun = true;
    }
}

static void say_order(struct page *page, const sd3_reordering *reordering)
{
    uint32_t moved[SD3_MAX_ORDER_DEPTH];
    size_t count = 0;
    for (size_t i = 0; i < reordering->depth; i++)
        if (reordering->loops[i] != reordering->written[i])
            moved[count++] = reordering->written[i];
    if (count == 2) {
        sd3i_say(page, "%s %s and %s", reordering->ruling.legal ? "swap" : "swapping",
                 sd3i_loop_label(page, moved[0]), sd3i_loop_label(page, moved[1]));
        return;
    }
    sd3i_say(page, "%s as ", reordering->ruling.legal ? "reorder" : "reordering");
    for (size_t i = 0; i < reordering->depth; i++)
        sd3i_say(page, "%s%s", i ? ", " : "(", sd3i_loop_label(page, reordering->loops[i]));
    sd3i_say(page, ")");
}

static void say_improved(struct page *page, const sd3_reordering *reordering, sd3_movement movement,
                         const char *words)
{
    struct shortlist list = {0};
    for (size_t i = 0; i < reordering->improved_count; i++) {
        const sd3_access_pattern *pattern = sd3_find_pattern(
            page->profile, reordering->loops[reordering->depth - 1], reordering->improved[i]);
        if (pattern->movement == movement)
            offer(page->profile, &list, pattern);
    }
    if (list.count == 0)
        return;
    sd3i_say(page, ", and ");
    say_names(page, &list, false);
    sd3i_say(page, " %s %s", list.count > 1 ? "become" : "becomes", words);
}

static void say_gain(struct page *page, double gain)
{
    const double noticeable = 1.1;
    if (gain >= noticeable)
        sd3i_say(page, " (an estimated %.1fx lower cache cost)", gain);
    else if (gain > 0 && gain * noticeable <= 1)
        sd3i_say(page, " (but an estimated %.1fx higher cache cost)", 1 / gain);
}

static const char *objection_to(sd3_refusal_kind kind)
{
    if (kind == SD3_REFUSAL_DEPENDENCE || kind == SD3_REFUSAL_VARIABLE ||
        kind == SD3_REFUSAL_HAZARD)
        return "is illegal";
    return kind == SD3_REFUSAL_IMPERFECT || kind == SD3_REFUSAL_BOUNDS ? "cannot be done as written"
                                                                       : "is not known to be legal";
}

static void say_reordering(struct page *page, const sd3_reordering *reordering)
{
    sd3i_say_line(page, "");
    say_order(page, reordering);
    if (!reordering->ruling.legal) {
        sd3i_say(page, " would help");
        say_gain(page, reordering->gain);
        sd3i_say(page, ", but %s:", objection_to(reordering->ruling.refusal.kind));
        sd3i_new_line(page, DETAIL_INDENT);
        sd3i_say(page, "%s", reordering->ruling.refusal.reason);
        return;
    }
    sd3i_say(page, ": legal");
    if (reordering->parallel_outermost)
        sd3i_say(page, ", and the parallel loop %s goes outermost",
                 sd3i_loop_label(page, reordering->loops[0]));
    say_improved(page, reordering, SD3_MOVEMENT_UNIT, "unit-stride");
    say_improved(page, reordering, SD3_MOVEMENT_FIXED, "fixed");
    say_gain(page, reordering->gain);
    sd3i_say_notes(page, reordering->ruling.notes);
    if (reordering->serial_outermost) {
        sd3i_new_line(page, DETAIL_INDENT);
        sd3i_say(page, "note: the parallel loop %s moves inside %s, where threads pay less",
                 sd3i_loop_label(page, reordering->written[0]),
                 sd3i_loop_label(page, reordering->loops[0]));
    }
}

void sd3i_say_locality(struct page *page, const sd3_loop *loop)
{
    static const struct heading movements[] = {{"irregular", SD3_MOVEMENT_IRREGULAR},
                                               {"constant", SD3_MOVEMENT_CONSTANT},
                                               {"unit", SD3_MOVEMENT_UNIT},
                                               {"fixed", SD3_MOVEMENT_FIXED}};
    static const struct heading reuses[] = {
        {"self-temporal", .reuse = SD3_REUSE_SELF_TEMPORAL},
        {"self-spatial", .reuse = SD3_REUSE_SELF_SPATIAL},
        {"group-temporal", .reuse = SD3_REUSE_GROUP_TEMPORAL},
        {"group-spatial", .reuse = SD3_REUSE_GROUP_SPATIAL, .unless = SD3_REUSE_GROUP_TEMPORAL}};
    if (!page->profile->locality)
        return;
    const sd3_loop_locality *locality =
        &page->profile->locality->loops[loop - page->profile->loops];
    say_by_heading(page, locality, "strides:", movements, COUNT_OF(movements));
    say_by_heading(page, locality, "reuse:", reuses, COUNT_OF(reuses));
    for (size_t i = 0; i < locality->reordering_count; i++)
        say_reordering(page, &locality->reorderings[i]);
}

void sd3i_say_access_classes(struct page *page)
{
    if (!page->profile->locality || page->profile->accesses == 0)
        return;
    const sd3_access_classes *run = &page->profile->locality->run;
    double percent = (double)page->profile->accesses / 100;
    sd3i_say(
        page, "Of the accesses, %.1f%% follow a stride, %.1f%% stay put and %.1f%% do neither.",
        (double)run->strided / percent, (double)run->fixed / percent, (double)run->point / percent);
    sd3i_new_line(page, 0);
}
