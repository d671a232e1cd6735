/* report.c - sd3-report: renders saved profiles, merged if there are several, or compares two. */
#include "tools/complain.h"
#include "tools/interruption.h"
#include "tools/rendering.h"
#include "tools/saved_profile.h"

#include <sd3/merge.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMED_SHARDS = 16
};

struct inputs {
    sd3_named_profile *parts;
    size_t count;
};

static bool load_inputs(char *const *paths, const struct output *output, struct inputs *inputs)
{
    size_t count = 0;
    for (; paths[count]; count++)
        if (!output_spares_input(output, paths[count]))
            return false;
    inputs->parts = calloc(count + 1, sizeof *inputs->parts);
    if (!inputs->parts)
        return complain("%s", sd3_status_text(SD3_E_MEMORY));
    for (; inputs->count < count; inputs->count++) {
        const char *path = paths[inputs->count];
        sd3_named_profile *part = &inputs->parts[inputs->count];
        *part = (sd3_named_profile){saved_profile_load(path), saved_profile_name(path)};
        if (!part->profile)
            return false;
    }
    return true;
}

static void free_inputs(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        sd3_profile_destroy((sd3_profile *)inputs->parts[i].profile);
    free(inputs->parts);
}

static void warn_of_missing_shards(const sd3_shards *shards)
{
    char list[MOST_NAMED_SHARDS * sizeof ", 4294967295/4294967295"] = "";
    size_t present = 0, named = 0;
    for (uint32_t shard = 0; shard < shards->count && named < MOST_NAMED_SHARDS; shard++) {
        size_t used = strlen(list);
        if (present < shards->present_count && shards->present[present] == shard)
            present++;
        else
            (void)snprintf(list + used, sizeof list - used, "%s%" PRIu32 "/%" PRIu32,
                           named++ ? ", " : "", shard, shards->count);
    }
    size_t missing = shards->count - shards->present_count;
    complain("warning: no loop is called parallel, as %zu %s missing: %s%s", missing,
             missing == 1 ? "shard is" : "shards are", list, missing > named ? ", ..." : "");
}

/* Like report_on, returns the exit status. */
static int render(const struct options *options, const sd3_profile *profile, struct output *output)
{
    if (!filters_match(options, profile))
        return EXIT_USAGE;
    if (!render_profile(options, profile, output))
        return EXIT_FAILURE;
    if (profile->shards)
        warn_of_missing_shards(profile->shards);
    if (!profile->complete)
        complain("warning: the profile is incomplete: a run was cut short");
    return gate_passes(&options->gate, profile) ? EXIT_SUCCESS : EXIT_GATE_FAILED;
}

/* Likewise. The gates judge the new profile. */
static int compare(const struct options *options, const struct inputs *inputs,
                   struct output *output)
{
    sd3_diff *diff;
    sd3_status status =
        sd3_diff_profiles(inputs->parts[0].profile, inputs->parts[1].profile, &diff);
    sd3_report_options how = {options->report.format,
                              .color = wants_color(&options->view, output->stream)};
    if (!status)
        status = sd3_write_diff(diff, &how, output->stream);
    sd3_diff_destroy(diff);
    if (!finish_report(status, output))
        return EXIT_FAILURE;
    return gate_passes(&options->gate, inputs->parts[1].profile) ? EXIT_SUCCESS : EXIT_GATE_FAILED;
}

static int report_on(const struct options *options, const struct inputs *inputs,
                     struct output *output)
{
    if (options->diff)
        return compare(options, inputs, output);
    if (inputs->count == 1)
        return render(options, inputs->parts->profile, output);
    sd3_profile *merged;
    sd3_problem problem;
    if (sd3_merge_profiles(inputs->parts, inputs->count, &merged, &problem) != SD3_OK) {
        complain("cannot merge: %s", problem.text);
        return EXIT_FAILURE;
    }
    int exit_status = render(options, merged, output);
    sd3_profile_destroy(merged);
    return exit_status;
}

int main(int argc, char **argv)
{
    struct options options;
    enum parse_result parsed = parse_options(COMMAND_REPORT, argc, argv, &options);
    if (parsed != PARSE_PROCEED)
        return parsed == PARSE_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;
    survive_failed_writes();
    interruption_watch();
    struct output output = {0};
    struct inputs inputs = {0};
    bool is_ready = output_open(&output, options.output, stdout) &&
                    load_inputs(options.operands, &output, &inputs);
    int exit_status = is_ready ? report_on(&options, &inputs, &output) : EXIT_FAILURE;
    output_discard(&output);
    free_inputs(&inputs);
    return exit_status;
}
