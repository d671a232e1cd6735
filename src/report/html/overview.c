/* overview.c - what the page needs as it opens: the totals, a row for each loop,
   and the ranking. */
#include "report/html/writer.h"

#include "report/loop_table.h"
#include "report/surroundings.h"
#include "report/warnings.h"

#include <sd3/compare.h>

static void put_list(struct html *html, const char *key, size_t count,
                     void (*put_item)(struct html *, size_t))
{
    sd3i_html_put(html, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        sd3i_html_put(html, "%s", separator(i));
        put_item(html, i);
    }
    sd3i_html_put(html, "]");
}

static void put_flag(struct html *html, const char *key, bool is_set)
{
    if (is_set)
        sd3i_html_put(html, ",\"%s\":true", key);
}

static void put_loop(struct html *html, size_t index)
{
    const sd3_prospect *prospect = &html->report->ranking->loops[index];
    const sd3_loop *loop = prospect->loop;
    sd3i_html_open_place(html, sd3i_place_of_loop(loop));
    sd3i_html_count(html, "id", index);
    sd3i_html_field(html, "verdict", sd3_verdict_name(loop->verdict));
    sd3i_html_field(html, "gist", html->gists[index]);
    sd3i_html_field(html, "label", legality_of(loop) ? legality_of(loop)->label : NULL);
    sd3i_html_fraction(html, "share", prospect->share);
    sd3i_html_fraction(html, "speedup", prospect->speedup);
    sd3i_html_count(html, "iterations", loop->iterations);
    put_flag(html, "conditional", loop->conditional);
    put_flag(html, "machineCode", loop->info.flags & SD3_LOOP_MACHINE_CODE);
    sd3i_html_put(html, "}");
}

static void put_chosen(struct html *html, size_t index)
{
    sd3i_html_put(html, "%td", html->report->chosen[index]->loop - html->profile->loops);
}

static void put_prospect(struct html *html, const sd3_prospect *prospect)
{
    sd3i_html_put(html, "{\"loop\":%td", prospect->loop - html->profile->loops);
    sd3i_html_fraction(html, "share", prospect->outer_share);
    put_flag(html, "isWorthwhile", sd3i_is_worthwhile(html->report->ranking, prospect));
    sd3i_html_fraction(html, "speedup", prospect->outer_speedup);
    sd3i_html_fraction(html, "trips", prospect->outer_trips);
    put_flag(html, "isShort", prospect->is_short);
    sd3i_html_put(html, "}");
}

static void put_parallel(struct html *html, size_t index)
{
    put_prospect(html, html->report->ranking->parallel[index]);
}

static void put_blocked(struct html *html, size_t index)
{
    put_prospect(html, html->report->ranking->blocked[index]);
}

static void put_ranking(struct html *html)
{
    const sd3_ranking *ranking = html->report->ranking;
    sd3i_html_put(html, ",\"ranking\":{\"cores\":%u", ranking->cores);
    sd3i_html_fraction(html, "share", ranking->share);
    sd3i_html_fraction(html, "speedup", ranking->speedup);
    put_list(html, "parallel", ranking->parallel_count, put_parallel);
    put_list(html, "blocked", ranking->blocked_count, put_blocked);
    sd3i_html_put(html, "}");
}

static void put_pragma(struct html *html, size_t index)
{
    const sd3_pragma *pragma = &html->profile->pragmas[index];
    sd3i_html_open_place(html, sd3i_place_of_pragma(html->profile, pragma));
    sd3i_html_field(html, "text", pragma->text);
    sd3i_html_field(html, "outcome", sd3_outcome_name(pragma->outcome));
    if (pragma->loop)
        sd3i_html_count(html, "loop", loop_number(html, SD3_REF_ID(pragma->loop)));
    sd3i_html_put(html, ",\"findings\":[");
    for (size_t i = 0; i < pragma->finding_count; i++) {
        sd3i_html_put(html, "%s{\"reason\":", separator(i));
        sd3i_html_text(html, pragma->findings[i].reason);
        sd3i_html_field(html, "clause", pragma->findings[i].clause);
        sd3i_html_put(html, "}");
    }
    sd3i_html_put(html, "]}");
}

static void put_input(struct html *html, size_t index)
{
    const sd3_input *input = &html->profile->inputs[index];
    sd3i_html_put(html, "{\"name\":");
    sd3i_html_text(html, input->name);
    put_flag(html, "complete", input->complete);
    sd3i_html_count(html, "accesses", input->accesses);
    sd3i_html_put(html, "}");
}

static void put_similarity(struct html *html)
{
    sd3_similarity similarity = {0};
    if (!html->profile->input_count)
        return;
    html->out_of_memory |= sd3_profile_similarity(html->profile, &similarity) != SD3_OK;
    sd3i_html_put(html, ",\"similarity\":{\"loops\":%zu", similarity.loop_count);
    sd3i_html_fraction(html, "value", similarity.value);
    sd3i_html_count(html, "common", similarity.common);
    sd3i_html_count(html, "dependences", similarity.dependences);
    sd3i_html_put(html, "}");
}

static void put_remedy(struct html *html, size_t remedy)
{
    sd3i_html_put(html, "{\"name\":");
    sd3i_html_text(html, remedy ? sd3_remedy_name((sd3_remedy)remedy) : NULL);
    put_flag(html, "removes", sd3_remedy_removes((sd3_remedy)remedy));
    sd3i_html_put(html, "}");
}

static void put_file(struct html *html, size_t index)
{
    sd3i_html_text(html, html->files.items[index]);
}

static void put_warnings(struct html *html)
{
    struct warnings warnings = sd3i_find_warnings(html->profile, &html->phrases);
    sd3i_html_put(html, ",\"warnings\":[");
    for (size_t i = 0; i < warnings.count; i++) {
        sd3i_html_put(html, "%s{\"word\":\"%s\"", separator(i), warnings.items[i].word);
        sd3i_html_field(html, "text", warnings.items[i].text);
        sd3i_html_put(html, "}");
    }
    sd3i_html_put(html, "]");
}

void sd3i_html_overview(struct html *html)
{
    const struct report *report = html->report;
    const sd3_profile *profile = html->profile;
    sd3i_html_put(html, "{\"measure\":\"%s\"", report->ranking->by_work ? "work" : "accesses");
    put_warnings(html);
    put_flag(html, "hasNests", profile->regions != NULL);
    put_flag(html, "isFiltered", report->is_filtered);
    sd3i_html_count(html, "accesses", profile->accesses);
    sd3i_html_count(html, "sites", profile->site_count);
    sd3i_html_count(html, "threads", profile->threads);
    put_list(html, "loops", profile->loop_count, put_loop);
    put_list(html, "chosen", report->chosen_count, put_chosen);
    put_ranking(html);
    sd3i_html_tree(html);
    put_list(html, "pragmas", profile->pragma_count, put_pragma);
    put_list(html, "inputs", profile->input_count, put_input);
    put_similarity(html);
    size_t remedies = 1;
    while (sd3_remedy_name((sd3_remedy)remedies))
        remedies++;
    put_list(html, "remedies", remedies, put_remedy);
    put_list(html, "files", html->files.count, put_file);
    sd3i_html_put(html, "}");
}
