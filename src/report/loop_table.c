#include "report/loop_table.h"

#include "base/compiler.h"
#include "report/diagnosis.h"
#include "report/formats.h"
#include "report/pragmas.h"
#include "writing/glyphs.h"

#include <string.h>

enum {
    GAP = 2,
    VERDICT_COLUMN = 8,
    PLACE_COLUMN = 19,
    SHARED_WIDTH = SCREEN_WIDTH - PLACE_COLUMN - GAP, /* Of the place and the outlook. */
    LEAST_OUTLOOK_WIDTH = 27,
    LEAST_FUNCTION_WIDTH = 14 /* Of a name that is cut. Less would tell nothing. */
};

/* What a loop must save to be worthwhile: of the time, and of what the parallel loops
   leave of it. */
static const double least_parallel_gain = 0.01, least_blocked_gain = 0.05;

static const char ellipsis[] = "...";

bool sd3i_is_worthwhile(const sd3_ranking *ranking, const sd3_prospect *prospect)
{
    if (prospect->loop->verdict == SD3_PARALLEL)
        return prospect->gain >= least_parallel_gain;
    return prospect->gain >= least_blocked_gain / ranking->speedup &&
           (!prospect->is_short || prospect == ranking->blocked[0]);
}

static const char *clip_end(struct phrases *phrases, const char *text, size_t width)
{
    if (sd3i_text_width(text) <= width)
        return text;
    size_t kept = sd3i_fit_text(text, strlen(text), width - strlen(ellipsis));
    return sd3i_phrase(phrases, "%.*s%s", (int)kept, text, ellipsis);
}

static const char *clip_start(struct phrases *phrases, const char *text, size_t width)
{
    size_t left = sd3i_text_width(text);
    if (left <= width)
        return text;
    while (left + strlen(ellipsis) > width) {
        struct glyph glyph = sd3i_glyph(text);
        text += glyph.length;
        left -= glyph.width;
    }
    return sd3i_phrase(phrases, "%s%s", ellipsis, text);
}

/*
 * It has no column and no closing colon, so that editors list each loop once, at its heading.
 * Folders give way first, then the function.
 */
static const char *phrase_row_place(struct phrases *phrases, const sd3_loop *loop, size_t width,
                                    bool with_folders)
{
    struct place place = sd3i_place_of_loop(loop);
    place.column = 0;
    if (is_known(place.file)) {
        const char *slash = strrchr(place.file, '/');
        place.file = slash && slash[1] && !with_folders ? slash + 1 : place.file;
        place.name = place.line ? NULL : place.name;
    }
    const char *location = sd3i_phrase_place(phrases, &place);
    if (!is_known(place.function) ||
        sd3i_text_width(location) + strlen(" in ") +
                min_u64(sd3i_text_width(place.function), LEAST_FUNCTION_WIDTH) >
            width)
        return clip_start(phrases, location, width);
    return clip_end(phrases, sd3i_phrase(phrases, "%s in %s", location, place.function), width);
}

static size_t widest_place(struct phrases *phrases, const sd3_prospect *const *rows, size_t count,
                           size_t width, bool with_folders)
{
    size_t widest = strlen("loop");
    for (size_t i = 0; i < count; i++)
        widest = max_u64(
            widest, sd3i_text_width(phrase_row_place(phrases, rows[i]->loop, width, with_folders)));
    return widest;
}

static const char *phrase_gain(struct phrases *phrases, const sd3_profile *profile,
                               const sd3_ranking *ranking, const sd3_prospect *prospect)
{
    const sd3_loop *loop = prospect->loop;
    const sd3_pragma *own = sd3i_pragma_of(profile, loop);
    if (own)
        return sd3i_phrase(phrases, "its pragma is %s", sd3_outcome_name(own->outcome));
    if (is_always_inner(prospect))
        return "inside a parallel loop";
    const char *caveat = "";
    if (loop->conditional)
        caveat = " (conditional)";
    else if (prospect->is_short)
        caveat = ", too short to pay";
    else if (prospect->outer_trips < ranking->cores)
        caveat = sd3i_phrase(phrases, ", only %.3g at a time", prospect->outer_trips);
    else if (loop->unexecuted_count)
        caveat = ", some code never ran";
    return sd3i_phrase(phrases, "%.2fx%s", prospect->outer_speedup, caveat);
}

static const char *phrase_blocker(struct phrases *phrases, const sd3_profile *profile,
                                  const sd3_ranking *ranking, const sd3_prospect *prospect,
                                  size_t width)
{
    const char *gain = sd3i_is_worthwhile(ranking, prospect)
                           ? sd3i_phrase(phrases, " (%.2fx)", prospect->outer_speedup)
                           : "";
    struct diagnosis diagnosis;
    phrases->out_of_memory |= !sd3i_diagnose(profile, prospect->loop, 1, &diagnosis);
    const char *gist = diagnosis.reasons.count ? diagnosis.reasons.items[0].gist : "";
    const char *blocker =
        sd3i_phrase(phrases, "%s%s", clip_end(phrases, gist, width - strlen(gain)), gain);
    sd3i_forget_diagnosis(&diagnosis);
    return blocker;
}

void sd3i_say_loop_table(struct page *page, const sd3_ranking *ranking,
                         const sd3_prospect *const *rows, size_t count)
{
    const size_t most = SHARED_WIDTH - LEAST_OUTLOOK_WIDTH;
    struct phrases phrases = {0};
    bool with_folders = widest_place(&phrases, rows, count, SIZE_MAX, true) <= most;
    size_t width = widest_place(&phrases, rows, count, most, with_folders);
    sd3i_set_style(page, STYLE_STRONG);
    sd3i_say(page, " share  verdict    %-*s%s", (int)width + GAP, "loop",
             "speed-up, or what blocks it");
    sd3i_set_style(page, STYLE_PLAIN);
    sd3i_new_line(page, 0);
    for (size_t i = 0; i < count; i++) {
        const sd3_loop *loop = rows[i]->loop;
        sd3i_say(page, "%5.1f%%", 100 * rows[i]->share);
        sd3i_move_to(page, VERDICT_COLUMN);
        sd3i_say_styled(page, sd3i_style_of_verdict(loop->verdict),
                        sd3_verdict_name(loop->verdict));
        sd3i_move_to(page, PLACE_COLUMN);
        sd3i_say(page, "%s", phrase_row_place(&phrases, loop, width, with_folders));
        sd3i_move_to(page, PLACE_COLUMN + width + GAP);
        const char *outlook =
            loop->verdict == SD3_PARALLEL
                ? phrase_gain(&phrases, page->profile, ranking, rows[i])
                : phrase_blocker(&phrases, page->profile, ranking, rows[i], SHARED_WIDTH - width);
        sd3i_say(page, "%s", clip_end(&phrases, outlook, SHARED_WIDTH - width));
        sd3i_new_line(page, 0);
    }
    sd3i_release_phrases(page, &phrases);
}

const char *sd3i_phrase_verdicts(struct phrases *phrases, const sd3_prospect *const *loops,
                                 size_t count)
{
    static const sd3_verdict order[] = {SD3_PARALLEL, SD3_RENAMABLE, SD3_SERIAL, SD3_UNKNOWN};
    size_t counts[COUNT_OF(order)] = {0};
    size_t conditional[COUNT_OF(order)] = {0};
    for (size_t i = 0; i < count; i++) {
        counts[loops[i]->loop->verdict]++;
        conditional[loops[i]->loop->verdict] += loops[i]->loop->conditional;
    }
    const char *list = "";
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (counts[order[i]])
            list = sd3i_phrase(phrases, "%s%s%s %s", list, *list ? ", " : "",
                               sd3i_group(counts[order[i]]).text, sd3_verdict_name(order[i]));
        if (conditional[order[i]])
            list = sd3i_phrase(phrases, "%s (%s conditional)", list,
                               sd3i_group(conditional[order[i]]).text);
    }
    return list;
}
