/* options.h - the command line, which means the same in every command. */
#ifndef SD3_TOOLS_OPTIONS_H
#define SD3_TOOLS_OPTIONS_H

#include "tools/commands.h"
#include "tools/gate.h"

#include <sd3/ir.h>
#include <sd3/report.h>
#include <sd3/sd3.h>

enum color {
    COLOR_AUTO,
    COLOR_ALWAYS,
    COLOR_NEVER
};

enum tracer {
    TRACER_GUESSED,
    TRACER_COMPILED,
    TRACER_BINARY
};

enum {
    MOST_ASSUMPTIONS = 1024,
    MOST_PLACES = 1024,
    MOST_FUNCTIONS = 1024,
    DEFAULT_LIMIT = 500000,
    EXIT_USAGE = 2
};

struct focus_options {
    struct loop_place places[MOST_PLACES];
    size_t place_count;
    unsigned hottest;
    const char *saved_survey; /* --from-survey, or NULL. */
    bool begins_stopped;
};

/* What sd3_report_options cannot say until the profile and the output are known. */
struct view_options {
    struct loop_place loops[MOST_PLACES];
    size_t loop_count;
    const char *files[MOST_PLACES];
    size_t file_count;
    bool has_least_share; /* Even 0 asks for all loops that pass, not a digest. */
    enum color color;
};

struct ir_options {
    sd3_ir_method method;
    sd3_ir_calls calls;
    const char *functions[MOST_FUNCTIONS];
    size_t function_count;
    struct loop_place slice; /* Its line is 0 if there is none. */
    bool directions[2];      /* By sd3_ir_direction. A slice has at least one. */
    const char *profile;     /* --profile, or NULL. */
    uint64_t limit;          /* The most dependences to list. */
    bool lists_transitive;
};

struct options {
    enum command command;
    const char *output; /* -o, or NULL. */
    const char *record; /* --record, or NULL. */
    sd3_report_options report;
    struct view_options view;
    sd3_options session;
    sd3_assumption assumptions[MOST_ASSUMPTIONS];
    size_t assumption_count;
    struct gate gate;
    struct focus_options focus;
    struct ir_options ir;
    enum tracer tracer;
    bool survey;
    bool dump;
    bool diff;
    bool hides_progress;
    bool has_memory_limit; /* It was given, and is not the default. */
    char **operands;       /* The inputs, or the program and its arguments. Ends with NULL. */
};

enum parse_result {
    PARSE_PROCEED,  /* There is at least one operand. */
    PARSE_ANSWERED, /* --help or --version was printed: exit with success. */
    PARSE_FAILED    /* A message was printed: exit with failure. */
};

enum parse_result parse_options(enum command command, int argc, char **argv,
                                struct options *options);

#endif
