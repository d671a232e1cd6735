#include "report/explanation.h"

#include "report/evidence.h"
#include "report/formats.h"
#include "report/loop_table.h"
#include "report/pragmas.h"
#include "report/sections.h"

#include <string.h>

enum {
    MOST_INPUTS_OF_A_VERDICT = 6
};

static void say_heading(struct page *page, const sd3_ranking *ranking, const sd3_prospect *prospect)
{
    const sd3_loop *loop = prospect->loop;
    struct place place = sd3i_place_of_loop(loop), location = place;
    struct phrases phrases = {0};
    location.name = NULL;
    sd3i_start_heading(
        page, &place, sd3i_style_of_verdict(loop->verdict),
        sd3i_phrase(&phrases, "%s%s%s", sd3_verdict_name(loop->verdict),
                    loop->conditional ? " (conditional)" : "",
                    loop->info.flags & SD3_LOOP_MACHINE_CODE ? " (machine code)" : ""));
    sd3i_set_style(page, STYLE_STRONG);
    sd3i_say(page, "loop");
    if (is_known(place.file) && is_known(place.name) &&
        strcmp(place.name, sd3i_phrase_place(&phrases, &location)) != 0)
        sd3i_say(page, " %s", place.name);
    if (is_known(place.function))
        sd3i_say(page, " in %s", place.function);
    sd3i_say(page, " with %.1f%% of the %s", 100 * prospect->share,
             ranking->by_work ? "work" : "accesses");
    sd3i_set_style(page, STYLE_PLAIN);
    sd3i_release_phrases(page, &phrases);
}

static void say_loop_line(struct page *page, const sd3_loop *loop,
                          const struct diagnosis *diagnosis)
{
    struct place place = sd3i_place_of_loop(loop);
    const sd3_pragma *own = sd3i_pragma_of(page->profile, loop);
    const char *pragma = own && own->outcome == SD3_CONFIRMED ? NULL : diagnosis->pragma;
    sd3i_say_insertion(page, &place, pragma);
    if (!sd3i_quote_mark(page, (struct mark){place, diagnosis->trips})) {
        sd3i_say_line(page, diagnosis->trips);
        sd3i_excuse_source(page, &place);
    }
    uint32_t start = sd3i_first_column(page, &place);
    if (own) {
        sd3i_say_line(page, "it has a pragma already, which is ");
        sd3i_say(page, "%s", sd3_outcome_name(own->outcome));
    }
    if (pragma && *pragma == '#' && start && start < place.column)
        sd3i_say_line(page,
                      "note: the pragma must be on a line of its own, directly before the loop");
}

/* What the summary has no room for. */
static void say_prospect(struct page *page, const sd3_ranking *ranking,
                         const sd3_prospect *prospect)
{
    if (is_always_inner(prospect))
        sd3i_say_line(page, "note: it runs inside a parallel loop, which is the one to start with");
    if (!sd3i_is_worthwhile(ranking, prospect))
        return;
    if (prospect->is_short) {
        sd3i_say_line(page, "note: its invocations are too short for threads to pay");
    } else if (prospect->outer_trips < ranking->cores) {
        sd3i_say_line(page, "note: ");
        sd3i_say(page, "only %.3g iterations at a time, for %s cores", prospect->outer_trips,
                 sd3i_group(ranking->cores).text);
    }
}

static void say_inputs_with(struct page *page, const sd3_loop *loop, sd3_verdict verdict)
{
    size_t count = 0;
    for (const sd3_loop_run *run = loop->runs; run < loop->runs + loop->run_count; run++) {
        if (run->verdict != verdict || count++ >= MOST_INPUTS_OF_A_VERDICT)
            continue;
        if (count == 1) {
            sd3i_say_line(page, "");
            sd3i_say_styled(page, sd3i_style_of_verdict(verdict), sd3_verdict_name(verdict));
        }
        sd3i_say(page, "%s%s", count == 1 ? " with " : ", ",
                 page->profile->inputs[run->input].name);
    }
    if (count > MOST_INPUTS_OF_A_VERDICT)
        sd3i_say(page, " and %s more", sd3i_group(count - MOST_INPUTS_OF_A_VERDICT).text);
}

static void say_inputs(struct page *page, const sd3_loop *loop, const struct diagnosis *diagnosis)
{
    if (!loop->run_count)
        return;
    if (diagnosis->blocked_by) {
        sd3i_say_line(page, "blocked by input ");
        sd3i_say_styled(page, STYLE_STRONG, diagnosis->blocked_by->name);
    }
    for (int verdict = SD3_SERIAL; verdict >= SD3_PARALLEL; verdict--)
        say_inputs_with(page, loop, (sd3_verdict)verdict);
    if (loop->run_count < page->profile->input_count) {
        sd3i_say_line(page, "");
        sd3i_say_count(page, page->profile->input_count - loop->run_count, "other input",
                       "other inputs");
        sd3i_say(page, " did not run it");
    }
}

static void say_details(struct page *page, const struct reason *reason)
{
    if (reason->extent)
        sd3i_say_line(page, reason->extent);
    if (reason->input) {
        sd3i_say_line(page, "first seen with input ");
        sd3i_say(page, "%s", reason->input->name);
    }
    if (reason->witness[0]) {
        sd3i_say_line(page, "witness: ");
        sd3i_say(page, "%s", reason->witness[0]);
    }
    for (size_t i = 1; i < WITNESS_LINES && reason->witness[i]; i++) {
        sd3i_new_line(page, DETAIL_INDENT);
        sd3i_say(page, "%s", reason->witness[i]);
    }
    for (size_t i = 0; i < reason->note_count; i++)
        sd3i_say_line(page, reason->notes[i]);
    if (reason->remedy) {
        sd3i_say_line(page, "");
        sd3i_say_styled(page, STYLE_GOOD, "remedy:");
        sd3i_say(page, " %s", reason->remedy);
    }
}

static bool is_of_whole_loop(const sd3_loop *loop, const struct reason *reason)
{
    struct place place = sd3i_place_of_loop(loop);
    return reason->mark_count == 0 ||
           (reason->rule == RULE_EARLY_EXIT && sd3i_share_line(&reason->marks[0].place, &place) &&
            reason->marks[0].place.column == place.column);
}

/* Those about the loop as a whole, which stay under its heading. */
static void say_unmarked(struct page *page, const sd3_loop *loop, const struct reason *reasons,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_of_whole_loop(loop, &reasons[i]))
            continue;
        bool is_caution = reasons[i].rule == RULE_ROUNDING || reasons[i].rule == RULE_STACK;
        sd3i_say_line(page, is_caution ? "note: " : "");
        sd3i_say(page, "%s", reasons[i].message);
        say_details(page, &reasons[i]);
    }
}

/* A profile has only the lines of a variable in a register, but the source may tell the columns. */
static void say_note(struct page *page, const sd3_loop *loop, struct reason reason)
{
    for (size_t i = 0; reason.variable && i < reason.mark_count; i++)
        reason.marks[i].place.column =
            sd3i_find_column(page, &reason.marks[i].place, reason.variable->info.name);
    struct place place = reason.marks[reason.main_mark].place;
    if (!is_known(place.file))
        place = sd3i_place_of_loop(loop);
    if (!place.column)
        place.column = sd3i_first_column(page, &place);
    sd3i_start_heading(page, &place, STYLE_MARK, "note");
    sd3i_say(page, "%s", reason.message);
    sd3i_say_marks(page, reason.marks, reason.mark_count);
    say_details(page, &reason);
}

/* The others each have a heading that an editor can follow. */
static void say_marked(struct page *page, const sd3_loop *loop, const struct reason *reasons,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_of_whole_loop(loop, &reasons[i]))
            say_note(page, loop, reasons[i]);
}

bool sd3i_explain_loop(struct page *page, const sd3_ranking *ranking, const sd3_prospect *prospect,
                       size_t most)
{
    const sd3_loop *loop = prospect->loop;
    struct diagnosis diagnosis;
    page->out_of_memory |= !sd3i_diagnose(page->profile, loop, most, &diagnosis);
    say_heading(page, ranking, prospect);
    say_loop_line(page, loop, &diagnosis);
    say_unmarked(page, loop, diagnosis.remarks.items, diagnosis.remarks.count);
    say_prospect(page, ranking, prospect);
    say_unmarked(page, loop, diagnosis.reasons.items, diagnosis.reasons.count);
    say_inputs(page, loop, &diagnosis);
    say_marked(page, loop, diagnosis.reasons.items, diagnosis.reasons.count);
    say_marked(page, loop, diagnosis.remarks.items, diagnosis.remarks.count);
    for (size_t i = 0; i < diagnosis.omissions.count; i++) {
        sd3i_say_line(page, "... and ");
        sd3i_say(page, "%s", diagnosis.omissions.items[i].message);
    }
    bool is_cut = diagnosis.omissions.count > 0;
    sd3i_forget_diagnosis(&diagnosis);
    page->owes_gap = true;
    sd3i_say_sections(page, loop);
    page->owes_gap = false;
    return is_cut;
}

void sd3i_say_advice(struct page *page, const sd3_loop *loop)
{
    struct diagnosis diagnosis;
    page->out_of_memory |= !sd3i_diagnose(page->profile, loop, 0, &diagnosis);
    sd3i_say_lines(page, DETAIL_INDENT, diagnosis.pragma);
    say_unmarked(page, loop, diagnosis.remarks.items, diagnosis.remarks.count);
    sd3i_forget_diagnosis(&diagnosis);
}
