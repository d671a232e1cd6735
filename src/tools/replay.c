/* replay.c - sd3-replay: analyzes, converts or prints a trace. */
#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/interruption.h"
#include "tools/memory_limit.h"
#include "tools/output.h"
#include "tools/progress.h"
#include "tools/ranks.h"
#include "tools/sieve.h"
#include "tools/trace_input.h"

#include <sd3/trace.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct replay {
    const struct options *options;
    struct trace_input input;
    struct focus focus;
    struct analysis *analysis;
    sd3_status status; /* The reader's last, in the latest pass. */
    bool has_read_any;
    bool has_told_error; /* Every pass meets the same. */
    int rewind_error;
};

/* Input that is no trace at all, such as a mistyped path, must not replace an earlier result. */
static bool is_worth_reporting(const struct replay *replay)
{
    return replay->status >= SD3_OK || replay->has_read_any || replay->status == SD3_E_TRUNCATED ||
           replay->status == SD3_E_CORRUPT;
}

static void feed_analysis(struct replay *replay, sd3_reader *reader)
{
    struct analysis *analysis = replay->analysis;
    struct sieve sieve = {&replay->focus, analysis};
    bool is_focused = wants_focus(&replay->options->focus);
    sd3_message message;
    if (!is_focused && !analysis_survey(analysis))
        sd3_reader_keep_packed(reader);
    while ((replay->status = sd3_reader_next(reader, &message)) == SD3_OK &&
           (is_focused ? sieve_apply(&sieve, &message) : analysis_apply(analysis, &message)))
        replay->has_read_any = true;
    sieve_free(&sieve);
}

static void tell_position(const struct replay *replay, const sd3_reader *reader)
{
    uint64_t line, block;
    sd3_reader_position(reader, &line, &block);
    if (line)
        tell("%s:%" PRIu64 ": the cause is on this line or before it", replay->input.name, line);
    else
        tell("%s: the cause is in block %" PRIu64 " or before it", replay->input.name, block);
}

static struct pass read_trace(struct replay *replay)
{
    sd3_reader *reader;
    replay->status = sd3_reader_create(replay->input.stream, replay->input.name, &reader);
    if (replay->status) {
        complain("%s", sd3_status_text(replay->status));
        return (struct pass){0};
    }
    progress_follow(replay->input.stream);
    feed_analysis(replay, reader);
    progress_erase();
    /* The input has then ended, which is no fault of the trace. */
    if (interruption_signal())
        replay->status = SD3_OK;
    /* It starts with the place, as editors expect. */
    if (replay->status < SD3_OK && !replay->has_told_error)
        tell("%s", sd3_reader_error(reader));
    bool was_refused = replay->status == SD3_OK && analysis_was_refused(replay->analysis);
    if (was_refused && !replay->has_told_error)
        tell_position(replay, reader);
    replay->has_told_error |= replay->status < SD3_OK || was_refused;
    sd3_reader_destroy(reader);

    if (interruption_signal() || (replay->status < SD3_OK && is_worth_reporting(replay)))
        analysis_cut_short(replay->analysis);
    struct pass pass = analysis_end_pass(replay->analysis);
    pass.progress = trace_input_progress(&replay->input);
    return pass;
}

static struct pass read_shard(void *context, struct shard_name shard)
{
    struct replay *replay = context;
    if (!trace_input_rewind(&replay->input)) {
        replay->rewind_error = errno;
        return (struct pass){0};
    }
    focus_forget_loops(&replay->focus);
    if (!analysis_start_pass(replay->analysis, shard))
        return (struct pass){0};
    struct pass pass = read_trace(replay);
    if (!interruption_signal())
        return pass;
    sd3_profile_destroy(pass.profile);
    return (struct pass){0};
}

static void explain_shortage(const struct replay *replay, sd3_status shortage,
                             const struct passes *passes)
{
    const sd3_options *session = &replay->options->session;
    char cause[PATH_MAX + 200] = "and its further passes failed";
    if (session->nests || session->states)
        (void)snprintf(cause, sizeof cause, "and --%s cannot take several passes",
                       session->nests ? "nests" : "states");
    else if (passes->is_hopeless)
        (void)snprintf(cause, sizeof cause, "and up to %d passes would not fit either",
                       MOST_PASSES);
    else if (replay->rewind_error == ESPIPE)
        (void)snprintf(cause, sizeof cause,
                       "and a pipe cannot be read twice: give a file, or give --memory-limit so "
                       "that the pipe is kept for further passes");
    else if (replay->rewind_error)
        (void)snprintf(cause, sizeof cause, "and %s cannot be %s for further passes: %s",
                       replay->input.name, replay->input.start < 0 ? "kept in $TMPDIR" : "rewound",
                       strerror(replay->rewind_error));
    complain("the profile is incomplete: %s, %s",
             describe_shortage(shortage, session->memory_limit).text, cause);
}

/* The result has a shortage only if nothing helped. It is then the first pass. */
static struct pass read_in_passes(struct replay *replay)
{
    struct pass first = read_trace(replay);
    const sd3_options *session = &replay->options->session;
    if (!first.shortage)
        return first;
    struct passes passes = {read_shard, replay};
    struct shard_name shard = {session->shard, (uint32_t)max_u64(session->shard_count, 1)};
    sd3_profile *profile =
        session->nests || session->states ? NULL : take_passes(&passes, shard, first);
    if (!profile) {
        if (!interruption_signal())
            explain_shortage(replay, first.shortage, &passes);
        return first;
    }
    complain("%s, so it took %u passes over shards of the address space",
             describe_shortage(first.shortage, session->memory_limit).text, passes.count);
    sd3_profile_destroy(first.profile);
    return (struct pass){profile};
}

/* Like replay_path, returns the exit status. */
static int analyze(struct replay *replay)
{
    /* Ranks would stop at different events, and their shards would not fit together. */
    if (rank_count() == 1)
        interruption_defer(true);
    struct pass result = read_in_passes(replay);
    if (interruption_signal())
        complain("%s: the replay was cut short: %s", replay->input.name,
                 strsignal(interruption_signal()));
    bool is_worth_it = is_worth_reporting(replay);
    enum focus_result focused = is_worth_it ? focus_check(&replay->focus) : FOCUS_EMPTY;
    /* What stopped early fits no other rank's shard. */
    if (focused == FOCUS_EMPTY || (result.shortage && own_rank() > 0)) {
        sd3_profile_destroy(result.profile);
        result.profile = NULL;
    }
    bool has_all = ranks_gather(&result.profile, result.shortage);
    if (focused == FOCUS_EMPTY || own_rank() > 0) {
        analysis_discard(replay->analysis);
        return is_worth_it ? EXIT_USAGE : EXIT_FAILURE;
    }
    analysis_adopt(replay->analysis, result.profile, has_all && !result.shortage);
    enum outcome outcome = analysis_finish(replay->analysis);
    bool has_ended = replay->status == SD3_END;
    if (focused == FOCUS_FLAWED)
        return EXIT_USAGE;
    if (has_ended && outcome == OUTCOME_INCOMPLETE)
        complain("%s: the profile is incomplete: the recorded run was cut short",
                 replay->input.name);
    if (has_ended && outcome == OUTCOME_REJECTED)
        return EXIT_GATE_FAILED;
    return has_ended && outcome == OUTCOME_COMPLETE ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Leaves the input where it was. What is wrong with the trace is left for the second reading. */
static bool find_hottest(struct focus *focus, struct trace_input *input)
{
    if (focus->options->saved_survey)
        return focus_read_hottest(focus, focus->options->saved_survey);
    if (!trace_input_rewind(input))
        return complain("--hottest cannot read %s twice: give it a file, or --from-survey",
                        input->name);
    sd3_survey *survey;
    sd3_reader *reader = NULL;
    sd3_status status = sd3_survey_create(&survey);
    if (!status)
        status = sd3_reader_create(input->stream, input->name, &reader);
    progress_follow(input->stream);
    for (sd3_message message; !status && sd3_reader_next(reader, &message) == SD3_OK;) {
        status = sd3_survey_apply(survey, &message);
        progress_tick(NULL);
    }
    sd3_reader_destroy(reader);
    bool found =
        status ? complain("%s", sd3_status_text(status)) : focus_take_hottest(focus, survey);
    sd3_survey_destroy(survey);
    return found && (trace_input_rewind(input) ||
                     complain("cannot read %s twice: %s", input->name, strerror(errno)));
}

static int replay_path(const struct options *options, const char *path, bool is_divided)
{
    struct replay replay = {options, .focus = {&options->focus}};
    if (!trace_input_open(&replay.input, path, options->has_memory_limit))
        return EXIT_FAILURE;
    /* A dump that is not for a file may be on its way to the terminal. */
    if (!options->hides_progress && (!options->dump || options->output))
        progress_start(false);
    if (!options->focus.hottest || find_hottest(&replay.focus, &replay.input))
        replay.analysis = analysis_open(options, path, stdout);
    int exit_status = EXIT_FAILURE;
    if (replay.analysis && ranks_are_ready(is_divided))
        exit_status = analyze(&replay);
    else
        analysis_discard(replay.analysis);
    focus_free(&replay.focus);
    trace_input_close(&replay.input);
    return exit_status;
}

static bool is_stream(const char *path)
{
    struct stat file;
    return strcmp(path, "-") == 0 ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

static int replay_as_rank(struct options *options, const char *path)
{
    sd3_options *session = &options->session;
    if (is_stream(path)) {
        complain("under MPI every rank reads the trace, so it must be a file, not a pipe");
        return EXIT_USAGE;
    }
    if (options->dump || options->survey || session->nests || session->states) {
        complain("only rank 0 works: --dump, --survey, --nests and --states cannot be divided");
        return own_rank() == 0 ? replay_path(options, path, false) : !ranks_are_ready(false);
    }
    session->shard = own_rank();
    session->shard_count = rank_count();
    if (own_rank() > 0)
        options->output = options->record = NULL;
    return replay_path(options, path, true);
}

static int run_command(int argc, char **argv)
{
    struct options options;
    enum parse_result parsed = parse_options(COMMAND_REPLAY, argc, argv, &options);
    if (parsed != PARSE_PROCEED)
        return parsed == PARSE_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;
    return rank_count() > 1 ? replay_as_rank(&options, options.operands[0])
                            : replay_path(&options, options.operands[0], false);
}

int main(int argc, char **argv)
{
    survive_failed_writes();
    interruption_watch();
    int status = ranks_join(argv + 1) ? ranks_leave(run_command(argc, argv)) : EXIT_FAILURE;
    return interruption_signal() ? end_by_signal(interruption_signal()) : status;
}
