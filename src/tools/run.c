/* sd3-run: runs a program, and analyzes the events that it writes to the ring. */
#include "base/compiler.h"
#include "tools/analysis.h"
#include "tools/complain.h"
#include "tools/program.h"
#include "tracers/reader/sweep.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    enum gap gap;
    const char *cause;
} gap_causes[] = {
    {GAP_THREADS, "more than 2047 threads ran at once"},
    {GAP_SIGNAL_HANDLER, "a signal handler ran, and handlers are not traced"},
    {GAP_CLONE, "a process that was made without fork, as by clone, ran traced code"},
    {GAP_ADDRESS_SPACE, "a process ran untraced, since its address space is limited (ulimit -v)"},
    {GAP_OUTLIVED, "a traced process was still running when the program ended"},
    {GAP_ALLOCATOR,
     "the program replaces malloc or new, but not malloc_usable_size, so frees are unseen"},
    {GAP_NESTING, "longjmp went into untraced code, or back into a loop that had ended"},
    {GAP_VERSION, "part of the program was built by another version of sd3-cc"},
};

static bool apply_message(void *analysis, const sd3_message *message)
{
    return analysis_apply(analysis, message);
}

static bool offer_records(void *analysis, const uint64_t *words, size_t count, size_t *taken,
                          size_t *depth)
{
    return analysis_offer(analysis, words, count, taken, depth);
}

static enum read_status read_until_end(struct sweeper *sweeper)
{
    for (;;) {
        unsigned doorbell = sweeper->reader->ring->doorbell;
        bool has_ended = program_has_ended(false);
        enum read_status status = sweep_streams(sweeper, has_ended);
        if (status || has_ended)
            return status;
        ring_reader_wait(sweeper->reader, doorbell);
    }
}

static enum read_status follow_program(struct ring_reader *reader, struct analysis *analysis)
{
    static struct sweeper sweeper;
    sweeper.reader = reader;
    sweeper.decoder.sink = (struct sink){apply_message, analysis, offer_records};
    enum read_status status = read_until_end(&sweeper);
    sweeper_free(&sweeper);
    ring_reader_abandon(reader);
    program_has_ended(true);
    return status;
}

/* Says why, if the program's events did not all arrive. */
static bool are_events_missing(const struct ring *ring, enum read_status status)
{
    unsigned gaps = ring->gaps;
    int interruption = program_interruption();
    for (size_t i = 0; i < COUNT_OF(gap_causes); i++)
        if (gaps & gap_causes[i].gap)
            complain("the profile is incomplete: %s", gap_causes[i].cause);
    if (status == READ_INVALID)
        complain("the profile is incomplete: the program's events stopped making sense");
    else if (status == READ_NO_MEMORY)
        complain("the profile is incomplete: %s", sd3_status_text(SD3_E_MEMORY));
    else if (interruption)
        complain("the profile is incomplete: the program was cut short: %s",
                 strsignal(interruption));
    else if (gaps & GAP_CUT_SHORT)
        complain("the profile is incomplete: a traced process did not reach its normal end");
    return status || gaps || interruption;
}

static int run(char **arguments, struct analysis *analysis)
{
    struct ring_reader reader;
    int failure = EXIT_OWN_FAILURE;
    if (ring_reader_open(&reader) && setenv(RING_VARIABLE, reader.path, true) == 0)
        failure = program_start(arguments, reader.ring);
    else
        complain("cannot share memory with the program: %s", strerror(errno));
    if (failure) {
        analysis_discard(analysis);
        return failure;
    }

    enum read_status status = follow_program(&reader, analysis);
    if (!reader.ring->streams_used && !reader.ring->gaps) {
        complain("nothing was traced: build '%s', or the program that it runs, with sd3-cc",
                 arguments[0]);
        analysis_discard(analysis);
        failure = program_mimic_end();
        return failure ? failure : EXIT_OWN_FAILURE;
    }
    if (are_events_missing(reader.ring, status))
        analysis_cut_short(analysis);
    enum outcome outcome = analysis_finish(analysis);
    if (outcome == OUTCOME_FAILED || status == READ_NO_MEMORY)
        return EXIT_OWN_FAILURE;
    failure = program_mimic_end();
    return !failure && outcome == OUTCOME_REJECTED ? EXIT_GATE_FAILED : failure;
}

int main(int argc, char **argv)
{
    struct options options;
    enum parse_result parsed = parse_options(COMMAND_RUN, argc, argv, &options);
    if (parsed != PARSE_PROCEED)
        return parsed == PARSE_ANSWERED ? EXIT_SUCCESS : EXIT_OWN_FAILURE;
    char found[PATH_MAX];
    struct analysis *analysis =
        analysis_open(&options, program_find(options.operands[0], found), stderr);
    return analysis ? run(options.operands, analysis) : EXIT_OWN_FAILURE;
}
