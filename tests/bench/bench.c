/* Measures speed and memory, and prints them beside their targets as Markdown. */
#include "library_cases.h"
#include "program_tables.h"
#include "scratch.h"
#include "settings.h"
#include "support/harness.h"
#include "table.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <limits.h>

enum {
    EXIT_USAGE = 2
};

struct settings settings;

/* A case is chosen by any of these that a pattern on the command line matches. */
static const char *const matrix_names[] = {"matrix", NULL};
static const char *const events_names[] = {"events", NULL};
static const char *const ir_names[] = {"ir", NULL};
static const char *const report_names[] = {"report", NULL};
static const char *const ranks_names[] = {"ranks", NULL};
#define NAMES_OF(program)                                                                 \
    ((const char *const[]){(program)->name, (program)->regular ? "regular" : "irregular", \
                           (program)->held_out ? "held-out" : "tuning", NULL})

static bool matches(const char *pattern, const char *const *names)
{
    while (*names && fnmatch(pattern, *names, 0) != 0)
        names++;
    return *names != NULL;
}

static bool matches_a_case(const char *pattern)
{
    const program_list *programs = listed_programs();
    for (size_t i = 0; i < programs->count; i++)
        if (matches(pattern, NAMES_OF(&programs->items[i])))
            return true;
    return matches(pattern, matrix_names) || matches(pattern, events_names) ||
           matches(pattern, ir_names) || matches(pattern, report_names) ||
           matches(pattern, ranks_names);
}

static bool chosen(char *const *patterns, const char *const *names, bool by_default)
{
    if (!*patterns)
        return by_default;
    while (*patterns && !matches(*patterns, names))
        patterns++;
    return *patterns != NULL;
}

static void bench_programs(char *const *patterns)
{
    const program_list *programs = listed_programs();
    struct results *results = allocate_zeroed(programs->count, sizeof *results);
    size_t count = 0;
    for (size_t i = 0; i < programs->count; i++) {
        const struct program *program = &programs->items[i];
        if (!chosen(patterns, NAMES_OF(program), true))
            continue;
        double start = now();
        results[count++] = run_program(program);
        warnx("measured %s in %.1f s", program->name, now() - start);
    }
    print_program_tables(results, count);
    free(results);
}

static void print_usage(void)
{
    puts("Usage: bench [OPTIONS] [CASE...]\n\n"
         "  --quick           Run the programs only natively and under sd3-run.\n"
         "  --nests           Compare sd3-run with and without --nests, at a tenth of the size.\n"
         "  --binary          Run their native builds under sd3-run, and so under Valgrind.\n"
         "  --runs N          Keep the best time of N runs. The default is 3, or fewer\n"
         "                    once they add up to 2 seconds.\n"
         "  --large-pairwise  Also run `matrix` and `events` on pairwise: a minute, and 6 GB.\n"
         "  --module FILE     Run `ir` on that file of IR instead of the stb libraries.\n"
         "  --smoke           Use tiny inputs, only to check the results.\n\n"
         "A CASE is one of these, or a pattern such as 's*':\n"
         "  matrix, events    The library's cost for each regular and irregular access.\n"
         "  ir                Static dependences: the CPU path against the baseline.\n"
         "  report            sd3-report on a large profile, in every format.\n"
         "  ranks             sd3-replay under MPI: memory with 4 ranks, and speed with 2.\n"
         "  regular, irregular, tuning, held-out\n"
         "                    Those of the programs below.");
    const program_list *programs = listed_programs();
    for (size_t i = 0; i < programs->count; i++) {
        const char *const *names = NAMES_OF(&programs->items[i]);
        printf("  %-17s %s, %s\n", names[0], names[1], names[2]);
    }
}

static int parse_runs(const char *text)
{
    char *end;
    long runs = strtol(text, &end, 10);
    if (*end || runs < 1 || runs > INT_MAX)
        errx(EXIT_USAGE, "--runs needs a positive number, not '%s'", text);
    return (int)runs;
}

/* Returns the patterns, which end with NULL. */
static char *const *parse_arguments(int argc, char **argv)
{
    static const struct option options[] = {{"quick", no_argument, NULL, 'q'},
                                            {"runs", required_argument, NULL, 'r'},
                                            {"large-pairwise", no_argument, NULL, 'p'},
                                            {"smoke", no_argument, NULL, 's'},
                                            {"nests", no_argument, NULL, 'n'},
                                            {"binary", no_argument, NULL, 'b'},
                                            {"module", required_argument, NULL, 'm'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'q':
            settings.subject = SUBJECT_LIVE;
            break;
        case 'n':
            settings.subject = SUBJECT_NESTS;
            break;
        case 'b':
            settings.subject = SUBJECT_BINARY;
            break;
        case 'r':
            settings.runs = parse_runs(optarg);
            break;
        case 'p':
            settings.large_pairwise = true;
            break;
        case 'm':
            if (!(settings.module = realpath(optarg, NULL)))
                err(EXIT_USAGE, "%s", optarg);
            break;
        case 's':
            settings.smoke = settings.large_pairwise = true;
            settings.runs = 1;
            break;
        case 'h':
            print_usage();
            exit(EXIT_SUCCESS);
        default:
            exit(EXIT_USAGE);
        }
    }
    for (int i = optind; i < argc; i++)
        if (!matches_a_case(argv[i]))
            errx(EXIT_USAGE, "no case matches '%s'; try --help", argv[i]);
    return argv + optind;
}

/* A missed target is reported. Only a wrong result or a failed command is a failure. */
int main(int argc, char **argv)
{
    char *const *patterns = parse_arguments(argc, argv);
    enter_scratch();
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("# libsd3 %s on %u cores\n\nMeans are geometric. A missed target is in bold.\n",
           sd3_version(), sd3_available_cores());
    bench_programs(patterns);
    if (chosen(patterns, matrix_names, settings.subject == SUBJECT_ALL))
        bench_matrix();
    if (chosen(patterns, events_names, settings.subject == SUBJECT_ALL))
        bench_events();
    if (chosen(patterns, ir_names, settings.subject == SUBJECT_ALL))
        bench_ir();
    if (chosen(patterns, report_names, settings.subject == SUBJECT_ALL))
        bench_report();
    if (chosen(patterns, ranks_names, settings.subject == SUBJECT_ALL))
        bench_ranks();
    if (!settings.smoke)
        print_targets_met();
    return 0;
}
