#include "tools/options.h"

#include "base/compiler.h"
#include "tools/complain.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPTION_FORMAT = 256,
    OPTION_CORES,
    OPTION_ENGINE,
    OPTION_RECORD,
    OPTION_PURE,
    OPTION_WITHOUT,
    OPTION_THREAD,
    OPTION_STATES,
    OPTION_NESTS,
    OPTION_FAIL_ON_REFUTED,
    OPTION_REQUIRE_PARALLEL,
    OPTION_LOOP,
    OPTION_HOTTEST,
    OPTION_FROM_SURVEY,
    OPTION_STOPPED,
    OPTION_TRACER,
    OPTION_SURVEY,
    OPTION_DUMP,
    OPTION_FUNCTION,
    OPTION_SLICE,
    OPTION_BACKWARD,
    OPTION_FORWARD,
    OPTION_TRANSITIVE,
    OPTION_PROFILE,
    OPTION_LIMIT,
    OPTION_CALLS,
    OPTION_METHOD,
    OPTION_VERSION,
    OPTION_UNSUPPORTED
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"cores", required_argument, NULL, OPTION_CORES},
    {"jobs", required_argument, NULL, 'j'},
    {"engine", required_argument, NULL, OPTION_ENGINE},
    {"record", required_argument, NULL, OPTION_RECORD},
    {"pure", required_argument, NULL, OPTION_PURE},
    {"without", required_argument, NULL, OPTION_WITHOUT},
    {"thread", required_argument, NULL, OPTION_THREAD},
    {"states", no_argument, NULL, OPTION_STATES},
    {"nests", no_argument, NULL, OPTION_NESTS},
    {"fail-on-refuted", no_argument, NULL, OPTION_FAIL_ON_REFUTED},
    {"require-parallel", required_argument, NULL, OPTION_REQUIRE_PARALLEL},
    {"loop", required_argument, NULL, OPTION_LOOP},
    {"hottest", required_argument, NULL, OPTION_HOTTEST},
    {"from-survey", required_argument, NULL, OPTION_FROM_SURVEY},
    {"stopped", no_argument, NULL, OPTION_STOPPED},
    {"tracer", required_argument, NULL, OPTION_TRACER},
    {"survey", no_argument, NULL, OPTION_SURVEY},
    {"dump", no_argument, NULL, OPTION_DUMP},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"shard", optional_argument, NULL, OPTION_UNSUPPORTED},
    {0},
};

static const struct option ir_long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"jobs", required_argument, NULL, 'j'},
    {"function", required_argument, NULL, OPTION_FUNCTION},
    {"slice", required_argument, NULL, OPTION_SLICE},
    {"backward", no_argument, NULL, OPTION_BACKWARD},
    {"forward", no_argument, NULL, OPTION_FORWARD},
    {"transitive", no_argument, NULL, OPTION_TRANSITIVE},
    {"profile", required_argument, NULL, OPTION_PROFILE},
    {"limit", required_argument, NULL, OPTION_LIMIT},
    {"calls", required_argument, NULL, OPTION_CALLS},
    {"method", required_argument, NULL, OPTION_METHOD},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

static const struct {
    const char *name;
    const char *short_options; /* A leading + stops at the first operand. */
    const char *operand;
    const char *introduction;
    const char *conclusion;
} commands[] = {
    [COMMAND_REPLAY] =
        {"sd3-replay", "o:j:h", "trace",
         "Usage: sd3-replay [OPTIONS] TRACE\n"
         "Analyze a binary or text trace (- is standard input) and report on standard output.\n",
         "      --dump           print the trace as text instead of analyzing it\n"
         "\nExamples:\n"
         "  sd3-replay run.zst\n"
         "  sd3-replay --format json -o profile.json run.zst\n"
         "  sd3-replay --record run.zst run.txt\n"
         "  sd3-replay --dump run.zst | less\n"
         "\nExit status: 0 for a whole trace, 1 for a bad or incomplete one or a failure to\n"
         "write, 2 for a mistake on the command line, 3 for a failed check.\n"},
    [COMMAND_RUN] =
        {"sd3-run", "+o:j:h", "program",
         "Usage: sd3-run [OPTIONS] [--] PROGRAM [ARGUMENTS]\n"
         "Run a program, plain or built with sd3-cc, and report on standard error.\n",
         "      --stopped        analyze nothing until the program calls SD3_START()\n"
         "      --tracer TRACER  compiled, for code built with sd3-cc, or binary, for the "
         "program's\n"
         "                       machine code under Valgrind (default: as the program needs)\n"
         "\nExamples:\n"
         "  sd3-cc -O2 solver.c -o solver && sd3-run -- ./solver input.dat\n"
         "  sd3-run --format json -o profile.json -- ./solver\n"
         "  sd3-run --record run.zst -- ./solver\n"
         "  sd3-run --loop solver.c:42 -- ./solver\n"
         "\nExit status: the program's, 3 for a failed check, or 125 if sd3-run itself fails.\n"},
    [COMMAND_IR] =
        {"sd3-ir", "o:j:h", "file of IR",
         "Usage: sd3-ir [OPTIONS] FILE\n"
         "List the static dependences in each function of LLVM IR, .ll or .bc (- is standard "
         "input).\n",
         "\nExamples:\n"
         "  clang -g -c -emit-llvm solver.c && sd3-ir solver.bc\n"
         "  sd3-ir --slice solver.c:42 --backward solver.bc\n"
         "  sd3-ir --function relax --format dot solver.bc | dot -Tsvg >relax.svg\n"
         "  sd3-ir --profile profile.json solver.bc\n"
         "\nExit status: 0 for success, 1 for bad input or a failure to write, 2 for a mistake on\n"
         "the command line or a function, place or GPU that is not there.\n"},
};

/* The calling thread is one of the workers, and feeds the rest. It cannot keep more than a few
 * busy. */
static unsigned default_jobs(void)
{
    enum {
        MOST_BY_DEFAULT = 8
    };
    return (unsigned)min_u64(sd3_available_cores(), MOST_BY_DEFAULT);
}

static void print_profiling_options(void)
{
    printf("      --cores N        estimate speed-ups for N cores (default: %u)\n"
           "      --engine ENGINE  sd3 (the default) or pairwise, the slow baseline\n"
           "      --record FILE    also keep the events, as a binary trace\n"
           "      --survey         give only the tree of loops and their shares of the work\n"
           "      --loop FILE:LINE analyze only that loop and all that it runs (repeatable);\n"
           "                       a loop with no line is named as in gzip+0x4840\n"
           "      --hottest N      analyze only the N loops with the most work; a first run, or\n"
           "                       a first reading of the trace, finds them\n"
           "      --from-survey FILE\n"
           "                       find them in a saved JSON survey instead\n"
           "      --pure FUNCTION  assume that an untraced function has no effects (repeatable)\n"
           "      --without NAME   give the verdicts as if a variable, or the state or output of\n"
           "                       a library function, were not there (repeatable)\n"
           "      --thread N       analyze only thread N; the first is 0\n"
           "      --nests          add distance vectors, legal loop orders, access patterns,\n"
           "                       calling contexts and independent calls (much slower)\n"
           "      --states         count how each loop uses each variable's bytes (slower)\n"
           "      --fail-on-refuted\n"
           "                       exit with 3 if an OpenMP pragma is refuted\n"
           "      --require-parallel FILE:LINE\n"
           "                       exit with 3 unless that loop ran and is parallel (repeatable)\n",
           SD3_DEFAULT_CORES);
}

static void print_ir_options(void)
{
    printf("      --function NAME  only that function, by its symbol or source name (repeatable)\n"
           "      --slice FILE:LINE\n"
           "                       only what that line's values come from and go to\n"
           "      --backward       with --slice: only what they come from\n"
           "      --forward        with --slice: only what they go to\n"
           "      --transitive     list transitive dependences, which are otherwise only counted\n"
           "      --profile FILE   mark each dependence as seen or never seen in a JSON profile\n"
           "      --limit N|all    list at most N dependences; the largest functions are then\n"
           "                       only counted (default: %d)\n"
           "      --calls WHICH    pair accesses across two calls of: many (every function), one\n"
           "                       (none), or auto (those that the module may call twice)\n"
           "      --method METHOD  auto (the default), cpu, gpu, or the slow baseline\n",
           DEFAULT_LIMIT);
}

static void print_help(enum command command)
{
    printf("%s\nOptions:\n"
           "  -o, --output FILE    write the report to FILE (- is standard output)\n"
           "      --format FORMAT  text (the default)%s\n"
           "  -j, --jobs N         workers, 1 to %u; 1 starts no thread (default here: %u)\n",
           commands[command].introduction, command == COMMAND_IR ? ", json or dot" : " or json",
           SD3_MAX_JOBS, default_jobs());
    if (command == COMMAND_IR)
        print_ir_options();
    else
        print_profiling_options();
    printf("  -h, --help           print this help\n"
           "      --version        print the version\n%s",
           commands[command].conclusion);
}

static bool parse_format(enum command command, const char *word, struct options *options)
{
    options->ir.draws = command == COMMAND_IR && strcmp(word, "dot") == 0;
    if (strcmp(word, "text") == 0)
        options->format = SD3_REPORT_TEXT;
    else if (strcmp(word, "json") == 0)
        options->format = SD3_REPORT_JSON;
    else if (!options->ir.draws)
        return complain("this version has no format '%s': use text%s", word,
                        command == COMMAND_IR ? ", json or dot" : " or json");
    return true;
}

static bool parse_engine(const char *word, sd3_engine *engine)
{
    if (strcmp(word, "sd3") == 0)
        *engine = SD3_ENGINE_SD3;
    else if (strcmp(word, "pairwise") == 0)
        *engine = SD3_ENGINE_PAIRWISE;
    else
        return complain("unknown engine '%s': use sd3 or pairwise", word);
    return true;
}

static bool parse_tracer(const char *word, enum tracer *tracer)
{
    if (strcmp(word, "compiled") == 0)
        *tracer = TRACER_COMPILED;
    else if (strcmp(word, "binary") == 0)
        *tracer = TRACER_BINARY;
    else
        return complain("unknown tracer '%s': use compiled or binary", word);
    return true;
}

static bool parse_number(const char *option, const char *word, unsigned least, unsigned most,
                         unsigned *result)
{
    char *end;
    unsigned long number = strtoul(word, &end, 10);
    if (!isdigit((unsigned char)*word) || *end || number < least || number > most)
        return complain("%s takes a number from %u to %u, not '%s'", option, least, most, word);
    *result = (unsigned)number;
    return true;
}

static bool parse_thread(const char *word, sd3_ref *thread)
{
    unsigned number = 0;
    bool valid = parse_number("--thread", word, 0, SD3_MAX_THREADS - 1, &number);
    *thread = SD3_REF(number);
    return valid;
}

static bool add_assumption(struct options *options, sd3_assumption_kind kind, const char *name)
{
    if (!*name)
        return complain("--%s needs a name", sd3_assumption_name(kind));
    if (options->assumption_count == MOST_ASSUMPTIONS)
        return complain("--pure and --without may be given %d times in all", MOST_ASSUMPTIONS);
    options->assumptions[options->assumption_count++] = (sd3_assumption){kind, name, false};
    return true;
}

static bool add_place(struct focus_options *focus, const char *place)
{
    if (focus->place_count == MOST_PLACES)
        return complain("--loop may be given %d times", MOST_PLACES);
    return loop_place_parse("--loop", place, &focus->places[focus->place_count++]);
}

static bool parse_method(const char *word, sd3_ir_method *method)
{
    static const char *const names[] = {[SD3_IR_DEFAULT] = "auto",
                                        [SD3_IR_BASELINE] = "baseline",
                                        [SD3_IR_CPU] = "cpu",
                                        [SD3_IR_GPU] = "gpu"};
    for (*method = SD3_IR_DEFAULT; *method <= SD3_IR_GPU; ++*method)
        if (strcmp(word, names[*method]) == 0)
            return true;
    return complain("unknown method '%s': use auto, cpu, gpu or baseline", word);
}

static bool parse_calls(const char *word, sd3_ir_calls *calls)
{
    static const char *const names[] = {
        [SD3_IR_AS_CALLED] = "auto", [SD3_IR_ONE_CALL] = "one", [SD3_IR_MANY_CALLS] = "many"};
    for (*calls = SD3_IR_AS_CALLED; *calls <= SD3_IR_MANY_CALLS; ++*calls)
        if (strcmp(word, names[*calls]) == 0)
            return true;
    return complain("--calls %s: use auto, one or many", word);
}

static bool parse_limit(const char *word, uint64_t *limit)
{
    bool is_all = strcmp(word, "all") == 0;
    unsigned number = 0;
    bool valid = is_all || parse_number("--limit", word, 0, UINT_MAX, &number);
    *limit = is_all ? UINT64_MAX : number;
    return valid;
}

static bool take_ir_option(int option, struct ir_options *options)
{
    switch (option) {
    case OPTION_FUNCTION:
        if (options->function_count == MOST_FUNCTIONS)
            return complain("--function may be given %d times", MOST_FUNCTIONS);
        options->functions[options->function_count++] = optarg;
        return *optarg || complain("--function needs a name");
    case OPTION_SLICE:
        return options->slice.line ? complain("--slice may be given once")
                                   : loop_place_parse_line("--slice", optarg, &options->slice);
    case OPTION_BACKWARD:
    case OPTION_FORWARD:
        options->directions[option == OPTION_FORWARD ? SD3_IR_FORWARD : SD3_IR_BACKWARD] = true;
        return true;
    case OPTION_TRANSITIVE:
        options->lists_transitive = true;
        return true;
    case OPTION_PROFILE:
        options->profile = optarg;
        return *optarg || complain("--profile needs a file name");
    case OPTION_LIMIT:
        return parse_limit(optarg, &options->limit);
    case OPTION_CALLS:
        return parse_calls(optarg, &options->calls);
    case OPTION_METHOD:
        return parse_method(optarg, &options->method);
    default:
        return false; /* getopt_long has said why. */
    }
}

static bool take_option(enum command command, int option, int index, struct options *options)
{
    switch (option) {
    case 'o':
        options->output = optarg;
        return *optarg || complain("-o needs a file name");
    case OPTION_RECORD:
        options->record = optarg;
        return *optarg || complain("--record needs a file name");
    case 'j':
        return parse_number("--jobs", optarg, 1, SD3_MAX_JOBS, &options->session.jobs);
    case OPTION_FORMAT:
        return parse_format(command, optarg, options);
    case OPTION_CORES:
        return parse_number("--cores", optarg, 1, SD3_MAX_CORES, &options->cores);
    case OPTION_ENGINE:
        return parse_engine(optarg, &options->session.engine);
    case OPTION_PURE:
        return add_assumption(options, SD3_ASSUME_PURE, optarg);
    case OPTION_WITHOUT:
        return add_assumption(options, SD3_ASSUME_ABSENT, optarg);
    case OPTION_THREAD:
        return parse_thread(optarg, &options->session.only_thread);
    case OPTION_NESTS:
        options->session.nests = true;
        return true;
    case OPTION_STATES:
        options->session.states = true;
        return true;
    case OPTION_FAIL_ON_REFUTED:
        options->gate.fails_on_refuted = true;
        return true;
    case OPTION_REQUIRE_PARALLEL:
        return gate_require_loop(&options->gate, optarg);
    case OPTION_LOOP:
        return add_place(&options->focus, optarg);
    case OPTION_HOTTEST:
        return parse_number("--hottest", optarg, 1, SD3_MAX_LOOPS, &options->focus.hottest);
    case OPTION_FROM_SURVEY:
        options->focus.saved_survey = optarg;
        return true;
    case OPTION_STOPPED:
        options->focus.begins_stopped = true;
        return command == COMMAND_RUN || complain("--stopped belongs to sd3-run");
    case OPTION_TRACER:
        return command == COMMAND_RUN ? parse_tracer(optarg, &options->tracer)
                                      : complain("--tracer belongs to sd3-run");
    case OPTION_SURVEY:
        options->survey = true;
        return true;
    case OPTION_DUMP:
        options->dump = true;
        return command == COMMAND_REPLAY ||
               complain("--dump belongs to sd3-replay: use --record, then sd3-replay --dump");
    case OPTION_UNSUPPORTED:
        return complain("this version does not support --%s", long_options[index].name);
    default:
        return take_ir_option(option, &options->ir);
    }
}

static bool steers_analysis(const struct options *options)
{
    return options->cores || options->assumption_count || options->session.only_thread ||
           options->session.states || options->session.nests || options->gate.fails_on_refuted ||
           options->gate.loop_count || options->focus.place_count || options->focus.hottest ||
           options->focus.begins_stopped;
}

static bool has_direction(const struct ir_options *options)
{
    return options->directions[SD3_IR_BACKWARD] || options->directions[SD3_IR_FORWARD];
}

static bool check_combination(enum command command, const struct options *options)
{
    if (!options->operands[0])
        return complain("no %s was named", commands[command].operand);
    if (command != COMMAND_RUN && options->operands[1])
        return complain("one %s at a time: '%s' is one too many", commands[command].operand,
                        options->operands[1]);
    if (has_direction(&options->ir) && !options->ir.slice.line)
        return complain("--backward and --forward need --slice FILE:LINE");
    if (options->dump && options->format != SD3_REPORT_TEXT)
        return complain("--dump prints a text trace, so it cannot take another --format");
    if (options->focus.begins_stopped && options->tracer == TRACER_BINARY)
        return complain("--stopped needs a program built with sd3-cc: use --loop instead");
    if (options->focus.saved_survey && !options->focus.hottest)
        return complain("--from-survey needs --hottest N");
    if (options->survey && (options->record || options->dump || steers_analysis(options)))
        return complain("--survey only counts loops, so it takes no option but -o and --format");
    if (options->dump && steers_analysis(options))
        return complain("--dump prints the whole trace, so it takes no option of the analysis");
    return true;
}

static enum parse_result answer(enum command command, int option)
{
    if (option == 'h')
        print_help(command);
    else
        printf("%s %s\n", commands[command].name, sd3_version());
    if (fflush(stdout) == 0)
        return PARSE_ANSWERED;
    complain("cannot write standard output: %s", strerror(errno));
    return PARSE_FAILED;
}

enum parse_result parse_options(enum command command, int argc, char **argv,
                                struct options *options)
{
    *options = (struct options){.ir.limit = DEFAULT_LIMIT};
    const struct option *known = command == COMMAND_IR ? ir_long_options : long_options;
    bool valid = true;
    while (valid) {
        int index = 0;
        int option = getopt_long(argc, argv, commands[command].short_options, known, &index);
        if (option == -1)
            break;
        if (option == 'h' || option == OPTION_VERSION)
            return answer(command, option);
        valid = take_option(command, option, index, options);
    }
    options->operands = argv + optind;
    if (!valid || !check_combination(command, options)) {
        (void)fprintf(stderr, "Try '%s --help'.\n", commands[command].name);
        return PARSE_FAILED;
    }
    if (options->session.jobs == 0)
        options->session.jobs = default_jobs();
    if (options->ir.slice.line && !has_direction(&options->ir))
        options->ir.directions[SD3_IR_BACKWARD] = options->ir.directions[SD3_IR_FORWARD] = true;
    return PARSE_PROCEED;
}
