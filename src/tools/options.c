#include "tools/options.h"

#include "base/compiler.h"
#include "tools/combinations.h"
#include "tools/complain.h"
#include "tools/help.h"
#include "tools/launcher.h"
#include "tools/memory_limit.h"
#include "tools/option_values.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The calling thread is one of the workers, and feeds the rest. It cannot keep more than a few
   busy. */
static unsigned default_jobs(void)
{
    enum {
        MOST_BY_DEFAULT = 8
    };
    return (unsigned)min_u64(cores_of_rank(), MOST_BY_DEFAULT);
}

static bool parse_format(enum command command, const char *word, sd3_report_format *format)
{
    static const char *const names[] = {
        [SD3_REPORT_TEXT] = "text", [SD3_REPORT_JSON] = "json",   [SD3_REPORT_HTML] = "html",
        [SD3_REPORT_DOT] = "dot",   [SD3_REPORT_SARIF] = "sarif", [SD3_REPORT_PATCH] = "patch"};
    static const char *const ir_names[COUNT_OF(names)] = {
        [SD3_REPORT_TEXT] = "text", [SD3_REPORT_JSON] = "json", [SD3_REPORT_DOT] = "dot"};
    return parse_choice("--format", word, command == COMMAND_IR ? ir_names : names, COUNT_OF(names),
                        format);
}

static bool parse_thread(const char *word, sd3_ref *thread)
{
    unsigned number = 0;
    bool valid = parse_number("--thread", word, 0, SD3_MAX_THREADS - 1, &number);
    *thread = SD3_REF(number);
    return valid;
}

static bool parse_name(const char *option, const char *kind, const char **name)
{
    *name = optarg;
    return *optarg || complain("%s needs %s", option, kind);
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

/* A trace may know its loops only by name. A program's always have a place. */
static bool add_place(enum command command, struct loop_place *places, size_t *count)
{
    if (*count == MOST_PLACES)
        return complain("--loop may be given %d times", MOST_PLACES);
    struct loop_place *place = &places[(*count)++];
    return (command != COMMAND_RUN && loop_place_take_name(optarg, place)) ||
           loop_place_parse("--loop", optarg, place);
}

static bool parse_limit(const char *word, uint64_t *limit)
{
    bool is_all = strcmp(word, "all") == 0;
    unsigned number = 0;
    bool valid = is_all || parse_number("--limit", word, 0, UINT_MAX, &number);
    *limit = is_all ? UINT64_MAX : number;
    return valid;
}

static bool take_ir_option(enum option_code option, struct ir_options *options)
{
    static const char *const methods[] = {[SD3_IR_DEFAULT] = "auto",
                                          [SD3_IR_BASELINE] = "baseline",
                                          [SD3_IR_CPU] = "cpu",
                                          [SD3_IR_GPU] = "gpu"};
    static const char *const calls[] = {
        [SD3_IR_AS_CALLED] = "auto", [SD3_IR_ONE_CALL] = "one", [SD3_IR_MANY_CALLS] = "many"};
    switch (option) {
    case OPTION_IR_FUNCTION:
        if (options->function_count == MOST_FUNCTIONS)
            return complain("--function may be given %d times", MOST_FUNCTIONS);
        return parse_name("--function", "a name", &options->functions[options->function_count++]);
    case OPTION_SLICE:
        return options->slice.line ? complain("--slice may be given once")
                                   : loop_place_parse_line("--slice", optarg, &options->slice);
    case OPTION_BACKWARD:
    case OPTION_FORWARD:
        return options->directions[option == OPTION_FORWARD ? SD3_IR_FORWARD : SD3_IR_BACKWARD] =
                   true;
    case OPTION_TRANSITIVE:
        return options->lists_transitive = true;
    case OPTION_PROFILE:
        return parse_name("--profile", "a file name", &options->profile);
    case OPTION_LIMIT:
        return parse_limit(optarg, &options->limit);
    case OPTION_CALLS:
        return parse_choice("--calls", optarg, calls, COUNT_OF(calls), &options->calls);
    default:
        return parse_choice("--method", optarg, methods, COUNT_OF(methods), &options->method);
    }
}

static bool take_report_option(enum command command, enum option_code option,
                               struct options *options)
{
    static const char *const colors[] = {
        [COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never"};
    struct view_options *view = &options->view;
    sd3_report_options *report = &options->report;
    switch (option) {
    case OPTION_OUTPUT:
        return parse_name("-o", "a file name", &options->output);
    case OPTION_FORMAT:
        return parse_format(command, optarg, &report->format);
    case OPTION_CORES:
        return parse_number("--cores", optarg, 1, SD3_MAX_CORES, &report->cores);
    case OPTION_COLOR:
        return parse_choice("--color", optarg, colors, COUNT_OF(colors), &view->color);
    case OPTION_SOURCE_DIR:
        return parse_folder("--source-dir", optarg, &report->source_directory);
    case OPTION_SHOW_LOOP:
        return add_place(command, view->loops, &view->loop_count);
    case OPTION_SHOW_FILE:
        if (view->file_count == MOST_PLACES)
            return complain("--file may be given %d times", MOST_PLACES);
        return parse_name("--file", "a name", &view->files[view->file_count++]);
    case OPTION_SHOW_FUNCTION:
        return report->function ? complain("--function may be given once")
                                : parse_name("--function", "a name", &report->function);
    case OPTION_VERDICT:
        return parse_verdicts("--verdict", optarg, &report->verdicts);
    case OPTION_MIN_SHARE:
        view->has_least_share = true;
        return parse_percentage("--min-share", optarg, &report->least_share);
    case OPTION_DIFF:
        return options->diff = true;
    case OPTION_FAIL_ON_REFUTED:
        return options->gate.fails_on_refuted = true;
    case OPTION_REQUIRE_PARALLEL:
        return gate_require_loop(&options->gate, optarg);
    default:
        return take_ir_option(option, &options->ir);
    }
}

static bool take_option(enum command command, enum option_code option, struct options *options)
{
    static const char *const engines[] = {
        [SD3_ENGINE_SD3] = "sd3", [SD3_ENGINE_PAIRWISE] = "pairwise"};
    static const char *const tracers[] = {
        [TRACER_COMPILED] = "compiled", [TRACER_BINARY] = "binary"};
    sd3_options *session = &options->session;
    switch (option) {
    case OPTION_RECORD:
        return parse_name("--record", "a file name", &options->record);
    case OPTION_JOBS:
        return parse_number("--jobs", optarg, 1, SD3_MAX_JOBS, &session->jobs);
    case OPTION_ENGINE:
        return parse_choice("--engine", optarg, engines, COUNT_OF(engines), &session->engine);
    case OPTION_SHARD:
        return parse_shard(optarg, &session->shard, &session->shard_count);
    case OPTION_MEMORY_LIMIT:
        return parse_size("--memory-limit", optarg, &session->memory_limit);
    case OPTION_NO_PROGRESS:
        return options->hides_progress = true;
    case OPTION_PURE:
        return add_assumption(options, SD3_ASSUME_PURE, optarg);
    case OPTION_WITHOUT:
        return add_assumption(options, SD3_ASSUME_ABSENT, optarg);
    case OPTION_THREAD:
        return parse_thread(optarg, &session->only_thread);
    case OPTION_NESTS:
        return session->nests = true;
    case OPTION_STATES:
        return session->states = true;
    case OPTION_LOOP:
        return add_place(command, options->focus.places, &options->focus.place_count);
    case OPTION_HOTTEST:
        return parse_number("--hottest", optarg, 1, SD3_MAX_LOOPS, &options->focus.hottest);
    case OPTION_FROM_SURVEY:
        return parse_name("--from-survey", "a file name", &options->focus.saved_survey);
    case OPTION_STOPPED:
        return options->focus.begins_stopped = true;
    case OPTION_TRACER:
        return parse_choice("--tracer", optarg, tracers, COUNT_OF(tracers), &options->tracer);
    case OPTION_SURVEY:
        return options->survey = true;
    case OPTION_DUMP:
        return options->dump = true;
    default:
        return take_report_option(command, option, options);
    }
}

/* Other commands' options are listed too, so that they can be told from mistypings. */
static void list_options(enum command command, struct option *known)
{
    struct option *end = known;
    for (const struct option_entry *entry = option_entries; entry->name; entry++) {
        struct option *slot = known;
        while (slot < end && strcmp(slot->name, entry->name) != 0)
            slot++;
        if (slot == end || takes_option(command, entry))
            *slot = (struct option){entry->name, entry->argument ? required_argument : no_argument,
                                    NULL, (int)entry->code};
        end += slot == end;
    }
}

static bool is_own_option(enum command command, enum option_code code)
{
    const struct option_entry *other = NULL;
    for (const struct option_entry *entry = option_entries; entry->name; entry++) {
        if (entry->code == code && takes_option(command, entry))
            return true;
        other = entry->code == code ? entry : other;
    }
    /* Without an entry it is a mistake that getopt_long has explained. */
    return other && complain("--%s belongs to %s", other->name,
                             command_entries[__builtin_ctz(other->commands)].name);
}

enum parse_result parse_options(enum command command, int argc, char **argv,
                                struct options *options)
{
    *options = (struct options){command, .ir.limit = DEFAULT_LIMIT};
    struct option known[MOST_OPTIONS] = {0};
    list_options(command, known);
    /* A leading + stops at the first operand. */
    const char *letters = command == COMMAND_RUN ? "+o:j:h" : "o:j:h";
    bool valid = true;
    for (int found; valid && (found = getopt_long(argc, argv, letters, known, NULL)) != -1;) {
        enum option_code option = (enum option_code)found;
        if (option == OPTION_HELP)
            return print_help(command) ? PARSE_ANSWERED : PARSE_FAILED;
        if (option == OPTION_VERSION)
            return print_version(command) ? PARSE_ANSWERED : PARSE_FAILED;
        valid = is_own_option(command, option) && take_option(command, option, options);
    }
    options->operands = argv + optind;
    if (!valid || !check_combination(options)) {
        (void)fprintf(stderr, "Try '%s --help'.\n", command_entries[command].name);
        return PARSE_FAILED;
    }
    options->has_memory_limit = options->session.memory_limit > 0;
    if (!options->has_memory_limit)
        options->session.memory_limit = default_memory_limit(command == COMMAND_RUN);
    if (options->session.jobs == 0)
        options->session.jobs = jobs_within(options->session.memory_limit, default_jobs());
    if (options->ir.slice.line && !has_direction(&options->ir))
        options->ir.directions[SD3_IR_BACKWARD] = options->ir.directions[SD3_IR_FORWARD] = true;
    return PARSE_PROCEED;
}
