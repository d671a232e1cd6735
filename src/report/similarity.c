#include "report/similarity.h"

enum {
    MOST_LOOPS = 5
};

/* Rounded down, so that only inputs that agree get 1.00. */
static const char *phrase_value(struct phrases *phrases, double value)
{
    unsigned hundredths = (unsigned)(value * 100 + 1e-9);
    return sd3i_phrase(phrases, "%u.%02u", hundredths / 100, hundredths % 100);
}

void sd3i_say_similarity(struct page *page, const struct report *report)
{
    sd3_similarity overall;
    sd3_status status = sd3_profile_similarity(page->profile, &overall);
    page->out_of_memory |= status == SD3_E_MEMORY;
    if (status)
        return;
    struct phrases phrases = {0};
    sd3i_say_paragraph(
        page,
        sd3i_phrase(
            &phrases, "Similarity of the inputs: %s. All showed %s of the %s in the %s.",
            phrase_value(&phrases, overall.value), sd3i_group(overall.common).text,
            sd3i_phrase_count(&phrases, overall.dependences, "dependence", "dependences"),
            sd3i_phrase_count(&phrases, overall.loop_count, "hottest loop", "hottest loops")));
    for (size_t i = 0, said = 0; i < report->chosen_count && said < MOST_LOOPS; i++) {
        const sd3_loop *loop = report->chosen[i]->loop;
        sd3_similarity own = sd3_loop_similarity(loop);
        if (own.common == own.dependences)
            continue;
        struct place place = sd3i_place_of_loop(loop);
        sd3i_say(page, "  %s  %s: %s of %s", phrase_value(&phrases, own.value),
                 sd3i_phrase_place(&phrases, &place), sd3i_group(own.common).text,
                 sd3i_group(own.dependences).text);
        sd3i_new_line(page, 0);
        said++;
    }
    sd3i_release_phrases(page, &phrases);
}
