#include "tools/rendering.h"

#include "tools/complain.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool wants_color(const struct view_options *view, FILE *stream)
{
    if (view->color != COLOR_AUTO)
        return view->color == COLOR_ALWAYS;
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && is_smart_terminal(stream);
}

/* The pattern may leave out leading folders, and may name a folder. */
static bool is_in_file(const char *pattern, const char *file)
{
    struct loop_place place = loop_place_of(&(sd3_loop_info){.file = pattern});
    if (loop_place_has_file(&place, file))
        return true;
    for (const char *tail = file; tail; tail = strchr(tail, '/')) {
        tail += tail != file;
        if (fnmatch(place.text, tail, FNM_LEADING_DIR) == 0 ||
            (place.file_length && place.text[place.file_length - 1] == '/' &&
             strncmp(place.text, tail, place.file_length) == 0))
            return true;
        tail += *tail == '/';
    }
    return false;
}

static bool is_shown(const struct view_options *view, const sd3_loop_info *loop)
{
    bool is_named = view->loop_count == 0, has_file = view->file_count == 0;
    for (size_t i = 0; i < view->loop_count && !is_named; i++)
        is_named = loop_place_names(&view->loops[i], loop);
    for (size_t i = 0; i < view->file_count && !has_file; i++)
        has_file = is_in_file(view->files[i], loop->file);
    return is_named && has_file;
}

static bool has_function(const sd3_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->loop_count + profile->site_count; i++) {
        const char *function = i < profile->loop_count
                                   ? profile->loops[i].info.function
                                   : profile->sites[i - profile->loop_count].info.function;
        if (function && strcmp(function, name) == 0)
            return true;
    }
    return false;
}

bool filters_match(const struct options *options, const sd3_profile *profile)
{
    const struct view_options *view = &options->view;
    const sd3_loop *end = profile->loops + profile->loop_count;
    for (size_t i = 0; i < view->loop_count; i++) {
        const sd3_loop *loop = profile->loops;
        while (loop < end && !loop_place_names(&view->loops[i], &loop->info))
            loop++;
        if (loop == end)
            return complain("--loop %s: no such loop ran", view->loops[i].text);
    }
    for (size_t i = 0; i < view->file_count; i++) {
        const sd3_loop *loop = profile->loops;
        while (loop < end && !is_in_file(view->files[i], loop->info.file))
            loop++;
        if (loop == end)
            return complain("--file %s: no loop ran there", view->files[i]);
    }
    const char *function = options->report.function;
    return !function || has_function(profile, function) ||
           complain("--function %s: it ran no loop and made no access", function);
}

bool finish_report(sd3_status status, struct output *output)
{
    if (status == SD3_OK)
        return output_commit(output);
    return complain("cannot write %s: %s", output->name,
                    status == SD3_E_IO ? strerror(errno) : sd3_status_text(status));
}

static bool spares_source(const struct output *output, const char *folder, const char *file)
{
    char path[PATH_MAX];
    struct stat source;
    return !file || !folder ||
           snprintf(path, sizeof path, "%s/%s", *file == '/' ? "" : folder, file) >= PATH_MAX ||
           stat(path, &source) != 0 || !output_overwrites(output, &source) ||
           complain("will not write %s: it is a source file of the program", output->name);
}

/* As in "--format patch -o solver.c". */
static bool spares_sources(const struct output *output, const sd3_profile *profile,
                           const char *source_directory)
{
    bool spares = true;
    for (size_t i = 0; i < profile->source_count && spares; i++)
        spares = spares_source(output, profile->sources[i].directory, profile->sources[i].file);
    for (size_t i = 0; i < profile->loop_count && spares; i++)
        spares = spares_source(output, ".", profile->loops[i].info.file) &&
                 spares_source(output, source_directory, profile->loops[i].info.file);
    return spares;
}

bool render_profile(const struct options *options, const sd3_profile *profile,
                    struct output *output)
{
    const struct view_options *view = &options->view;
    sd3_report_options style = options->report;
    if (output_replaces_file(output) && !spares_sources(output, profile, style.source_directory))
        return false;
    style.color = wants_color(view, output->stream);
    uint32_t *shown = NULL;
    if (view->loop_count || view->file_count || view->has_least_share) {
        style.loops = shown = calloc(profile->loop_count + 1, sizeof *shown);
        if (!shown)
            return finish_report(SD3_E_MEMORY, output);
        for (size_t i = 0; i < profile->loop_count; i++)
            if (is_shown(view, &profile->loops[i].info))
                shown[style.loop_count++] = profile->loops[i].id;
    }
    bool is_written = finish_report(sd3_write_report_with(profile, &style, output->stream), output);
    free(shown);
    return is_written;
}
