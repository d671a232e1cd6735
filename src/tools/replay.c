/* replay.c - sd3-replay: analyzes, converts or prints a trace. */
#include "tools/complain.h"
#include "tools/progress.h"
#include "tools/sieve.h"

#include <sd3/trace.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Input that is no trace at all, such as a mistyped path, must not replace an earlier result. */
static bool is_worth_reporting(sd3_status status, bool read_any)
{
    return read_any || status == SD3_E_TRUNCATED || status == SD3_E_CORRUPT;
}

/* Like replay_path, returns the exit status. */
static int replay(sd3_reader *reader, struct analysis *analysis, struct focus *focus,
                  const char *name)
{
    struct sieve sieve = {focus, analysis};
    bool is_focused = wants_focus(focus->options);
    sd3_message message;
    sd3_status status;
    bool read_any = false;
    if (!is_focused && !analysis_survey(analysis))
        sd3_reader_keep_packed(reader);
    while ((status = sd3_reader_next(reader, &message)) == SD3_OK &&
           (is_focused ? sieve_apply(&sieve, &message) : analysis_apply(analysis, &message)))
        read_any = true;
    sieve_free(&sieve);
    progress_erase();

    if (status < SD3_OK) {
        /* It starts with the place, as editors expect. */
        (void)fprintf(stderr, "%s\n", sd3_reader_error(reader));
        if (!is_worth_reporting(status, read_any)) {
            analysis_discard(analysis);
            return EXIT_FAILURE;
        }
        analysis_cut_short(analysis);
    }
    enum focus_result focused = focus_check(focus);
    if (focused == FOCUS_EMPTY) {
        analysis_discard(analysis);
        return EXIT_USAGE;
    }
    enum outcome outcome = analysis_finish(analysis);
    if (focused == FOCUS_FLAWED)
        return EXIT_USAGE;
    if (status == SD3_END && outcome == OUTCOME_INCOMPLETE)
        complain("%s: the profile is incomplete: the recorded run was cut short", name);
    if (status == SD3_END && outcome == OUTCOME_REJECTED)
        return EXIT_GATE_FAILED;
    return status == SD3_END && outcome == OUTCOME_COMPLETE ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Leaves the input where it was. What is wrong with the trace is left for the second reading. */
static bool find_hottest(struct focus *focus, FILE *input, const char *name)
{
    if (focus->options->saved_survey)
        return focus_read_hottest(focus, focus->options->saved_survey);
    off_t start = ftello(input);
    if (start < 0)
        return complain("--hottest cannot read %s twice: give it a file, or --from-survey", name);
    sd3_survey *survey;
    sd3_reader *reader = NULL;
    sd3_status status = sd3_survey_create(&survey);
    if (!status)
        status = sd3_reader_create(input, name, &reader);
    progress_follow(input);
    for (sd3_message message; !status && sd3_reader_next(reader, &message) == SD3_OK;) {
        status = sd3_survey_apply(survey, &message);
        progress_tick(NULL);
    }
    sd3_reader_destroy(reader);
    bool found =
        status ? complain("%s", sd3_status_text(status)) : focus_take_hottest(focus, survey);
    sd3_survey_destroy(survey);
    return found && (fseeko(input, start, SEEK_SET) == 0 ||
                     complain("cannot read %s twice: %s", name, strerror(errno)));
}

static int replay_path(const struct options *options, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "<stdin>" : path;
    FILE *input = is_stdin ? stdin : fopen(path, "re");
    if (!input) {
        complain("cannot read %s: %s", path, strerror(errno));
        return EXIT_FAILURE;
    }

    /* A dump that is not for a file may be on its way to the terminal. */
    if (!options->hides_progress && (!options->dump || options->output))
        progress_start(false);
    struct focus focus = {&options->focus};
    sd3_reader *reader = NULL;
    sd3_status status = !options->focus.hottest || find_hottest(&focus, input, name)
                            ? sd3_reader_create(input, name, &reader)
                            : SD3_OK;
    if (status != SD3_OK)
        complain("%s", sd3_status_text(status));
    struct analysis *analysis = reader ? analysis_open(options, path, stdout) : NULL;
    progress_follow(input);
    int exit_status = analysis ? replay(reader, analysis, &focus, name) : EXIT_FAILURE;
    focus_free(&focus);
    sd3_reader_destroy(reader);
    if (!is_stdin)
        (void)fclose(input);
    return exit_status;
}

int main(int argc, char **argv)
{
    struct options options;
    enum parse_result parsed = parse_options(COMMAND_REPLAY, argc, argv, &options);
    if (parsed != PARSE_PROCEED)
        return parsed == PARSE_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;
    return replay_path(&options, options.operands[0]);
}
