#include "report/summary.h"

#include "base/compiler.h"
#include "report/loop_table.h"
#include "report/pragmas.h"

#include "report/warnings.h"
#include <string.h>

enum {
    SCREEN_HEIGHT = 23,
    LINES_AROUND_ROWS = 7, /* Two blank ones, the titles, and up to four of footnotes. */
    MOST_PARALLEL = 6,
    MOST_BLOCKED = 4,
    SMALL_PROFILE = 12 /* Loops. */
};

static const double least_share = 0.01;

/* With gaps, the reader chose the loops. One with no file comes from a bare trace, whose shares may
   mean little. */
bool sd3i_is_trivial(const struct report *report, const sd3_prospect *prospect)
{
    return !report->is_filtered && !report->profile->has_gaps &&
           report->profile->loop_count > SMALL_PROFILE && is_known(prospect->loop->info.file) &&
           prospect->share < least_share;
}

static void say_warnings(struct page *page, struct phrases *phrases)
{
    struct warnings warnings = sd3i_find_warnings(page->profile, phrases);
    for (size_t i = 0; i < warnings.count; i++) {
        sd3i_say_styled(page, STYLE_BAD, warnings.items[i].word);
        sd3i_say(page, " ");
        sd3i_say_paragraph(page, warnings.items[i].text);
    }
}

static void say_counts(struct page *page, struct phrases *phrases, const struct report *report)
{
    const sd3_profile *profile = page->profile;
    const char *loops = sd3i_phrase_count(phrases, profile->loop_count, "loop", "loops");
    if (report->is_filtered)
        loops = sd3i_phrase(phrases, "The filters keep %s of %s",
                            report->chosen_count ? sd3i_group(report->chosen_count).text : "none",
                            loops);
    if (report->chosen_count)
        loops = sd3i_phrase(phrases, "%s: %s", loops,
                            sd3i_phrase_verdicts(phrases, report->chosen, report->chosen_count));
    const char *threads = profile->threads > 1
                              ? sd3i_phrase(phrases, " in %s threads, each analyzed on its own",
                                            sd3i_group(profile->threads).text)
                              : "";
    const char *accesses =
        sd3i_phrase(phrases, "%s from %s%s.",
                    sd3i_phrase_count(phrases, profile->accesses, "access", "accesses"),
                    sd3i_phrase_count(phrases, profile->site_count, "site", "sites"), threads);
    if (strlen(loops) + strlen(". ") + strlen(accesses) <= SCREEN_WIDTH)
        sd3i_say(page, "%s. ", loops);
    else
        sd3i_say_paragraph(page, sd3i_phrase(phrases, "%s.", loops));
    sd3i_say_paragraph(page, accesses);
    if (profile->input_count)
        sd3i_say_paragraph(
            page,
            sd3i_phrase(phrases,
                        "Merged from %s: a loop is parallel only if it is with all that ran it.",
                        sd3i_phrase_count(phrases, profile->input_count, "input", "inputs")));
    sd3i_say_pragma_counts(page);
}

static bool has_loop(const sd3_prospect *const *loops, size_t count, const sd3_prospect *loop)
{
    for (size_t i = 0; i < count; i++)
        if (loops[i] == loop)
            return true;
    return false;
}

static void offer(struct highlights *picked, size_t room, const sd3_prospect *prospect)
{
    if (picked->count < room && !has_loop(picked->loops, picked->count, prospect))
        picked->loops[picked->count++] = prospect;
}

static void offer_gains(struct highlights *picked, size_t room, const struct report *report,
                        const sd3_prospect *const *ranked, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (sd3i_is_worthwhile(report->ranking, ranked[i]) &&
            has_loop(report->chosen, report->chosen_count, ranked[i]))
            offer(picked, room, ranked[i]);
}

/* First those that would gain most, then the largest outside parallel loops, then the largest. */
static struct highlights pick_loops(const struct report *report, size_t room)
{
    const sd3_ranking *ranking = report->ranking;
    struct highlights picked = {0}, sorted = {0};
    offer_gains(&picked, room, report, ranking->parallel,
                min_u64(ranking->parallel_count, MOST_PARALLEL));
    offer_gains(&picked, room, report, ranking->blocked,
                min_u64(ranking->blocked_count, MOST_BLOCKED));
    for (size_t i = 0; i < report->chosen_count; i++)
        if (report->chosen[i]->outer_share >= least_share)
            offer(&picked, room, report->chosen[i]);
    for (size_t i = 0; i < report->chosen_count; i++)
        if (i == 0 || !sd3i_is_trivial(report, report->chosen[i]))
            offer(&picked, room, report->chosen[i]);
    for (size_t i = 0; i < report->chosen_count; i++)
        if (has_loop(picked.loops, picked.count, report->chosen[i]))
            offer(&sorted, room, report->chosen[i]);
    return sorted;
}

static void say_footnotes(struct page *page, struct phrases *phrases, const sd3_ranking *ranking,
                          const struct highlights *highlights)
{
    bool has_parallel = false, has_blocked = false;
    for (size_t i = 0; i < highlights->count; i++) {
        bool is_parallel = highlights->loops[i]->loop->verdict == SD3_PARALLEL;
        has_parallel |= is_parallel;
        has_blocked |= !is_parallel && sd3i_is_worthwhile(ranking, highlights->loops[i]);
    }
    const char *shares = sd3i_phrase(phrases, "Shares of the %s include inner loops.",
                                     ranking->by_work ? "work" : "accesses");
    if (!has_parallel && !has_blocked) {
        sd3i_say_paragraph(page, shares);
        return;
    }
    sd3i_say_paragraph(page,
                       sd3i_phrase(phrases, "%s Speed-ups are estimates for %s.", shares,
                                   sd3i_phrase_count(phrases, ranking->cores, "core", "cores")));
    if (ranking->parallel_count) {
        sd3i_say(page, "All parallel loops together: ");
        sd3i_say_styled(page, STYLE_STRONG, sd3i_phrase(phrases, "%.2fx", ranking->speedup));
        sd3i_say(page, ", from %.1f%% of the %s.", 100 * ranking->share,
                 ranking->by_work ? "work" : "accesses");
        sd3i_new_line(page, 0);
    }
    if (has_blocked)
        sd3i_say_paragraph(page,
                           ranking->parallel_count
                               ? "In brackets: the speed-up if that loop were made parallel too."
                               : "In brackets: the speed-up if that loop were made parallel.");
}

struct highlights sd3i_say_summary(struct page *page, const struct report *report)
{
    struct phrases phrases = {0};
    say_warnings(page, &phrases);
    say_counts(page, &phrases, report);
    size_t room = SCREEN_HEIGHT - min_u64(page->line + LINES_AROUND_ROWS, SCREEN_HEIGHT - 1);
    struct highlights highlights = pick_loops(report, min_u64(room, MOST_SUMMARY_ROWS));
    if (highlights.count) {
        sd3i_new_line(page, 0);
        sd3i_say_loop_table(page, report->ranking, highlights.loops, highlights.count);
        sd3i_new_line(page, 0);
        say_footnotes(page, &phrases, report->ranking, &highlights);
    }
    sd3i_release_phrases(page, &phrases);
    return highlights;
}
