/* Measures speed and memory, beside their targets and beside the pairwise engine. */
#include "base/compiler.h"
#include "measure.h"
#include "support/feed.h"
#include "workloads.h"

#include <sd3/trace.h>

#include <fnmatch.h>
#include <getopt.h>
#include <string.h>
#include <unistd.h>

static const char sd3_cc[] = TOOLS_DIRECTORY "/sd3-cc";
static const char sd3_run[] = TOOLS_DIRECTORY "/sd3-run";
static const char sd3_replay[] = TOOLS_DIRECTORY "/sd3-replay";
static const char matrix_source[] = TESTS_DIRECTORY "/bench/matrix_add.c";
static const char codecs_source[] = TESTS_DIRECTORY "/programs/stb_codecs.c";

/* Files in the scratch directory, which is the current one. */
#define NATIVE "./native"
#define TRACED "./traced"
#define TRACE "trace.zst"
#define REPORT "report"

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

static struct {
    int runs;
    bool pairwise;
    bool smoke;
} settings = {.runs = 3, .pairwise = true};

static unsigned targets_met, targets_missed;
static char *scratch;

/* Smoke runs are too small to judge. */
static void print_target(const char *what, double value, const char *unit, bool at_most,
                         double bound)
{
    bool met = at_most ? value <= bound : value >= bound;
    printf("  => %s: %.2f%s; target at %s %g%s", what, value, unit, at_most ? "most" : "least",
           bound, unit);
    puts(settings.smoke ? "" : met ? ": met" : ": MISSED");
    ++*(met ? &targets_met : &targets_missed);
}

#define AT_MOST(what, value, unit, bound) print_target(what, value, unit, true, bound)
#define AT_LEAST(what, value, unit, bound) print_target(what, value, unit, false, bound)

static double nanoseconds_each(struct measurement measured, uint64_t count)
{
    return measured.seconds * 1e9 / (double)count;
}

/* `accesses` may be 0 for "not known". */
static struct measurement print_row(const char *label, struct measurement measured,
                                    uint64_t accesses)
{
    printf("  %-32s %9.3f s %9.1f MB", label, measured.seconds, measured.megabytes);
    if (accesses)
        printf(" %9.2f ns/access", nanoseconds_each(measured, accesses));
    putchar('\n');
    return measured;
}

/* It is slow, and runs once. `engine` is what sd3 made of the same events. */
static void compare_with_pairwise(producer *produce, const void *input, uint64_t accesses,
                                  struct measurement engine)
{
    if (!settings.pairwise)
        return;
    struct measurement pairwise = print_row(
        "pairwise, sd3_access", measure_session(SD3_ENGINE_PAIRWISE, produce, input, 1), accesses);
    REQUIRE(pairwise.digest == engine.digest);
    printf("  pairwise takes %.1f times the time and %.1f times the memory\n",
           pairwise.seconds / engine.seconds, pairwise.megabytes / engine.megabytes);
}

static struct measurement time_session(const char *label, producer *produce, const void *input,
                                       uint64_t accesses)
{
    return print_row(label, measure_session(SD3_ENGINE_SD3, produce, input, settings.runs),
                     accesses);
}

static struct measurement time_command(const char *label, const char *const *command,
                                       uint64_t accesses)
{
    return print_row(label, measure_command(command, settings.runs), accesses);
}

static void time_pairwise_command(const char *label, const char *const *command, uint64_t accesses)
{
    if (settings.pairwise)
        print_row(label, measure_command(command, 1), accesses);
}

static uint64_t matrix_order(void)
{
    return settings.smoke ? 100 : 5000;
}

enum {
    ROWS,
    COLUMNS
};
enum {
    LOAD_A,
    LOAD_B,
    STORE_C
};

/* Where row `i` of a matrix would lie. */
static uint64_t row_address(uint64_t matrix, uint64_t n, uint64_t i)
{
    return UINT64_C(0x7f0000000010) + (matrix * n + i) * n * sizeof(double);
}

static void add_by_access(sd3_session *session, const void *input)
{
    uint64_t n = *(const uint64_t *)input;
    sd3_begin_loop(session, ROWS);
    for (uint64_t i = 0; i < n; i++) {
        uint64_t a = row_address(0, n, i), b = row_address(1, n, i), c = row_address(2, n, i);
        sd3_iter(session);
        sd3_begin_loop(session, COLUMNS);
        for (uint64_t at = 0; at < n * sizeof(double); at += sizeof(double)) {
            sd3_iter(session);
            sd3_access(session, LOAD_A, SD3_READ, a + at, sizeof(double));
            sd3_access(session, LOAD_B, SD3_READ, b + at, sizeof(double));
            sd3_access(session, STORE_C, SD3_WRITE, c + at, sizeof(double));
        }
        sd3_end_loop(session);
    }
    sd3_end_loop(session);
}

static void add_by_strided_loop(sd3_session *session, const void *input)
{
    uint64_t n = *(const uint64_t *)input;
    sd3_begin_loop(session, ROWS);
    for (uint64_t i = 0; i < n; i++) {
        const sd3_stream streams[] = {
            {SD3_READ, LOAD_A, row_address(0, n, i), sizeof(double), sizeof(double)},
            {SD3_READ, LOAD_B, row_address(1, n, i), sizeof(double), sizeof(double)},
            {SD3_WRITE, STORE_C, row_address(2, n, i), sizeof(double), sizeof(double)}};
        sd3_iter(session);
        sd3_submit_strided_loop(session,
                                &(sd3_strided_loop){COLUMNS, COUNT_OF(streams), streams, n, 0});
    }
    sd3_end_loop(session);
}

static void bench_matrix(void)
{
    uint64_t n = matrix_order(), accesses = 3 * n * n;
    printf("matrix: adding two %u x %u matrices of doubles\n", (unsigned)n, (unsigned)n);
    struct measurement calls = time_session("sd3_access", add_by_access, &n, accesses);
    struct measurement strided =
        time_session("sd3_submit_strided_loop", add_by_strided_loop, &n, accesses);
    REQUIRE(strided.digest == calls.digest);
    compare_with_pairwise(add_by_access, &n, accesses, calls);
    AT_MOST("time per access", nanoseconds_each(calls, accesses), " ns", 3);
    AT_MOST("engine memory", calls.megabytes, " MB", 10);
}

static void time_program(const char *source, const char *argument, struct measurement *native,
                         struct measurement *traced)
{
    measure_command(COMMAND("clang-19", "-O2", source, "-o", NATIVE, "-lm"), 1);
    measure_command(COMMAND(sd3_cc, "-O2", source, "-o", TRACED, "-lm"), 1);
    *native = time_command("clang -O2", COMMAND(NATIVE, argument), 0);
    *traced = time_command("sd3-run", COMMAND(sd3_run, "-o", REPORT, "--", TRACED, argument), 0);
    time_command("sd3-run --record",
                 COMMAND(sd3_run, "-o", REPORT, "--record", TRACE, "--", TRACED, argument), 0);
    time_command("sd3-replay", COMMAND(sd3_replay, TRACE), 0);
    time_pairwise_command(
        "sd3-run --engine pairwise",
        COMMAND(sd3_run, "-o", REPORT, "--engine", "pairwise", "--", TRACED, argument), 0);
}

static void bench_matrix_run(void)
{
    char order[24];
    snprintf(order, sizeof order, "%u", (unsigned)matrix_order());
    printf("matrix-run: a program that fills, adds and sums %s x %s matrices\n", order, order);
    struct measurement native, traced;
    time_program(matrix_source, order, &native, &traced);
    AT_MOST("memory over the program's own", traced.megabytes - native.megabytes, " MB", 32);
}

static void bench_stb(void)
{
    /* Large enough that starting a process is no part of the native time. */
    const char *side = settings.smoke ? "16" : "1024";
    printf("stb: a program that encodes and decodes %s x %s pixels as PNG and JPEG\n", side, side);
    struct measurement native, traced;
    time_program(codecs_source, side, &native, &traced);
    AT_MOST("slowdown", traced.seconds / native.seconds, "x", 50);
}

static struct recording record(const char *name, const struct workload *workload)
{
    struct recording recording = {0};
    if (settings.smoke)
        workload->run(&recording, workload->items / 500, 10000);
    else
        workload->run(&recording, workload->items, 10000000);
    printf("%s: %.1f million accesses in %.1f million events, on %.1f MB\n", name,
           (double)recording.accesses / 1e6, (double)recording.events.count / 1e6,
           (double)recording.footprint / 1e6);
    return recording;
}

static void feed_by_calls(sd3_session *session, const void *input)
{
    const event_list *events = input;
    feed_events(session, FEED_CALLS, events->items, events->count);
}

static void feed_by_batches(sd3_session *session, const void *input)
{
    const size_t batch = 4096;
    const event_list *events = input;
    for (size_t done = 0; done < events->count; done += batch)
        sd3_submit(session, events->items + done, min_u64(batch, events->count - done));
}

static void bench_irregular(const struct workload *workload)
{
    struct recording recording = record(workload->name, workload);
    const event_list *events = &recording.events;
    struct measurement calls =
        time_session("sd3_access", feed_by_calls, events, recording.accesses);
    struct measurement batches =
        time_session("sd3_submit", feed_by_batches, events, recording.accesses);
    REQUIRE(batches.digest == calls.digest);
    compare_with_pairwise(feed_by_calls, events, recording.accesses, calls);
    printf("  sd3 takes %.2f ns an event, if loop events are counted too\n",
           nanoseconds_each(calls, events->count));
    AT_MOST("time per access", nanoseconds_each(calls, recording.accesses), " ns", 30);
    free(recording.events.items);
}

static void write_trace(const event_list *events)
{
    FILE *file = fopen(TRACE, "wb");
    sd3_writer *writer = NULL;
    REQUIRE(file && sd3_writer_create(file, SD3_TRACE_BINARY, &writer) == SD3_OK);
    sd3_writer_put(writer, &(sd3_message){.as.events = {events->items, events->count}});
    REQUIRE(sd3_writer_finish(writer) == SD3_OK);
    printf("  the trace takes %.2f bytes an event\n", (double)ftell(file) / (double)events->count);
    sd3_writer_destroy(writer);
    REQUIRE(fclose(file) == 0);
}

static void bench_replay(const char *name, const struct workload *workload)
{
    struct recording recording = record(name, workload);
    uint64_t accesses = recording.accesses;
    write_trace(&recording.events);
    free(recording.events.items);
    struct measurement one =
        time_command("sd3-replay --jobs 1", COMMAND(sd3_replay, "--jobs", "1", TRACE), accesses);
    struct measurement two =
        time_command("sd3-replay --jobs 2", COMMAND(sd3_replay, "--jobs", "2", TRACE), accesses);
    time_pairwise_command("sd3-replay --engine pairwise",
                          COMMAND(sd3_replay, "--engine", "pairwise", TRACE), accesses);
    AT_LEAST("speedup of two workers", one.seconds / two.seconds, "x", 1.5);
}

enum visit {
    LIST,
    COUNT,
    RUN
};

/* `pattern` is a shell pattern. */
static bool should_run(enum visit visit, const char *pattern, const char *name, unsigned *matches)
{
    if (fnmatch(pattern, name, 0) != 0)
        return false;
    ++*matches;
    if (visit == LIST)
        printf("  %s\n", name);
    return visit == RUN;
}

static unsigned visit_cases(enum visit visit, const char *pattern)
{
    unsigned matches = 0;
    if (should_run(visit, pattern, "matrix", &matches))
        bench_matrix();
    if (should_run(visit, pattern, "matrix-run", &matches))
        bench_matrix_run();
    for (size_t i = 0; i < workload_count; i++)
        if (should_run(visit, pattern, workloads[i].name, &matches))
            bench_irregular(&workloads[i]);
    for (size_t i = 0; i < workload_count; i++) {
        char name[64];
        snprintf(name, sizeof name, "replay-%s", workloads[i].name);
        if (strstr(name, "-large") && should_run(visit, pattern, name, &matches))
            bench_replay(name, &workloads[i]);
    }
    if (should_run(visit, pattern, "stb", &matches))
        bench_stb();
    return matches;
}

static void print_usage(void)
{
    puts("Usage: bench [--runs N] [--no-pairwise] [--smoke] [CASE...]\n\n"
         "  --runs N       Keep the best time of N runs (3).\n"
         "  --no-pairwise  Skip the baseline, which takes minutes and up to 8 GB.\n"
         "  --smoke        Use tiny inputs, only to see that every case works.\n\n"
         "A CASE is one of these, or a pattern such as '*-small':");
    visit_cases(LIST, "*");
}

static void refuse(const char *problem, const char *argument)
{
    fprintf(stderr, "bench: %s '%s'; try --help\n", problem, argument);
    exit(2);
}

/* Leaves `optind` at the first case. */
static void parse_arguments(int argc, char **argv)
{
    static const struct option options[] = {{"runs", required_argument, NULL, 'r'},
                                            {"no-pairwise", no_argument, NULL, 'p'},
                                            {"smoke", no_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        char *end;
        switch (option) {
        case 'r':
            settings.runs = (int)strtol(optarg, &end, 10);
            if (*end || settings.runs < 1)
                refuse("--runs needs a positive number, not", optarg);
            break;
        case 'p':
            settings.pairwise = false;
            break;
        case 's':
            settings.smoke = true;
            break;
        case 'h':
            print_usage();
            exit(0);
        default:
            exit(2);
        }
    }
    for (int i = optind; i < argc; i++)
        if (!visit_cases(COUNT, argv[i]))
            refuse("no case matches", argv[i]);
}

static void leave_scratch(void)
{
    for (const char *const *file = COMMAND(NATIVE, TRACED, TRACE, REPORT); *file; file++)
        unlink(*file);
    rmdir(scratch);
    free(scratch);
}

static void enter_scratch(void)
{
    const char *temporary = getenv("TMPDIR");
    REQUIRE(asprintf(&scratch, "%s/sd3-bench-XXXXXX", temporary ? temporary : "/tmp") > 0);
    REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0 && atexit(leave_scratch) == 0);
}

/* A missed target is reported. Only a wrong result or a failed command is a failure. */
int main(int argc, char **argv)
{
    parse_arguments(argc, argv);
    enter_scratch();
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("libsd3 %s on %u cores; best of %d runs\n", sd3_version(), sd3_available_cores(),
           settings.runs);
    if (optind == argc)
        visit_cases(RUN, "*");
    for (int i = optind; i < argc; i++)
        visit_cases(RUN, argv[i]);
    if (!settings.smoke)
        printf("%u targets met, %u missed\n", targets_met, targets_missed);
    return 0;
}
