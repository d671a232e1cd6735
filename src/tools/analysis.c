#include "tools/analysis.h"

#include "tools/complain.h"
#include "tools/interruption.h"
#include "tools/memory_limit.h"
#include "tools/progress.h"
#include "tools/recording.h"
#include "tools/rendering.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct analysis {
    sd3_session *session; /* NULL with --dump and --survey, and once memory has run out. */
    sd3_profile *profile; /* What it had then, and later what it has at the end. */
    struct memory_watch memory;
    sd3_survey *survey;
    const struct gate *gate;
    sd3_ref only_thread;
    bool is_plain; /* The engine is the baseline, which takes no shortcut. */
    const struct options *options;
    struct output report;
    struct recording dump;
    struct recording record;
    bool is_recorded; /* An earlier pass has given the recording all. */
    struct pass pass; /* Of a replay. Its profile is the one above. */
    bool refused;     /* The session has an error, which was printed. */
    bool failed;
};

static bool started(sd3_status status)
{
    return status == SD3_OK || complain("cannot start: %s", sd3_status_text(status));
}

static bool is_live(const struct analysis *analysis)
{
    return analysis->options->command == COMMAND_RUN;
}

/* A program may read any file that it is handed. It may also share a log with the report. */
static bool spares_inputs(const struct analysis *analysis, const struct output *output,
                          const char *input)
{
    const struct options *options = analysis->options;
    if (!output_spares_input(output, input) ||
        !output_spares_input(output, options->focus.saved_survey))
        return false;
    if (!is_live(analysis) || !output_replaces_file(output))
        return true;
    for (char **argument = options->operands + 1; *argument; argument++)
        if (!output_spares_input(output, *argument))
            return false;
    return output_spares_input(output, "-");
}

static bool open_record(struct analysis *analysis, const char *input, const struct output *other)
{
    struct recording *record = &analysis->record;
    if (!output_open(&record->output, analysis->options->record, stdout) ||
        !spares_inputs(analysis, &record->output, input))
        return false;
    if (outputs_collide(&record->output, other))
        return complain("the report and --record would both go to %s: give -o another file",
                        record->output.name);
    if (isatty(fileno(record->output.stream)))
        return complain("will not write a binary trace to a terminal");
    return started(recording_start(record, SD3_TRACE_BINARY));
}

static bool start_session(struct analysis *analysis, const struct options *options,
                          sd3_options chosen)
{
    tune_malloc(options->has_memory_limit || chosen.shard_count > 1);
    if (!is_live(analysis))
        chosen.memory_limit = limit_for_replay_session(
            chosen.memory_limit, analysis->record.writer && !analysis->is_recorded);
    sd3_status status = sd3_session_create(&chosen, &analysis->session);
    for (size_t i = 0; i < options->assumption_count && !status; i++)
        status = sd3_assume(analysis->session, options->assumptions[i].kind,
                            options->assumptions[i].name);
    interruption_cancels(analysis->session);
    return started(status);
}

static void end_session(struct analysis *analysis)
{
    interruption_cancels(NULL);
    sd3_session_destroy(analysis->session);
    analysis->session = NULL;
}

static bool start_analyzing(struct analysis *analysis, const struct options *options)
{
    if (options->survey)
        return started(sd3_survey_create(&analysis->survey));
    analysis->is_plain = options->session.engine == SD3_ENGINE_PAIRWISE;
    analysis->gate = &options->gate;
    analysis->only_thread = options->session.only_thread;
    return start_session(analysis, options, options->session);
}

static bool open_parts(struct analysis *analysis, const struct options *options, const char *input,
                       FILE *standard)
{
    struct output *result = options->dump ? &analysis->dump.output : &analysis->report;
    if (!output_open(result, options->output, standard) || !spares_inputs(analysis, result, input))
        return false;
    if (options->record && !open_record(analysis, input, result))
        return false;
    if (options->dump)
        return started(recording_start(&analysis->dump, SD3_TRACE_TEXT));
    return start_analyzing(analysis, options);
}

struct analysis *analysis_open(const struct options *options, const char *input, FILE *standard)
{
    struct analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis) {
        started(SD3_E_MEMORY);
        return NULL;
    }
    analysis->options = options;
    analysis->memory.limit = options->session.memory_limit;
    if (open_parts(analysis, options, input, standard))
        return analysis;
    analysis_discard(analysis);
    return NULL;
}

static const sd3_message cut_short = {
    .kind = SD3_MESSAGE_EVENTS,
    .as.events = {&(const sd3_event){.kind = SD3_CUT_SHORT}, 1},
};

static void note_refusal(struct analysis *analysis)
{
    if (analysis->refused)
        return;
    complain("the analysis stopped: %s", sd3_session_error(analysis->session));
    recording_put(&analysis->record, &cut_short);
    analysis->refused = analysis->failed = true;
}

static const char *remedy_for_memory(const struct analysis *analysis)
{
    return analysis->record.writer
               ? "the recording goes on, and sd3-replay will give the whole profile"
               : "use --record and sd3-replay, choose loops with --loop, or allow more memory";
}

/* Takes a status of the session's. False if it is a refusal or an interruption, which end the
   recording too. Running out of memory ends only the session, and gives its memory back to a
   program that still runs. */
static bool check_session(struct analysis *analysis, sd3_status status)
{
    if (status != SD3_E_MEMORY && status != SD3_E_MEMORY_LIMIT) {
        if (status && status != SD3_E_CANCELLED)
            note_refusal(analysis);
        return !status;
    }
    if (is_live(analysis))
        complain("the profile is incomplete: %s: %s",
                 describe_shortage(status, analysis->memory.limit).text,
                 remedy_for_memory(analysis));
    analysis->pass = (struct pass){NULL, status, sd3_events_so_far(analysis->session)};
    if (!analysis->profile) {
        sd3_cancel(analysis->session);
        sd3_take_profile(analysis->session, &analysis->profile);
    }
    end_session(analysis);
    malloc_trim(0);
    analysis->failed |= !analysis->profile && is_live(analysis);
    return true;
}

/* What reads the program's events counts against the limit too. */
static void watch_memory(struct analysis *analysis)
{
    if (analysis->session && !analysis->refused && is_live(analysis) &&
        memory_watch_is_over(&analysis->memory))
        check_session(analysis, SD3_E_MEMORY_LIMIT);
}

bool analysis_was_refused(const struct analysis *analysis)
{
    return analysis->refused;
}

sd3_survey *analysis_survey(const struct analysis *analysis)
{
    return analysis->survey;
}

bool analysis_wants_repeats(const struct analysis *analysis)
{
    return !analysis->survey && !analysis->is_plain;
}

static bool apply_to_survey(struct analysis *analysis, const sd3_message *message)
{
    sd3_status status = sd3_survey_apply(analysis->survey, message);
    analysis->failed |= status != SD3_OK;
    return !status || complain("the survey stopped: %s", sd3_status_text(status));
}

bool analysis_apply(struct analysis *analysis, const sd3_message *message)
{
    if (interruption_signal())
        return false;
    progress_tick(analysis->session);
    if (analysis->survey)
        return apply_to_survey(analysis, message);
    watch_memory(analysis);
    if (analysis->session && !check_session(analysis, sd3_apply(analysis->session, message)))
        return false;
    if (analysis->is_recorded)
        return analysis->session;
    recording_put(&analysis->record, message);
    recording_put(&analysis->dump, message);
    return analysis->session || analysis->record.writer || analysis->dump.writer;
}

bool analysis_offer(struct analysis *analysis, const uint64_t *words, size_t count, size_t *taken,
                    size_t *depth)
{
    progress_tick(analysis->session);
    *taken = 0;
    watch_memory(analysis);
    /* A session does not follow the loops of threads that it passes over. */
    if (!analysis->session || analysis->only_thread)
        return true;
    sd3_status status = sd3_submit_packed(analysis->session, words, count, taken);
    *depth = sd3_open_loops(analysis->session);
    if (status) {
        *taken = 0;
        return check_session(analysis, status);
    }
    recording_put(&analysis->record,
                  &(sd3_message){SD3_MESSAGE_PACKED, .as.packed = {words, *taken}});
    return true;
}

void analysis_cut_short(struct analysis *analysis)
{
    if (analysis->survey) {
        apply_to_survey(analysis, &cut_short);
        return;
    }
    if (analysis->session)
        check_session(analysis, sd3_apply(analysis->session, &cut_short));
    if (!analysis->is_recorded && !analysis->refused) {
        recording_put(&analysis->record, &cut_short);
        recording_put(&analysis->dump, &cut_short);
    }
}

/* A replay can be repeated, so what it had when it was interrupted is worth no earlier result. */
static bool may_write(const struct analysis *analysis, const struct output *output)
{
    return is_live(analysis) || !interruption_signal() || !output_replaces_file(output) ||
           complain("%s is left as it was", output->name);
}

static void finish_recording(struct analysis *analysis, struct recording *recording)
{
    if (may_write(analysis, &recording->output))
        recording_finish(recording);
}

/* What has gone to a pipe or a device cannot be taken back. */
static bool restart_record(struct analysis *analysis)
{
    struct recording *record = &analysis->record;
    if (record->output.target) {
        recording_drop(record);
        return open_record(analysis, NULL, &analysis->report);
    }
    complain("cannot start the recording in %s again, so it is cut short: use --tracer compiled",
             record->output.name);
    recording_put(record, &cut_short);
    finish_recording(analysis, record);
    recording_drop(record);
    return false;
}

bool analysis_restart(struct analysis *analysis, const struct options *options)
{
    analysis->refused = false;
    if (analysis->record.writer && !restart_record(analysis))
        analysis->failed = true;
    end_session(analysis);
    sd3_profile_destroy(analysis->profile);
    sd3_survey_destroy(analysis->survey);
    analysis->profile = NULL;
    analysis->survey = NULL;
    return start_analyzing(analysis, options);
}

struct pass analysis_end_pass(struct analysis *analysis)
{
    if (analysis->session)
        check_session(analysis, sd3_take_profile(analysis->session, &analysis->profile));
    end_session(analysis);
    struct pass pass = analysis->pass;
    pass.profile = analysis->profile;
    analysis->profile = NULL;
    analysis->pass = (struct pass){0};
    analysis->is_recorded = true;
    return pass;
}

bool analysis_start_pass(struct analysis *analysis, struct shard_name shard)
{
    sd3_options chosen = analysis->options->session;
    chosen.shard = shard.index;
    chosen.shard_count = shard.count;
    chosen.jobs = jobs_within(chosen.memory_limit, chosen.jobs);
    malloc_trim(0);
    return start_session(analysis, analysis->options, chosen);
}

void analysis_adopt(struct analysis *analysis, sd3_profile *profile, bool is_all)
{
    analysis->profile = profile;
    analysis->failed |= !is_all;
}

static bool write_report(struct analysis *analysis, sd3_profile *profile)
{
    const struct options *options = analysis->options;
    struct output *output = &analysis->report;
    if (!may_write(analysis, output))
        return false;
    if (!profile)
        return finish_report(
            sd3_write_survey(analysis->survey, options->report.format, output->stream), output);
    if (sd3_stamp_sources(profile, options->report.source_directory))
        complain(
            "warning: out of memory, so later reports cannot tell if the sources have changed");
    /* A filter that matches nothing gets its message, but must not waste the run. */
    filters_match(options, profile);
    return render_profile(options, profile, output);
}

static void warn_of_idle_options(const struct analysis *analysis, const sd3_profile *profile)
{
    for (size_t i = 0; i < profile->assumption_count; i++) {
        const sd3_assumption *assumption = &profile->assumptions[i];
        if (!assumption->used && !profile->shards)
            complain("warning: --%s %s matched nothing that keeps a loop from being parallel",
                     sd3_assumption_name(assumption->kind), assumption->name);
    }
    if (profile->has_gaps && profile->loop_count == 0)
        complain("warning: no loop was watched: the chosen ones did not run, or ran while stopped");
    if (analysis->only_thread && profile->threads == 0)
        complain("warning: thread %u did nothing", SD3_REF_ID(analysis->only_thread));
}

enum outcome analysis_finish(struct analysis *analysis)
{
    if (analysis->session)
        check_session(analysis, sd3_take_profile(analysis->session, &analysis->profile));
    sd3_profile *profile = analysis->profile;
    interruption_defer(false);
    progress_stop();
    finish_recording(analysis, &analysis->record);
    finish_recording(analysis, &analysis->dump);

    bool is_complete =
        analysis->survey ? sd3_survey_is_complete(analysis->survey) : !profile || profile->complete;
    analysis->failed |= analysis->record.has_failed || analysis->dump.has_failed;
    enum outcome outcome = is_complete ? OUTCOME_COMPLETE : OUTCOME_INCOMPLETE;
    if (((profile || analysis->survey) && !write_report(analysis, profile)) || analysis->failed)
        outcome = OUTCOME_FAILED;
    else if (profile && !gate_passes(analysis->gate, profile))
        outcome = OUTCOME_REJECTED;
    if (profile)
        warn_of_idle_options(analysis, profile);
    analysis_discard(analysis);
    return outcome;
}

void analysis_discard(struct analysis *analysis)
{
    if (!analysis)
        return;
    progress_stop();
    end_session(analysis);
    sd3_profile_destroy(analysis->profile);
    sd3_survey_destroy(analysis->survey);
    output_discard(&analysis->report);
    recording_drop(&analysis->dump);
    recording_drop(&analysis->record);
    free(analysis);
}
