/* text.c - the report for a person: a summary, then the loops that matter, the largest first. */
#include "report/formats.h"

#include "base/compiler.h"
#include "report/explanation.h"
#include "report/locality.h"
#include "report/loop_table.h"
#include "report/pragmas.h"
#include "report/similarity.h"
#include "report/summary.h"
#include "report/tasks.h"

#include <stdlib.h>

enum {
    MOST_EXPLAINED = 25, /* Besides those of the summary. */
    MOST_LISTED = 15,
    MOST_REASONS = 4,
    MOST_REASONS_ON_REQUEST = 100
};

/* The loops that are not explained. */
struct remainder {
    const sd3_prospect **loops;
    size_t count;
    bool lacks_reasons; /* One that is explained has more. */
};

/* The reader chose a few loops, either for the report or for the run. */
static bool is_close_up(const struct report *report)
{
    return (report->is_filtered || report->profile->has_gaps) &&
           report->chosen_count <= MOST_EXPLAINED;
}

static void explain_loops(struct page *page, const struct report *report,
                          const struct highlights *highlights, struct remainder *remainder)
{
    size_t most = is_close_up(report) ? MOST_REASONS_ON_REQUEST : MOST_REASONS;
    size_t highlighted = 0;
    for (size_t i = 0; i < report->chosen_count; i++) {
        const sd3_prospect *prospect = report->chosen[i];
        bool is_highlight =
            highlighted < highlights->count && highlights->loops[highlighted] == prospect;
        highlighted += is_highlight;
        if (report->is_filtered || is_highlight ||
            (i < MOST_EXPLAINED && !sd3i_is_trivial(report, prospect))) {
            remainder->lacks_reasons |= sd3i_explain_loop(page, report->ranking, prospect, most);
            sd3i_new_line(page, 0);
        } else {
            remainder->loops[remainder->count++] = prospect;
        }
    }
}

static void list_loops(struct page *page, const sd3_ranking *ranking,
                       const struct remainder *remainder)
{
    struct phrases phrases = {0};
    size_t listed = min_u64(remainder->count, MOST_LISTED), unlisted = remainder->count - listed;
    sd3i_new_line(page, 0);
    sd3i_say_paragraph(
        page, sd3i_phrase(
                  &phrases, "%s, which --min-share, --loop, --file or --verdict would explain:",
                  sd3i_phrase_count(&phrases, remainder->count, "smaller loop", "smaller loops")));
    sd3i_say_loop_table(page, ranking, remainder->loops, listed);
    if (unlisted)
        sd3i_say_paragraph(
            page, sd3i_phrase(&phrases, "... and %s more: %s", sd3i_group(unlisted).text,
                              sd3i_phrase_verdicts(&phrases, remainder->loops + listed, unlisted)));
    sd3i_release_phrases(page, &phrases);
}

static bool has_code_without_lines(const sd3_profile *profile)
{
    for (size_t i = 0; i < profile->loop_count; i++) {
        const sd3_loop_info *info = &profile->loops[i].info;
        if (info->flags & SD3_LOOP_MACHINE_CODE && !info->line)
            return true;
    }
    return false;
}

static void say_closing(struct page *page, const struct report *report,
                        const struct remainder *remainder)
{
    const sd3_profile *profile = page->profile;
    sd3i_new_line(page, 0);
    sd3i_say_similarity(page, report);
    sd3i_say_access_classes(page);
    sd3i_say_paragraph(
        page, "Verdicts hold for the inputs that were run; others may show more dependences.");
    if (remainder->lacks_reasons)
        sd3i_say_paragraph(page, is_close_up(report)
                                     ? "--format json has all that is left out here."
                                     : "--loop FILE:LINE shows more of a loop's reasons, and "
                                       "--format json has them all.");
    if (has_code_without_lines(profile))
        sd3i_say_paragraph(
            page, "Loops at offsets have no debug data that could be read: build with -g, or "
                  "install the debug package.");
    if (!profile->regions)
        sd3i_say_paragraph(
            page, "Profiling with --nests adds vectors, legal loop orders, callers and tasks.");
    if (!profile->has_states)
        sd3i_say_paragraph(
            page, "Profiling with --states adds how each loop uses each variable's bytes.");
}

bool sd3i_write_text(const struct report *report)
{
    struct remainder remainder = {calloc(report->chosen_count + 1, sizeof *remainder.loops)};
    if (!remainder.loops)
        return false;
    struct page page = {.profile = report->profile,
                        .output = report->output,
                        .sources = report->sources,
                        .has_color = report->options->color};
    struct highlights highlights = sd3i_say_summary(&page, report);
    sd3i_say_pragmas(&page, report);
    explain_loops(&page, report, &highlights, &remainder);
    if (remainder.count)
        list_loops(&page, report->ranking, &remainder);
    /* Filters choose loops, not calls; but with gaps, the calls are those of the chosen loops. */
    if (!report->is_filtered || report->profile->has_gaps)
        sd3i_say_tasks(&page, report->ranking->by_work);
    if (report->chosen_count)
        say_closing(&page, report, &remainder);
    free((void *)remainder.loops);
    free((void *)page.unquotable.items);
    return !page.out_of_memory;
}
