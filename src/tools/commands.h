/* commands.h - what each command is for and which options it takes: the parser, --help and the
   manual pages all read these tables. */
#ifndef SD3_TOOLS_COMMANDS_H
#define SD3_TOOLS_COMMANDS_H

#include <stdbool.h>

enum command {
    COMMAND_REPLAY,
    COMMAND_RUN,
    COMMAND_REPORT,
    COMMAND_IR,
    COMMAND_CC,
    COMMAND_CXX,
    COMMAND_FC,
    COMMAND_COUNT
};

/* Texts are single paragraphs, but for the examples, which are one a line. */
struct command_entry {
    const char *name;
    const char *purpose;
    const char *synopsis;
    const char *operand;
    const char *description;
    const char *examples;
    const char *exit_status;
};

/* An option with a short form has that letter for its code. */
enum option_code {
    OPTION_HELP = 'h',
    OPTION_JOBS = 'j',
    OPTION_OUTPUT = 'o',
    OPTION_VERSION = 256,
    OPTION_FORMAT,
    OPTION_CORES,
    OPTION_COLOR,
    OPTION_SOURCE_DIR,
    OPTION_SHOW_LOOP,
    OPTION_SHOW_FILE,
    OPTION_SHOW_FUNCTION,
    OPTION_VERDICT,
    OPTION_MIN_SHARE,
    OPTION_DIFF,
    OPTION_ENGINE,
    OPTION_RECORD,
    OPTION_SHARD,
    OPTION_MEMORY_LIMIT,
    OPTION_NO_PROGRESS,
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
    OPTION_IR_FUNCTION,
    OPTION_SLICE,
    OPTION_BACKWARD,
    OPTION_FORWARD,
    OPTION_TRANSITIVE,
    OPTION_PROFILE,
    OPTION_LIMIT,
    OPTION_CALLS,
    OPTION_METHOD
};

/* The options under one heading of --help. */
enum option_group {
    GROUP_OUTPUT,
    GROUP_FILTER,
    GROUP_ANALYSIS,
    GROUP_RESOURCES,
    GROUP_CHECKS,
    GROUP_OTHER,
    GROUP_COUNT
};

/* A name has several entries if commands explain it differently. */
struct option_entry {
    enum option_code code;
    const char *name;
    const char *argument; /* NULL if it takes none. */
    unsigned commands;    /* `1 << command` for each that takes it. */
    enum option_group group;
    const char *help;
};

enum {
    MOST_OPTIONS = 64
};

extern const struct command_entry command_entries[COMMAND_COUNT];
extern const struct option_entry option_entries[MOST_OPTIONS]; /* Up to one with no name. */
extern const char *const group_headings[GROUP_COUNT];

static inline bool takes_option(enum command command, const struct option_entry *option)
{
    return option->commands >> command & 1;
}

static inline bool has_short_form(const struct option_entry *option)
{
    return option->code < OPTION_VERSION;
}

#endif
