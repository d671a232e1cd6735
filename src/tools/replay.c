/* replay.c - sd3-replay: analyzes, converts or prints a trace. */
#include "tools/analysis.h"
#include "tools/complain.h"

#include <sd3/trace.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

/* Input that is no trace at all, such as a mistyped path, must not replace an earlier result. */
static bool is_worth_reporting(sd3_status status, bool read_any)
{
    return read_any || status == SD3_E_TRUNCATED || status == SD3_E_CORRUPT;
}

/* Like replay_path, returns the exit status. */
static int replay(sd3_reader *reader, struct analysis *analysis, const char *name)
{
    sd3_message message;
    sd3_status status;
    bool read_any = false;
    sd3_reader_keep_packed(reader);
    while ((status = sd3_reader_next(reader, &message)) == SD3_OK &&
           analysis_apply(analysis, &message))
        read_any = true;

    if (status < SD3_OK) {
        /* It starts with the place, as editors expect. */
        (void)fprintf(stderr, "%s\n", sd3_reader_error(reader));
        if (!is_worth_reporting(status, read_any)) {
            analysis_discard(analysis);
            return EXIT_FAILURE;
        }
        analysis_cut_short(analysis);
    }
    enum outcome outcome = analysis_finish(analysis);
    if (status == SD3_END && outcome == OUTCOME_INCOMPLETE)
        complain("%s: the profile is incomplete: the recorded run was cut short", name);
    if (status == SD3_END && outcome == OUTCOME_REJECTED)
        return EXIT_GATE_FAILED;
    return status == SD3_END && outcome == OUTCOME_COMPLETE ? EXIT_SUCCESS : EXIT_FAILURE;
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

    sd3_reader *reader;
    sd3_status status = sd3_reader_create(input, name, &reader);
    if (status != SD3_OK)
        complain("%s", sd3_status_text(status));
    struct analysis *analysis = reader ? analysis_open(options, path, stdout) : NULL;
    int exit_status = analysis ? replay(reader, analysis, name) : EXIT_FAILURE;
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
