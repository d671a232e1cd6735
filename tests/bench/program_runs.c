#include "program_runs.h"

#include "scratch.h"
#include "settings.h"
#include "support/feed.h"
#include "support/harness.h"

#include <sd3/trace.h>

#include <err.h>
#include <json-c/json.h>
#include <math.h>

/* The most that single calls and batches are timed on. */
#define LIBRARY_ACCESSES 2e7

/* Built to send every access by itself. */
#define PER_ACCESS "./per-access"

/* What the last call of `compare` gave, and what the last command after it gave. */
#define EXPECTED_OUTPUT "expected.txt"
#define EXPECTED_PROFILE "expected.json"
#define OUTPUT "output.txt"
#define PROFILE "profile.json"

#define BUILD(compiler, program, ...) \
    COMMAND(compiler, "-O2", (program)->source, "-lm", "-o", __VA_ARGS__)
#define SD3_RUN(...) COMMAND(sd3_run, "--format", "json", "-o", PROFILE, __VA_ARGS__)

static const char *argument(const struct program *program, enum size size)
{
    return program->sizes[settings.smoke ? SIZE_SMALL : size];
}

static void check_profile(const struct program *program, const char *what)
{
    if (!same_contents(PROFILE, EXPECTED_PROFILE))
        errx(EXIT_FAILURE, "%s: %s gives another profile than sd3-run", program->name, what);
}

static void check_output(const struct program *program, const char *what)
{
    if (!same_contents(OUTPUT, EXPECTED_OUTPUT))
        errx(EXIT_FAILURE, "%s: its output under %s is not the native one", program->name, what);
}

static struct measurement measure_checked(const struct program *program, const char *what,
                                          const char *const *command)
{
    struct measurement measured = measure_command(command, OUTPUT);
    check_output(program, what);
    check_profile(program, what);
    return measured;
}

static struct usage run_checked(const struct program *program, const char *what,
                                const char *const *command, enum scheduling scheduling)
{
    struct usage usage = run_command(command, OUTPUT, scheduling);
    check_output(program, what);
    check_profile(program, what);
    return usage;
}

static double count_accesses(const struct program *program)
{
    json_object *profile = json_object_from_file(PROFILE);
    double accesses = json_object_get_double(json_object_object_get(profile, "accesses"));
    if (!json_object_get_boolean(json_object_object_get(profile, "complete")) || accesses == 0)
        errx(EXIT_FAILURE, "%s: its profile is incomplete or empty", program->name);
    json_object_put(profile);
    return accesses;
}

static struct comparison compare_with(const struct program *program, const char *build,
                                      const char *size)
{
    struct comparison comparison;
    comparison.native = measure_command(COMMAND(NATIVE, size), EXPECTED_OUTPUT);
    comparison.traced = measure_command(SD3_RUN(build, size), OUTPUT);
    check_output(program, "sd3-run");
    comparison.accesses = count_accesses(program);
    REQUIRE(rename(PROFILE, EXPECTED_PROFILE) == 0);
    return comparison;
}

static struct comparison compare(const struct program *program, const char *size)
{
    return compare_with(program, TRACED, size);
}

static void run_binary(const struct program *program, struct results *results)
{
    const char *size = argument(program, SIZE_FULL);
    results->full = compare_with(program, NATIVE, size);
    results->bare_valgrind =
        measure_command(COMMAND("valgrind", "--quiet", "--tool=none", NATIVE, size), DISCARD);
}

static void run_nests(const struct program *program, struct results *results)
{
    const char *size = argument(program, SIZE_TENTH);
    results->tenth = compare(program, size);
    results->nests = measure_command(SD3_RUN("--nests", TRACED, size), OUTPUT);
    check_output(program, "--nests");
}

static void run_full_size(const struct program *program, struct results *results)
{
    const char *size = argument(program, SIZE_FULL);
    results->full = compare(program, size);
    results->survey = measure_command(SD3_RUN("--survey", TRACED, size), OUTPUT);
    check_output(program, "--survey");
    results->record =
        measure_checked(program, "--record", SD3_RUN("--record", TRACE, TRACED, size));
    results->trace_bytes = file_bytes(TRACE);
    results->replay = measure_command(COMMAND(sd3_replay, "--format", "json", TRACE), PROFILE);
    check_profile(program, "sd3-replay");
    /* Among other tests, a thread that yields to everything could wait for long. */
    results->leader_last = run_checked(program, "--jobs 2", SD3_RUN("--jobs", "2", TRACED, size),
                                       settings.smoke ? SCHEDULE_AS_USUAL : SCHEDULE_LEADER_LAST);
}

/* A producer. `input` tells whether events go one call each. */
static double feed_trace(sd3_session *session, const void *input)
{
    bool by_calls = *(const bool *)input;
    FILE *file = fopen(TRACE, "rb");
    sd3_reader *reader = NULL;
    REQUIRE(file && sd3_reader_create(file, TRACE, &reader) == SD3_OK);
    double reading = 0;
    for (;;) {
        sd3_message message;
        double start = now();
        sd3_status status = sd3_reader_next(reader, &message);
        reading += now() - start;
        if (status == SD3_END)
            break;
        REQUIRE(status == SD3_OK);
        if (by_calls && message.kind == SD3_MESSAGE_EVENTS)
            feed_events(session, FEED_CALLS, message.as.events.items, message.as.events.count);
        else
            sd3_apply(session, &message);
    }
    sd3_reader_destroy(reader);
    fclose(file);
    return reading;
}

/* Interpolates between the two smaller sizes, taking the accesses to grow as a power
   of the size. */
static double library_size(const struct program *program, const struct results *results)
{
    double small = strtod(argument(program, SIZE_SMALL), NULL);
    double tenth = strtod(argument(program, SIZE_TENTH), NULL);
    if (results->tenth.accesses <= LIBRARY_ACCESSES)
        return tenth;
    double fewest = results->small.accesses;
    double part = log(LIBRARY_ACCESSES / fewest) / log(results->tenth.accesses / fewest);
    return small * pow(tenth / small, fmax(part, 0));
}

static void run_library(const struct program *program, struct results *results)
{
    char size[24];
    snprintf(size, sizeof size, "%.0f", library_size(program, results));
    results->library = compare(program, size);
    run_command(
        BUILD(program->tracing_compiler, program, PER_ACCESS, "-mllvm", "-sd3-strided-loops=false"),
        DISCARD, SCHEDULE_AS_USUAL);
    run_checked(program, "-sd3-strided-loops=false", SD3_RUN("--record", TRACE, PER_ACCESS, size),
                SCHEDULE_AS_USUAL);
    results->calls = measure_session(SD3_ENGINE_SD3, feed_trace, &(bool){true});
    results->batches = measure_session(SD3_ENGINE_SD3, feed_trace, &(bool){false});
    if (results->calls.digest != results->batches.digest)
        errx(EXIT_FAILURE, "%s: sd3_access and sd3_submit give different profiles", program->name);
}

static void run_small_size(const struct program *program, struct results *results)
{
    const char *size = argument(program, SIZE_SMALL);
    results->small = compare(program, size);
    results->pairwise =
        measure_checked(program, "pairwise", SD3_RUN("--engine", "pairwise", TRACED, size));
}

struct results run_program(const struct program *program)
{
    struct results results = {.program = program};
    const char *const *native_build = BUILD(program->native_compiler, program, NATIVE);
    const char *const *traced_build = BUILD(program->tracing_compiler, program, TRACED);
    if (settings.subject != SUBJECT_ALL) {
        run_command(native_build, DISCARD, SCHEDULE_AS_USUAL);
        if (settings.subject != SUBJECT_BINARY)
            run_command(traced_build, DISCARD, SCHEDULE_AS_USUAL);
        if (settings.subject == SUBJECT_BINARY)
            run_binary(program, &results);
        else if (settings.subject == SUBJECT_NESTS)
            run_nests(program, &results);
        else
            results.full = compare(program, argument(program, SIZE_FULL));
        return results;
    }
    results.native_build = measure_command(native_build, DISCARD);
    results.traced_build = measure_command(traced_build, DISCARD);
    run_small_size(program, &results);
    results.tenth = compare(program, argument(program, SIZE_TENTH));
    run_library(program, &results);
    run_full_size(program, &results);
    return results;
}
