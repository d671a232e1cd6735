#include "report/formats.h"

#include "base/compiler.h"
#include "writing/sources.h"

#include <stdlib.h>
#include <string.h>

static bool (*const writers[])(const struct report *) = {
    [SD3_REPORT_TEXT] = sd3i_write_text,   [SD3_REPORT_JSON] = sd3i_write_json,
    [SD3_REPORT_DOT] = sd3i_write_dot,     [SD3_REPORT_SARIF] = sd3i_write_sarif,
    [SD3_REPORT_PATCH] = sd3i_write_patch, [SD3_REPORT_HTML] = sd3i_write_html,
};

static bool passes(const sd3_report_options *options, const sd3_prospect *prospect)
{
    const char *function = prospect->loop->info.function;
    return (!options->verdicts || options->verdicts >> prospect->loop->verdict & 1) &&
           prospect->share >= options->least_share &&
           (!options->function || (function && strcmp(function, options->function) == 0));
}

static int by_share(const void *first, const void *second)
{
    const sd3_prospect *a = *(const sd3_prospect *const *)first;
    const sd3_prospect *b = *(const sd3_prospect *const *)second;
    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    return compare_u64(a->loop->id, b->loop->id);
}

/* `chosen` is all NULL, with room for every loop. */
static void choose_loops(struct report *report, const sd3_prospect **chosen)
{
    const sd3_profile *profile = report->profile;
    const sd3_report_options *options = report->options;
    for (size_t i = 0; i < (options->loops ? options->loop_count : profile->loop_count); i++) {
        const sd3_loop *loop =
            options->loops ? sd3_find_loop(profile, options->loops[i]) : &profile->loops[i];
        if (loop)
            chosen[loop - profile->loops] = &report->ranking->loops[loop - profile->loops];
    }
    for (size_t i = 0; i < profile->loop_count; i++)
        if (chosen[i] && passes(options, chosen[i]))
            chosen[report->chosen_count++] = chosen[i];
    qsort((void *)chosen, report->chosen_count, sizeof *chosen, by_share);
    report->chosen = chosen;
    report->is_filtered =
        options->loops || options->function || options->verdicts || options->least_share > 0;
}

sd3_status sd3_save_profile(const sd3_profile *profile, FILE *output)
{
    return sd3_write_report(profile, SD3_REPORT_JSON, output);
}

sd3_status sd3_write_report(const sd3_profile *profile, sd3_report_format format, FILE *output)
{
    return sd3_write_report_with(profile, &(sd3_report_options){format}, output);
}

sd3_status sd3_write_report_with(const sd3_profile *profile, const sd3_report_options *options,
                                 FILE *output)
{
    if (!options || !output || (size_t)options->format >= COUNT_OF(writers) ||
        USES_ROOM(*options) || !(options->least_share >= 0 && options->least_share <= 1))
        return SD3_E_ARGUMENT;
    sd3_ranking *ranking;
    unsigned cores = options->cores || !profile ? options->cores : profile->cores;
    sd3_status status = sd3_rank_loops(profile, cores ? cores : SD3_DEFAULT_CORES, &ranking);
    if (status)
        return status;
    struct sources sources = {profile, options->source_directory};
    struct report report = {profile, ranking, options, .output = output, .sources = &sources};
    const sd3_prospect **chosen = calloc(profile->loop_count + 1, sizeof *chosen);
    if (chosen)
        choose_loops(&report, chosen);
    bool written = chosen && writers[options->format](&report) && !sources.out_of_memory;
    sd3i_forget_sources(&sources);
    free((void *)chosen);
    sd3_ranking_destroy(ranking);
    return sd3i_conclude_report(written, output);
}

sd3_status sd3_write_diff(const sd3_diff *diff, const sd3_report_options *options, FILE *output)
{
    if (!diff || !options || !output || (size_t)options->format > SD3_REPORT_JSON)
        return SD3_E_ARGUMENT;
    bool written = options->format == SD3_REPORT_JSON
                       ? sd3i_write_diff_as_json(diff, output)
                       : sd3i_write_diff_as_text(diff, options, output);
    return sd3i_conclude_report(written, output);
}

sd3_status sd3i_conclude_report(bool written, FILE *output)
{
    if (fflush(output) != 0 || ferror(output))
        return SD3_E_IO;
    return written ? SD3_OK : SD3_E_MEMORY;
}
