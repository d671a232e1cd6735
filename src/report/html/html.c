/* html.c - the report as one page: its fixed text, with the profile's data in the middle. */
#include "report/html/writer.h"

#include "writing/sources.h"

#include <stdlib.h>

/* A browser neither runs nor parses the text of such an element. */
static void put_element(struct html *html, const char *id, void (*put_content)(struct html *))
{
    sd3i_html_put(html, "<script type=\"text/plain\" id=\"%s\">", id);
    put_content(html);
    sd3i_html_put(html, "</script>\n");
}

/* In this and the next, a record's number is its line's, so one that is not needed is blank. */
static void put_details(struct html *html)
{
    const sd3_profile *profile = html->profile;
    bool *is_chosen = calloc(profile->loop_count + 1, sizeof *is_chosen);
    if (!is_chosen) {
        html->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < html->report->chosen_count; i++)
        is_chosen[html->report->chosen[i]->loop - profile->loops] = true;
    for (size_t i = 0; i < profile->loop_count && !ferror(html->output); i++) {
        if (is_chosen[i])
            sd3i_html_detail(html, &profile->loops[i]);
        sd3i_html_put(html, "\n");
    }
    free(is_chosen);
}

static void put_sites(struct html *html)
{
    for (size_t i = 0; i < html->profile->site_count; i++) {
        const sd3_site *site = &html->profile->sites[i];
        if (html->uses_site[i]) {
            sd3i_html_open_place(html, sd3i_place_of_site(site));
            sd3i_html_field(html, "variable", site->info.variable);
            sd3i_html_put(html, "}");
        }
        sd3i_html_put(html, "\n");
    }
}

static void put_source(struct html *html, const struct source_file *file)
{
    sd3i_html_put(html, "{\"state\":\"%s\"", sd3i_source_state_name(file->state));
    sd3i_html_field(html, "trouble", sd3i_source_trouble(file));
    sd3i_html_put(html, ",\"lines\":[");
    for (uint32_t i = 0; i < file->line_count; i++) {
        struct source_line line = sd3i_source_line(file, i + 1);
        sd3i_html_put(html, "%s", separator(i));
        sd3i_html_bytes(html, line.text, line.length);
    }
    sd3i_html_put(html, "]}\n");
}

/* Only what the chosen loops have named so far: a filter keeps other source out of the page. */
static void put_sources(struct html *html)
{
    for (size_t i = 0; i < html->files.count; i++)
        put_source(html, sd3i_find_source(html->report->sources, html->files.items[i]));
}

bool sd3i_write_html(const struct report *report)
{
    const sd3_profile *profile = report->profile;
    struct html html = {report, profile, report->output,
                        .uses_site = calloc(profile->site_count + 1, sizeof(bool)),
                        .gists = calloc(profile->loop_count + 1, sizeof(char *))};
    bool has_room = html.uses_site && html.gists;
    if (has_room) {
        (void)fputs(sd3i_page_before_data, html.output);
        put_element(&html, "detail-data", put_details);
        put_element(&html, "site-data", put_sites);
        put_element(&html, "source-data", put_sources);
        put_element(&html, "profile-data", sd3i_html_overview);
        (void)fputs(sd3i_page_after_data, html.output);
    }
    bool written = has_room && !html.out_of_memory && !html.phrases.out_of_memory;
    sd3i_html_forget_files(&html);
    sd3i_forget_phrases(&html.phrases);
    free(html.uses_site);
    free((void *)html.gists);
    return written;
}
