/* sd3-run: runs a program, and analyzes the events that it writes to the ring. */
#include "tools/addresses.h"
#include "tools/analysis.h"
#include "tools/complain.h"
#include "tools/focus.h"
#include "tools/interruption.h"
#include "tools/launch.h"
#include "tools/missing_events.h"
#include "tools/output.h"
#include "tools/program.h"
#include "tools/progress.h"
#include "tools/rerun.h"
#include "tools/sieve.h"
#include "tracers/binary/machine.h"
#include "tracers/reader/sweep.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* One run of the program. */
struct run {
    const struct options *options;
    struct launch *launch;
    uint32_t mode;
    struct analysis *analysis;
    sd3_survey *survey; /* Takes the counts, with RUN_SURVEY. */
    struct focus *focus;
    struct rerun *rerun; /* NULL unless the program runs twice. */
    struct sieve sieve; /* Machine code has no gates, so its events are focused as a trace's are. */
    struct ring_reader reader;
    enum read_status status;
};

/* A survey's counts do not come as records. */
static bool apply_message(void *context, const sd3_message *message)
{
    const struct run *run = context;
    if (run->survey)
        return message->kind == SD3_MESSAGE_PACKED || !sd3_survey_apply(run->survey, message);
    return (message->kind != SD3_MESSAGE_LOOP || focus_hear(run->focus, message)) &&
           analysis_apply(run->analysis, message);
}

static bool offer_records(void *context, const uint64_t *words, size_t count, size_t *taken,
                          size_t *depth)
{
    const struct run *run = context;
    *taken = 0;
    return run->survey || analysis_offer(run->analysis, words, count, taken, depth);
}

#ifdef SD3_HAS_BINARY_TRACER
static bool apply_sieved(void *context, const sd3_message *message)
{
    return sieve_apply(&((struct run *)context)->sieve, message);
}

/* False if memory ran out. */
static bool add_machine_reader(struct run *run, struct sweeper *sweeper)
{
    bool is_focused = run->mode & RUN_FOCUSED;
    run->sieve = (struct sieve){run->focus, run->analysis};
    struct machine_options options = {{is_focused ? apply_sieved : apply_message, run},
                                      is_focused || run->survey,
                                      run->mode & RUN_DETAILED};
    sweeper->machine = (struct machine_reader){
        machine_read, machine_create(options, &sweeper->decoder, run->reader.ring)};
    return sweeper->machine.context;
}
#endif

static bool is_chosen(void *focus, uint32_t loop)
{
    return focus_has_chosen(focus, loop);
}

/* A stream is claimed from the front. */
static bool meets_instrumented_code(const struct ring *ring)
{
    return ring->streams[0].state != STREAM_FREE || ring->streams[1].state != STREAM_FREE;
}

/* With a reader of machine code, it stops as soon as there is other code to read. */
static enum read_status read_until_end(struct sweeper *sweeper)
{
    for (;;) {
        unsigned doorbell = sweeper->reader->ring->doorbell;
        bool has_ended = program_has_ended(false);
        if (sweeper->machine.read && meets_instrumented_code(sweeper->reader->ring)) {
            ring_reader_dismiss_tool(sweeper->reader);
            return READ_OK;
        }
        if (sweeper->machine.read && has_ended)
            ring_reader_end_tool(sweeper->reader);
        enum read_status status = sweep_streams(sweeper, has_ended);
        if (status || has_ended)
            return status;
        ring_reader_wait(sweeper->reader, doorbell);
    }
}

static void read_program(struct run *run)
{
    static struct sweeper sweeper;
    memset(&sweeper, 0, sizeof sweeper);
    sweeper.reader = &run->reader;
    sweeper.hold.memory_limit = run->options->session.memory_limit;
    sweeper.decoder.catalog.has_openers = run->analysis && analysis_wants_repeats(run->analysis);
    sweeper.decoder.catalog.has_details = run->mode & RUN_DETAILED;
    sweeper.decoder.sink = (struct sink){apply_message, run, offer_records};
    if (run->mode & RUN_FOCUSED)
        sweeper.chooser = (struct chooser){is_chosen, run->focus};
#ifdef SD3_HAS_BINARY_TRACER
    if (run->launch->uses_tool) {
        run->status = add_machine_reader(run, &sweeper) ? read_until_end(&sweeper) : READ_NO_MEMORY;
        machine_destroy(sweeper.machine.context);
        sieve_free(&run->sieve);
    }
#endif
    if (!run->launch->uses_tool)
        run->status = read_until_end(&sweeper);
    if (run->survey && !run->status && !run->launch->uses_tool)
        run->status = read_contexts(&sweeper.decoder.catalog, run->reader.ring, run->survey);
    sweeper_free(&sweeper);
}

/* Forgets all that the tool has sent. A first run has a survey of its own, and no analysis. */
static bool start_afresh(struct run *run)
{
    complain("it runs code that was built with sd3-cc after all, so only that code is traced");
    run->launch->uses_tool = false;
    run->reader.ring->gaps &= ~(unsigned)GAP_SIGNAL_HANDLER;
    if (!run->analysis) {
        sd3_survey_destroy(run->survey);
        return sd3_survey_create(&run->survey) == SD3_OK;
    }
    focus_forget_loops(run->focus);
    bool has_restarted = analysis_restart(run->analysis, run->options);
    run->survey = analysis_survey(run->analysis);
    return has_restarted;
}

/* False if there is nothing to report. */
static bool follow_program(struct run *run)
{
    interruption_defer(run->analysis);
    read_program(run);
    bool is_dismissed = run->reader.tool == TOOL_DISMISSED;
    bool can_report = !is_dismissed || start_afresh(run);
    if (is_dismissed && can_report)
        read_program(run);
    ring_reader_abandon(&run->reader);
    program_has_ended(true);
    return can_report &&
           (run->status == READ_INVALID || launch_has_worked(run->launch, run->reader.ring));
}

/* Shards need it, though Valgrind chooses addresses by itself. A witness is only the
   better for it. */
static bool fix_program_addresses(const struct run *run)
{
    bool is_shard = run->launch->is_shard;
    if ((!is_shard && !(run->mode & RUN_DETAILED)) || stop_randomizing_addresses() || !is_shard ||
        run->launch->uses_tool)
        return true;
    return complain("--shard needs the same addresses in every run, but the system refuses to stop "
                    "randomizing them (personality: %s): allow that call in the container's "
                    "seccomp profile, or use --record once and sd3-replay --shard",
                    strerror(errno));
}

static int start_program(struct run *run)
{
    if (!ring_reader_open(&run->reader, run->mode)) {
        complain("cannot share memory with the program: %s",
                 errno == EFBIG ? "it counts as a file, and ulimit -f is too low"
                                : strerror(errno));
        return EXIT_OWN_FAILURE;
    }
    if (!fix_program_addresses(run))
        return EXIT_OWN_FAILURE;
    bool is_ready = !run->rerun || rerun_prepare(run->rerun, run->survey);
    int failure = is_ready ? launch_start(run->launch, &run->reader) : EXIT_OWN_FAILURE;
    if (run->rerun)
        rerun_restore(run->rerun);
    return failure;
}

/* Returns 0, or an exit status if there is nothing to report. */
static int run_program(struct run *run)
{
    int failure = start_program(run);
    if (!failure && !follow_program(run))
        failure = EXIT_OWN_FAILURE;
    if (run->rerun)
        rerun_finish(run->rerun);
    if (failure || run->status || run->reader.ring->streams_used || run->reader.ring->gaps)
        return failure;
    launch_complain_untraced(run->launch);
    failure = run->launch->obstacle ? 0 : program_mimic_end();
    return failure ? failure : EXIT_OWN_FAILURE;
}

/* Returns 0, or an exit status. */
static int find_hottest(const struct run *second)
{
    struct run run = {second->options, .launch = second->launch, .mode = RUN_SURVEY,
                      .rerun = second->rerun};
    if (!rerun_open(run.rerun) || sd3_survey_create(&run.survey) != SD3_OK)
        return EXIT_OWN_FAILURE;
    complain("running the program twice, first to find its hottest loops (see --from-survey)");
    int failure = run_program(&run);
    if (!failure && (program_interruption() || run.status)) {
        complain("the first run was cut short, so there is no second");
        failure = program_mimic_end();
        failure = failure ? failure : EXIT_OWN_FAILURE;
    }
    if (!failure && !focus_take_hottest(second->focus, run.survey))
        failure = EXIT_OWN_FAILURE;
    sd3_survey_destroy(run.survey);
    return failure;
}

static int report(const struct run *run)
{
    enum focus_result focused = focus_check(run->focus);
    if (focused == FOCUS_EMPTY) {
        analysis_discard(run->analysis);
        return EXIT_OWN_FAILURE;
    }
    if (are_events_missing(run->reader.ring, run->status))
        analysis_cut_short(run->analysis);
    enum outcome outcome = analysis_finish(run->analysis);
    if (outcome == OUTCOME_FAILED || run->status == READ_NO_MEMORY || focused == FOCUS_FLAWED)
        return EXIT_OWN_FAILURE;
    int failure = program_mimic_end();
    return !failure && outcome == OUTCOME_REJECTED ? EXIT_GATE_FAILED : failure;
}

static int analyze(const struct options *options, const char *path, struct focus *focus)
{
    struct analysis *analysis = analysis_open(options, path, stderr);
    if (!analysis)
        return EXIT_OWN_FAILURE;
    if (!options->hides_progress)
        progress_start(true);
    struct launch launch;
    const struct focus_options *wanted = &options->focus;
    struct rerun rerun;
    struct run run = {options,
                      &launch,
                      (wants_focus(wanted) ? RUN_FOCUSED : 0U) |
                          (wanted->begins_stopped ? RUN_STOPPED : 0U) |
                          (options->survey ? RUN_SURVEY : 0U) |
                          (options->record || options->session.nests ? RUN_DETAILED : 0U),
                      analysis,
                      analysis_survey(analysis),
                      focus};
    int failure = 0;
    if (!launch_choose(&launch, options, path)) {
        failure = EXIT_OWN_FAILURE;
    } else if (wanted->saved_survey) {
        failure = focus_read_hottest(focus, wanted->saved_survey) ? 0 : EXIT_OWN_FAILURE;
    } else if (wanted->hottest) {
        run.rerun = &rerun;
        failure = find_hottest(&run);
    }
    if (!failure)
        failure = run_program(&run);
    if (!failure)
        return report(&run);
    analysis_discard(run.analysis);
    return failure;
}

int main(int argc, char **argv)
{
    struct options options;
    enum parse_result parsed = parse_options(COMMAND_RUN, argc, argv, &options);
    if (parsed != PARSE_PROCEED)
        return parsed == PARSE_ANSWERED ? EXIT_SUCCESS : EXIT_OWN_FAILURE;
    survive_failed_writes();
    interruption_watch();
    char found[PATH_MAX];
    struct focus focus = {&options.focus};
    int status = analyze(&options, program_find(options.operands[0], found), &focus);
    focus_free(&focus);
    return status;
}
