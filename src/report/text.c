/* text.c - the report for a person: a summary, then the loops by their share of the run. */
#include "report/formats.h"

#include "base/compiler.h"
#include "report/callers.h"
#include "report/explanation.h"
#include "report/footprints.h"
#include "report/locality.h"
#include "report/nests.h"
#include "report/pragmas.h"
#include "report/ranking.h"
#include "report/tasks.h"

#include <stdlib.h>

enum {
    MOST_EXPLAINED = 25,
    MOST_LISTED = 75
};

struct ranked_loop {
    const sd3_loop *loop;
    double share;
};

static void say_verdict_counts(struct page *page, const struct ranked_loop *loops, size_t count)
{
    static const sd3_verdict order[] = {SD3_PARALLEL, SD3_RENAMABLE, SD3_SERIAL, SD3_UNKNOWN};
    size_t counts[COUNT_OF(order)] = {0};
    size_t conditional[COUNT_OF(order)] = {0};
    for (size_t i = 0; i < count; i++) {
        counts[loops[i].loop->verdict]++;
        conditional[loops[i].loop->verdict] += loops[i].loop->conditional;
    }
    const char *separator = ":";
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (counts[order[i]]) {
            sd3i_say(page, "%s %zu %s", separator, counts[order[i]], sd3_verdict_name(order[i]));
            separator = ",";
        }
        if (conditional[order[i]])
            sd3i_say(page, " (%zu conditional)", conditional[order[i]]);
    }
}

static void say_summary(struct page *page, const sd3_ranking *ranking,
                        const struct ranked_loop *loops)
{
    const sd3_profile *profile = page->profile;
    if (!profile->complete) {
        sd3i_say(page,
                 "INCOMPLETE: the run or its trace was cut short, so no loop is called parallel.");
        sd3i_new_line(page, 0);
    }
    if (profile->has_gaps) {
        sd3i_say(
            page,
            "FOCUSED: counts, shares and verdicts are of the part of the run that was watched.");
        sd3i_new_line(page, 0);
    }
    sd3i_say_count(page, profile->loop_count, "loop", "loops");
    say_verdict_counts(page, loops, profile->loop_count);
    sd3i_say(page, ". ");
    sd3i_say_count(page, profile->accesses, "access", "accesses");
    sd3i_say(page, " from ");
    sd3i_say_count(page, profile->site_count, "site", "sites");
    if (profile->threads > 1)
        sd3i_say(page, " in %s threads, each analyzed on its own",
                 sd3i_group(profile->threads).text);
    sd3i_say(page, ".");
    sd3i_new_line(page, 0);
    sd3i_say_access_classes(page);
    sd3i_say_ranking(page, ranking);
    if (profile->loop_count) {
        sd3i_say(page, "Loops by share of the %s, inner loops included:",
                 ranking->by_work ? "work" : "accesses");
        sd3i_new_line(page, 0);
    }
}

static void say_heading(struct page *page, const struct ranked_loop *ranked)
{
    struct place place = sd3i_place_of_loop(ranked->loop);
    sd3i_new_line(page, 0);
    sd3i_say(page, "%5.1f%%  %-9s  ", 100 * ranked->share, sd3_verdict_name(ranked->loop->verdict));
    sd3i_say_place(page, &place);
    if (is_known(place.function))
        sd3i_say(page, " in %s", place.function);
    if (ranked->loop->conditional)
        sd3i_say(page, " (conditional)");
    if (ranked->loop->info.flags & SD3_LOOP_MACHINE_CODE)
        sd3i_say(page, " (machine code)");
}

static void say_trips(struct page *page, const sd3_loop *loop)
{
    sd3i_say_count(page, loop->iterations, "iteration", "iterations");
    if (loop->invocations > 1) {
        sd3i_say(page, " in ");
        sd3i_say_count(page, loop->invocations, "invocation", "invocations");
        sd3i_say(page, ", ");
        sd3i_say_count(page, loop->most_iterations, "in the longest", "in the longest");
    }
    if (page->profile->threads > 1) {
        sd3i_say(page, ", on ");
        sd3i_say_count(page, loop->threads, "thread", "threads");
    }
}

static void say_explained(struct page *page, const struct ranked_loop *ranked)
{
    say_heading(page, ranked);
    sd3i_new_line(page, LOOP_INDENT);
    say_trips(page, ranked->loop);
    sd3i_explain_loop(page, ranked->loop);
    sd3i_say_sections(page, ranked->loop);
    sd3i_new_line(page, 0);
}

static void say_rest(struct page *page, const struct ranked_loop *loops, size_t count)
{
    sd3i_new_line(page, 0);
    sd3i_say(page, "Smaller loops, in brief (--format json has all loops in full):");
    for (size_t i = MOST_EXPLAINED; i < count && i < MOST_LISTED; i++) {
        say_heading(page, &loops[i]);
        sd3i_say(page, ": ");
        sd3i_say_count(page, loops[i].loop->iterations, "iteration", "iterations");
    }
    if (count > MOST_LISTED) {
        sd3i_new_line(page, 0);
        sd3i_say(page, "... and ");
        sd3i_say_count(page, count - MOST_LISTED, "more loop", "more loops");
        say_verdict_counts(page, loops + MOST_LISTED, count - MOST_LISTED);
    }
    sd3i_new_line(page, 0);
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

static void say_closing(struct page *page)
{
    sd3i_new_line(page, 0);
    sd3i_say(page, "Verdicts hold for the inputs that were run; others may show more dependences.");
    sd3i_new_line(page, 0);
    if (has_code_without_lines(page->profile)) {
        sd3i_say(page, "Loops at offsets have no debug data that could be read: build with -g, or "
                       "install the debug package.");
        sd3i_new_line(page, 0);
    }
    if (!page->profile->regions) {
        sd3i_say(page, "--nests adds vectors, legal loop orders, callers and tasks, for all loops "
                       "or those of --loop.");
        sd3i_new_line(page, 0);
    }
    if (!page->profile->has_states) {
        sd3i_say(page, "--states shows how each loop uses the bytes of each variable and block.");
        sd3i_new_line(page, 0);
    }
}

bool sd3i_write_text(const struct report *report)
{
    const sd3_ranking *ranking = report->ranking;
    size_t count = report->chosen_count;
    struct ranked_loop *loops = calloc(count + 1, sizeof *loops);
    if (!loops)
        return false;
    for (size_t i = 0; i < count; i++)
        loops[i] = (struct ranked_loop){report->chosen[i]->loop, report->chosen[i]->share};

    struct page page = {
        .profile = report->profile, .output = report->output, .sources = report->sources};
    sd3i_say_pragmas(&page);
    say_summary(&page, ranking, loops);
    for (size_t i = 0; i < count && i < MOST_EXPLAINED; i++)
        say_explained(&page, &loops[i]);
    if (count > MOST_EXPLAINED)
        say_rest(&page, loops, count);
    sd3i_say_tasks(&page, ranking->by_work);
    if (count)
        say_closing(&page);
    free(loops);
    return !page.out_of_memory;
}
