#include "report/pragmas.h"

enum {
    PRAGMA_INDENT = 11,
    MOST_FINDINGS = 5
};

static void say_pragma(struct page *page, const sd3_pragma *pragma)
{
    sd3i_new_line(page, 0);
    sd3i_say(page, "%-9s  %s:%u  %s", sd3_outcome_name(pragma->outcome),
             pragma->file ? pragma->file : "", pragma->line, pragma->text);
    for (size_t i = 0; i < pragma->finding_count && i < MOST_FINDINGS; i++) {
        const sd3_finding *finding = &pragma->findings[i];
        sd3i_new_line(page, PRAGMA_INDENT);
        sd3i_say(page, "%s", finding->reason);
        if (finding->clause)
            sd3i_say(page, ": use %s", finding->clause);
    }
    if (pragma->finding_count > MOST_FINDINGS) {
        sd3i_new_line(page, PRAGMA_INDENT);
        sd3i_say(page, "... and %zu more", pragma->finding_count - MOST_FINDINGS);
    }
}

void sd3i_say_pragmas(struct page *page)
{
    const sd3_profile *profile = page->profile;
    if (profile->pragma_count == 0)
        return;
    size_t counts[SD3_REFUTED + 1] = {0};
    for (size_t i = 0; i < profile->pragma_count; i++)
        counts[profile->pragmas[i].outcome]++;
    sd3i_say_count(page, profile->pragma_count, "OpenMP loop pragma", "OpenMP loop pragmas");
    sd3i_say(page, ": %zu refuted, %zu undecided, %zu confirmed.", counts[SD3_REFUTED],
             counts[SD3_UNDECIDED], counts[SD3_CONFIRMED]);
    for (int outcome = SD3_REFUTED; outcome >= SD3_CONFIRMED; outcome--)
        for (size_t i = 0; i < profile->pragma_count; i++)
            if (profile->pragmas[i].outcome == (sd3_outcome)outcome)
                say_pragma(page, &profile->pragmas[i]);
    sd3i_new_line(page, 0);
    sd3i_say(page, "Not checked: races between different constructs, nowait, tasks and sections.");
    sd3i_new_line(page, 0);
    sd3i_new_line(page, 0);
}
