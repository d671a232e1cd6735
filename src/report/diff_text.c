/* diff_text.c - a diff of two profiles for a person: the counts, then each loop that changed. */
#include "report/formats.h"

#include "base/compiler.h"
#include "report/diagnosis.h"
#include "writing/page.h"

enum {
    MOST_LOOPS = 100,
    MOST_DEPENDENCES = 6,
    MOST_FILES = 5
};

static const char *phrase_kinds(struct phrases *phrases, const sd3_diff *diff)
{
    static const char *const words[] = {"new",        "gone",     "in verdict",
                                        "in clauses", "in share", "in dependences"};
    const char *text = "";
    for (unsigned bit = 0; bit < COUNT_OF(words); bit++) {
        size_t count = 0;
        for (size_t i = 0; i < diff->loop_count; i++)
            count += diff->loops[i].changes >> bit & 1;
        if (count)
            text = sd3i_phrase(phrases, "%s%s%s %s", text, *text ? ", " : ": ",
                               sd3i_group(count).text, words[bit]);
    }
    return text;
}

static void say_summary(struct page *page, struct phrases *phrases, const sd3_diff *diff)
{
    sd3i_say_paragraph(
        page, sd3i_phrase(phrases, "%s changed%s. %s did not.",
                          sd3i_phrase_count(phrases, diff->loop_count, "loop", "loops"),
                          phrase_kinds(phrases, diff), sd3i_group(diff->unchanged_count).text));
    if (!sd3_profile_is_whole(diff->before))
        sd3i_say_paragraph(page, "The old profile is incomplete, or lacks shards.");
    if (!sd3_profile_is_whole(diff->after))
        sd3i_say_paragraph(page, "The new profile is incomplete, or lacks shards.");
    if (!diff->edited_file_count)
        return;
    const char *files = "";
    for (size_t i = 0; i < min_u64(diff->edited_file_count, MOST_FILES); i++)
        files = sd3i_phrase(phrases, "%s%s%s", files, i ? ", " : "", diff->edited_files[i]);
    if (diff->edited_file_count > MOST_FILES)
        files = sd3i_phrase(phrases, "%s and %s more", files,
                            sd3i_group(diff->edited_file_count - MOST_FILES).text);
    sd3i_say_paragraph(page, sd3i_phrase(phrases,
                                         "Edited: %s. There, loops are matched by function and "
                                         "order, and accesses by function and variable.",
                                         files));
}

static const char *phrase_site(struct phrases *phrases, const sd3_site *site)
{
    struct place place = sd3i_place_of_site(site);
    place.function = NULL;
    return sd3i_phrase_place(phrases, &place);
}

static void say_dependences(struct page *page, struct phrases *phrases, const sd3_profile *profile,
                            const char *word, const sd3_dependence *const *dependences,
                            size_t count)
{
    for (size_t i = 0; i < min_u64(count, MOST_DEPENDENCES); i++) {
        sd3_dependence_type type = dependences[i]->type;
        const sd3_site *sink = sd3_find_site(profile, dependences[i]->sink);
        bool has_variable = is_known(sink->info.variable);
        sd3i_say_line(
            page, sd3i_phrase(phrases, "%s: %s%s%s, %s %s, %s %s", word,
                              sd3_dependence_type_name(type), has_variable ? " on " : "",
                              has_variable ? sink->info.variable : "", source_verb(type),
                              phrase_site(phrases, sd3_find_site(profile, dependences[i]->source)),
                              sink_verb(type), phrase_site(phrases, sink)));
    }
    if (count > MOST_DEPENDENCES)
        sd3i_say_line(page, sd3i_phrase(phrases, "%s: %s more", word,
                                        sd3i_group(count - MOST_DEPENDENCES).text));
}

static void say_advice(struct page *page, struct phrases *phrases, const char *when,
                       const sd3_loop *loop)
{
    if (loop->verdict != SD3_PARALLEL)
        return;
    const char *text = loop->pragma && loop->info.form == SD3_FORM_C_FOR ? loop->pragma : NULL;
    if (!text) {
        text = loop->pragma ? "a pragma" : "no pragma";
        if (loop->clause_count)
            text = sd3i_phrase(phrases, "%s; %s", text,
                               sd3i_phrase_words(phrases, loop->clauses, loop->clause_count));
    }
    sd3i_say_line(page, sd3i_phrase(phrases, "%s: %s", when, text));
}

/* With one decimal, whatever the locale. */
static const char *phrase_share(struct phrases *phrases, double share)
{
    unsigned thousandths = ((unsigned)(share * 2000) + 1) / 2;
    return sd3i_phrase(phrases, "%u.%u%%", thousandths / 10, thousandths % 10);
}

static void say_heading(struct page *page, struct phrases *phrases, const sd3_loop_change *change)
{
    const sd3_loop *loop = change->after ? change->after : change->before;
    const char *verdict = sd3_verdict_name(loop->verdict);
    const char *kind = sd3i_phrase(phrases, "still %s", verdict);
    if (!change->before || !change->after)
        kind = sd3i_phrase(phrases, change->after ? "new, %s" : "gone, was %s", verdict);
    else if (change->changes & SD3_CHANGE_VERDICT)
        kind =
            sd3i_phrase(phrases, "%s, was %s", verdict, sd3_verdict_name(change->before->verdict));
    struct place place = sd3i_place_of_loop(loop);
    sd3i_start_heading(page, &place, sd3i_style_of_verdict(loop->verdict), kind);
    bool is_named = is_known(place.name) && is_known(place.file);
    sd3i_say(page, "loop%s%s%s%s with %s of the run", is_named ? " " : "",
             is_named ? place.name : "", is_known(place.function) ? " in " : "",
             is_known(place.function) ? place.function : "",
             phrase_share(phrases, change->after ? change->share_after : change->share_before));
}

static void say_change(struct page *page, const sd3_diff *diff, const sd3_loop_change *change)
{
    struct phrases phrases = {0};
    say_heading(page, &phrases, change);
    if (change->before && change->after && change->before->info.line != change->after->info.line)
        sd3i_say_line(page, sd3i_phrase(&phrases, "it was at line %u", change->before->info.line));
    if (change->changes & SD3_CHANGE_SHARE)
        sd3i_say_line(page, sd3i_phrase(&phrases, "its share was %s",
                                        phrase_share(&phrases, change->share_before)));
    bool advice_differs =
        change->changes & (SD3_CHANGE_APPEARED | SD3_CHANGE_VERDICT | SD3_CHANGE_CLAUSES);
    if (advice_differs && change->before)
        say_advice(page, &phrases, "before", change->before);
    if (advice_differs && change->after)
        say_advice(page, &phrases, "now", change->after);
    say_dependences(page, &phrases, diff->after, "new", change->appeared, change->appeared_count);
    say_dependences(page, &phrases, diff->before, "gone", change->vanished, change->vanished_count);
    sd3i_new_line(page, 0);
    sd3i_release_phrases(page, &phrases);
}

bool sd3i_write_diff_as_text(const sd3_diff *diff, const sd3_report_options *options, FILE *output)
{
    struct page page = {diff->after, output, .has_color = options->color};
    struct phrases phrases = {0};
    say_summary(&page, &phrases, diff);
    for (size_t i = 0; i < min_u64(diff->loop_count, MOST_LOOPS); i++)
        say_change(&page, diff, &diff->loops[i]);
    if (diff->loop_count > MOST_LOOPS) {
        sd3i_new_line(&page, 0);
        sd3i_say_paragraph(&page, sd3i_phrase(&phrases, "... and %s more, which --format json has.",
                                              sd3i_group(diff->loop_count - MOST_LOOPS).text));
    }
    sd3i_release_phrases(&page, &phrases);
    return !page.out_of_memory;
}
