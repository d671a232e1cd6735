#include "report/pragmas.h"

#include "report/evidence.h"

enum {
    MOST_FINDINGS = 5
};

const sd3_pragma *sd3i_pragma_of(const sd3_profile *profile, const sd3_loop *loop)
{
    const sd3_pragma *worst = NULL;
    for (size_t i = 0; i < profile->pragma_count; i++) {
        const sd3_pragma *pragma = &profile->pragmas[i];
        if (pragma->loop == SD3_REF(loop->id) && (!worst || pragma->outcome > worst->outcome))
            worst = pragma;
    }
    return worst;
}

void sd3i_say_pragma_counts(struct page *page)
{
    const sd3_profile *profile = page->profile;
    if (profile->pragma_count == 0)
        return;
    size_t counts[SD3_REFUTED + 1] = {0};
    for (size_t i = 0; i < profile->pragma_count; i++)
        counts[profile->pragmas[i].outcome]++;
    sd3i_say_count(page, profile->pragma_count, "OpenMP loop pragma", "OpenMP loop pragmas");
    sd3i_say(page, ": ");
    sd3i_set_style(page, counts[SD3_REFUTED] ? STYLE_BAD : STYLE_PLAIN);
    sd3i_say(page, "%zu refuted", counts[SD3_REFUTED]);
    sd3i_set_style(page, STYLE_PLAIN);
    sd3i_say(page, ", %zu undecided, %zu confirmed.", counts[SD3_UNDECIDED], counts[SD3_CONFIRMED]);
    sd3i_new_line(page, 0);
}

static void say_finding(struct page *page, const sd3_finding *finding)
{
    const sd3_dependence *dependence = finding->dependence;
    if (dependence)
        sd3i_say_accesses(page, dependence->type,
                          sd3i_place_of_site(sd3_find_site(page->profile, dependence->source)),
                          sd3i_place_of_site(sd3_find_site(page->profile, dependence->sink)));
    sd3i_say_line(page, finding->reason);
    if (finding->clause) {
        sd3i_say(page, ": use ");
        sd3i_say_styled(page, STYLE_GOOD, finding->clause);
    }
}

static void say_pragma(struct page *page, const sd3_pragma *pragma)
{
    static const enum style styles[] = {
        [SD3_CONFIRMED] = STYLE_GOOD, [SD3_UNDECIDED] = STYLE_DOUBTFUL, [SD3_REFUTED] = STYLE_BAD};
    struct place place = sd3i_place_of_pragma(page->profile, pragma);
    place.column = sd3i_first_column(page, &place);
    sd3i_start_heading(page, &place, styles[pragma->outcome], sd3_outcome_name(pragma->outcome));
    sd3i_say_styled(page, STYLE_STRONG, pragma->text);
    for (size_t i = 0; i < pragma->finding_count && i < MOST_FINDINGS; i++)
        say_finding(page, &pragma->findings[i]);
    sd3i_say_left_out(page, pragma->finding_count, MOST_FINDINGS, "more", "more");
}

static bool is_chosen(const struct report *report, const sd3_pragma *pragma)
{
    for (size_t i = 0; report->is_filtered && pragma->loop && i < report->chosen_count; i++)
        if (report->chosen[i]->loop->id == SD3_REF_ID(pragma->loop))
            return true;
    return !report->is_filtered;
}

void sd3i_say_pragmas(struct page *page, const struct report *report)
{
    const sd3_profile *profile = page->profile;
    size_t first_line = page->line;
    for (int outcome = SD3_REFUTED; outcome >= SD3_CONFIRMED; outcome--)
        for (size_t i = 0; i < profile->pragma_count; i++)
            if (profile->pragmas[i].outcome == (sd3_outcome)outcome &&
                is_chosen(report, &profile->pragmas[i]))
                say_pragma(page, &profile->pragmas[i]);
    if (page->line == first_line)
        return;
    sd3i_new_line(page, 0);
    sd3i_say_paragraph(
        page, "Not checked: races between different constructs, nowait, tasks and sections.");
}
