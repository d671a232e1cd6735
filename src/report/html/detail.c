/* detail.c - what the page shows of one loop once it is selected. */
#include "report/html/writer.h"

#include "base/compiler.h"
#include "report/diagnosis.h"

#include <sd3/compare.h>

#include <stdlib.h>

enum {
    MOST_REASONS = 6 /* Of each kind. The list of dependences has no limit. */
};

static void put_texts(struct html *html, const char *key, const char *const *texts, size_t most)
{
    sd3i_html_put(html, ",\"%s\":[", key);
    for (size_t i = 0; i < most && texts[i]; i++) {
        sd3i_html_put(html, "%s", separator(i));
        sd3i_html_text(html, texts[i]);
    }
    sd3i_html_put(html, "]");
}

static void put_reason(struct html *html, const sd3_loop *loop, const struct reason *reason)
{
    sd3i_html_put(html, "{\"marks\":[");
    for (size_t i = 0; i < reason->mark_count; i++) {
        sd3i_html_put(html, "%s", separator(i));
        sd3i_html_open_place(html, reason->marks[i].place);
        sd3i_html_field(html, "label", reason->marks[i].label);
        sd3i_html_put(html, "}");
    }
    sd3i_html_put(html, "]");
    sd3i_html_field(html, "message", reason->message);
    sd3i_html_field(html, "extent", reason->extent);
    sd3i_html_field(html, "remedy", reason->remedy);
    sd3i_html_field(html, "input", reason->input ? reason->input->name : NULL);
    put_texts(html, "notes", reason->notes, reason->note_count);
    put_texts(html, "witness", reason->witness, WITNESS_LINES);
    if (reason->dependence)
        sd3i_html_count(html, "dependence", (uint64_t)(reason->dependence - loop->dependences));
    sd3i_html_put(html, "}");
}

static void put_reasons(struct html *html, const char *key, const sd3_loop *loop,
                        const struct reason *reasons, size_t count)
{
    sd3i_html_put(html, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        sd3i_html_put(html, "%s", separator(i));
        put_reason(html, loop, &reasons[i]);
    }
    sd3i_html_put(html, "]");
}

static void put_diagnosis(struct html *html, const sd3_loop *loop)
{
    struct diagnosis diagnosis;
    if (sd3i_diagnose(html->profile, loop, MOST_REASONS, &diagnosis)) {
        sd3i_html_field(html, "trips", diagnosis.trips);
        sd3i_html_lines(html, "pragma", diagnosis.pragma);
        sd3i_html_field(html, "blockedBy", diagnosis.blocked_by ? diagnosis.blocked_by->name : "");
        put_reasons(html, "reasons", loop, diagnosis.reasons.items, diagnosis.reasons.count);
        put_reasons(html, "remarks", loop, diagnosis.remarks.items, diagnosis.remarks.count);
        sd3i_html_put(html, ",\"omissions\":[");
        for (size_t i = 0; i < diagnosis.omissions.count; i++) {
            sd3i_html_put(html, "%s", separator(i));
            sd3i_html_text(html, diagnosis.omissions.items[i].message);
        }
        sd3i_html_put(html, "]");
        if (diagnosis.reasons.count)
            html->gists[loop - html->profile->loops] =
                sd3i_phrase(&html->phrases, "%s", diagnosis.reasons.items[0].gist);
    } else {
        html->out_of_memory = true;
    }
    sd3i_forget_diagnosis(&diagnosis);
}

static void put_sections(struct html *html, const sd3_loop *loop)
{
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    bool written =
        memory && sd3i_write_loop_sections(html->profile, loop, memory) && !ferror(memory);
    if (memory && fclose(memory) == 0 && written && text)
        sd3i_html_lines(html, "sections", text);
    else
        html->out_of_memory = true;
    free(text);
}

static ptrdiff_t use_site(struct html *html, uint32_t id)
{
    ptrdiff_t index = sd3_find_site(html->profile, id) - html->profile->sites;
    html->uses_site[index] = true;
    return index;
}

/* These are most of a large page, so they are short: see PackedDependence. */
static void put_dependence(struct html *html, const sd3_dependence *dependence,
                           ptrdiff_t *last_source)
{
    const sd3_dependence_detail *detail = dependence->detail;
    ptrdiff_t source = use_site(html, dependence->source);
    sd3i_html_put(html, "[%d,%td,%td", dependence->type, source - *last_source,
                  use_site(html, dependence->sink) - source);
    *last_source = source;
    sd3i_html_count(html, NULL, dependence->count);
    if (dependence->carried || dependence->input) {
        sd3i_html_count(html, NULL, dependence->carried);
        sd3i_html_count(html, NULL, dependence->min_distance);
        sd3i_html_count(html, NULL, dependence->max_distance);
    }
    if (dependence->remedy || dependence->input || detail)
        sd3i_html_put(html, ",%d,%u", dependence->remedy, dependence->input);
    for (size_t i = 0; detail && i < detail->vector_count; i++)
        sd3i_html_field(html, NULL, sd3_write_vector(&detail->vectors[i], 0).text);
    sd3i_html_put(html, "]");
}

static void put_runs(struct html *html, const sd3_loop *loop)
{
    if (loop->run_count > 1)
        sd3i_html_fraction(html, "similarity", sd3_loop_similarity(loop).value);
    sd3i_html_put(html, ",\"runs\":[");
    for (size_t i = 0; i < loop->run_count; i++) {
        const sd3_loop_run *run = &loop->runs[i];
        sd3i_html_put(html, "%s{\"input\":%u", separator(i), run->input);
        sd3i_html_field(html, "verdict", sd3_verdict_name(run->verdict));
        sd3i_html_count(html, "iterations", run->iterations);
        sd3i_html_put(html, "}");
    }
    sd3i_html_put(html, "]");
}

static void put_unexecuted(struct html *html, const sd3_loop *loop)
{
    const sd3_profile *profile = html->profile;
    sd3i_html_put(html, ",\"unexecuted\":[");
    for (size_t i = 0, count = 0; i < loop->unexecuted_count; i++) {
        const sd3_site *site = &profile->unexecuted[loop->unexecuted[i]];
        if (is_known(site->info.file))
            sd3i_html_put(html, "%s{\"file\":%zu,\"line\":%u}", separator(count++),
                          sd3i_html_file_number(html, site->info.file), site->info.line);
    }
    sd3i_html_put(html, "]");
}

void sd3i_html_detail(struct html *html, const sd3_loop *loop)
{
    if (is_known(loop->info.file))
        sd3i_html_file_number(html, loop->info.file);
    ptrdiff_t last_source = 0;
    sd3i_html_put(html, "{\"dependences\":[");
    for (size_t i = 0; i < loop->dependence_count; i++) {
        sd3i_html_put(html, "%s", separator(i));
        put_dependence(html, &loop->dependences[i], &last_source);
    }
    sd3i_html_put(html, "]");
    put_diagnosis(html, loop);
    put_runs(html, loop);
    put_unexecuted(html, loop);
    put_sections(html, loop);
    sd3i_html_nest(html, loop);
    sd3i_html_put(html, "}");
}
