#include "tools/commands.h"

#include <stddef.h>

#define COMPILER_ENTRY(command, language, compiler, example)                                 \
    {command,                                                                                \
     "compile " language " so that sd3-run can profile it",                                  \
     "[COMPILER OPTIONS] FILE...",                                                           \
     NULL,                                                                                   \
     "A drop-in " language " compiler. It takes the options of " compiler                    \
     " 19, and has none of its own. What it builds runs as usual unless sd3-run starts it.", \
     example,                                                                                \
     "The compiler's."}

const struct command_entry command_entries[COMMAND_COUNT] = {
    [COMMAND_REPLAY] =
        {"sd3-replay", "find the data dependences in a recorded trace", "[OPTIONS] TRACE", "trace",
         "Analyze a binary or text trace (- is standard input) and report on standard output.",
         "sd3-replay run.zst\n"
         "sd3-replay --format json -o profile.json run.zst\n"
         "sd3-replay --record run.zst run.txt\n"
         "sd3-replay --dump run.zst | less\n"
         "mpiexec -n 4 sd3-replay run.zst\n",
         "0 for a whole trace, 1 for a bad or incomplete one or a failure to write, 2 for a "
         "mistake on the command line, 3 for a failed check."},
    [COMMAND_RUN] = {"sd3-run", "run a program and tell which of its loops can run in parallel",
                     "[OPTIONS] [--] PROGRAM [ARGUMENTS]", "program",
                     "Run a program, plain or built with sd3-cc, and report on standard error.",
                     "sd3-cc -O2 solver.c -o solver && sd3-run -- ./solver input.dat\n"
                     "sd3-run --format json -o profile.json -- ./solver\n"
                     "sd3-run --format html -o report.html -- ./solver\n"
                     "sd3-run --record run.zst -- ./solver\n"
                     "sd3-run --loop solver.c:42 -- ./solver\n",
                     "The program's, 3 for a failed check, or 125 if sd3-run itself fails."},
    [COMMAND_REPORT] =
        {"sd3-report", "render, merge and compare saved profiles", "[OPTIONS] PROFILE.json...",
         "profile",
         "Report on profiles that were saved with --format json (- is standard input). Several "
         "are merged: the shards of one run, or runs on different inputs.",
         "sd3-report profile.json\n"
         "sd3-report --verdict serial --min-share 5 small.json large.json\n"
         "sd3-report --format html -o report.html profile.json\n"
         "sd3-report --format dot --loop solver.c:42 profile.json | dot -Tsvg >loop.svg\n"
         "sd3-report --format patch profile.json | git apply\n"
         "sd3-report --diff before.json after.json\n",
         "0 for success, 1 for a bad profile, profiles that cannot be merged or a failure to "
         "write, 2 for a mistake on the command line, 3 for a failed check."},
    [COMMAND_IR] = {"sd3-ir", "list the static dependences of LLVM IR", "[OPTIONS] FILE",
                    "file of IR",
                    "List the static dependences in each function of LLVM IR, .ll or .bc (- is "
                    "standard input).",
                    "clang-19 -g -c -emit-llvm solver.c && sd3-ir solver.bc\n"
                    "sd3-ir --slice solver.c:42 --backward solver.bc\n"
                    "sd3-ir --function relax --format dot solver.bc | dot -Tsvg >relax.svg\n"
                    "sd3-ir --profile profile.json solver.bc\n",
                    "0 for success, 1 for bad input or a failure to write, 2 for a mistake on the "
                    "command line or a function, place or GPU that is not there."},
    [COMMAND_CC] = COMPILER_ENTRY("sd3-cc", "C", "clang",
                                  "sd3-cc -O2 solver.c -o solver && sd3-run -- ./solver\n"
                                  "make CC=sd3-cc\n"),
    [COMMAND_CXX] = COMPILER_ENTRY("sd3-c++", "C++", "clang++",
                                   "sd3-c++ -O2 solver.cpp -o solver && sd3-run -- ./solver\n"
                                   "cmake -B build -DCMAKE_CXX_COMPILER=sd3-c++\n"),
    [COMMAND_FC] = COMPILER_ENTRY("sd3-fc", "Fortran", "flang",
                                  "sd3-fc -O2 solver.f90 -o solver && sd3-run -- ./solver\n"
                                  "make FC=sd3-fc\n"),
};

const char *const group_headings[GROUP_COUNT] = {
    [GROUP_OUTPUT] = "Output",       [GROUP_FILTER] = "What to show", [GROUP_ANALYSIS] = "Analysis",
    [GROUP_RESOURCES] = "Resources", [GROUP_CHECKS] = "Checks",       [GROUP_OTHER] = "Other",
};

enum {
    REPLAY = 1 << COMMAND_REPLAY,
    RUN = 1 << COMMAND_RUN,
    REPORT = 1 << COMMAND_REPORT,
    IR = 1 << COMMAND_IR,
    ANALYZERS = REPLAY | RUN,
    REPORTERS = ANALYZERS | REPORT,
    ALL = REPORTERS | IR
};

const struct option_entry option_entries[MOST_OPTIONS] = {
    {OPTION_OUTPUT, "output", "FILE", ALL, GROUP_OUTPUT,
     "write the report to FILE (- is standard output)"},
    {OPTION_FORMAT, "format", "FORMAT", REPORTERS, GROUP_OUTPUT,
     "text (the default), json, html, dot, sarif or patch"},
    {OPTION_FORMAT, "format", "FORMAT", IR, GROUP_OUTPUT, "text (the default), json or dot"},
    {OPTION_CORES, "cores", "N", ANALYZERS, GROUP_OUTPUT,
     "estimate speed-ups for N cores (default: 8)"},
    {OPTION_CORES, "cores", "N", REPORT, GROUP_OUTPUT,
     "estimate speed-ups for N cores (default: as the profile was saved)"},
    {OPTION_COLOR, "color", "WHEN", REPORTERS, GROUP_OUTPUT,
     "always, never, or auto (the default): on a terminal, unless NO_COLOR is set"},
    {OPTION_SOURCE_DIR, "source-dir", "DIR", REPORTERS, GROUP_OUTPUT,
     "look for source files there first"},
    {OPTION_DIFF, "diff", NULL, REPORT, GROUP_OUTPUT,
     "say what changed from the first of two profiles to the second"},
    {OPTION_RECORD, "record", "FILE", ANALYZERS, GROUP_OUTPUT,
     "also keep the events, as a binary trace"},
    {OPTION_DUMP, "dump", NULL, REPLAY, GROUP_OUTPUT,
     "print the trace as text instead of analyzing it"},
    {OPTION_NO_PROGRESS, "no-progress", NULL, ANALYZERS, GROUP_OUTPUT,
     "show no progress line, even on a terminal"},

    {OPTION_SHOW_LOOP, "loop", "FILE:LINE", REPORT, GROUP_FILTER,
     "only that loop, which may also be given by its name (repeatable)"},
    {OPTION_SHOW_FILE, "file", "FILE", REPORTERS, GROUP_FILTER,
     "only loops in that file or folder; wildcards work (repeatable)"},
    {OPTION_SHOW_FUNCTION, "function", "NAME", REPORTERS, GROUP_FILTER,
     "only loops in that function; dot draws the whole function"},
    {OPTION_VERDICT, "verdict", "LIST", REPORTERS, GROUP_FILTER,
     "only loops with one of these verdicts: parallel, renamable, serial, unknown"},
    {OPTION_MIN_SHARE, "min-share", "PERCENT", REPORTERS, GROUP_FILTER,
     "only loops with at least that share of the work"},
    {OPTION_IR_FUNCTION, "function", "NAME", IR, GROUP_FILTER,
     "only that function, by its symbol or source name (repeatable)"},
    {OPTION_SLICE, "slice", "FILE:LINE", IR, GROUP_FILTER,
     "only what that line's values come from and go to"},
    {OPTION_BACKWARD, "backward", NULL, IR, GROUP_FILTER, "with --slice: only what they come from"},
    {OPTION_FORWARD, "forward", NULL, IR, GROUP_FILTER, "with --slice: only what they go to"},
    {OPTION_TRANSITIVE, "transitive", NULL, IR, GROUP_FILTER,
     "list transitive dependences, which are otherwise only counted"},
    {OPTION_LIMIT, "limit", "N|all", IR, GROUP_FILTER,
     "list at most N dependences; the largest functions are then only counted (default: 500000)"},

    {OPTION_SURVEY, "survey", NULL, ANALYZERS, GROUP_ANALYSIS,
     "give only the tree of loops and their shares of the work"},
    {OPTION_LOOP, "loop", "FILE:LINE", ANALYZERS, GROUP_ANALYSIS,
     "analyze only that loop and all that it runs (repeatable); a loop with no line is named as "
     "in gzip+0x4840"},
    {OPTION_HOTTEST, "hottest", "N", ANALYZERS, GROUP_ANALYSIS,
     "analyze only the N loops with the most work; a first run, or a first reading of the trace, "
     "finds them"},
    {OPTION_FROM_SURVEY, "from-survey", "FILE", ANALYZERS, GROUP_ANALYSIS,
     "find them in a saved JSON survey instead"},
    {OPTION_STOPPED, "stopped", NULL, RUN, GROUP_ANALYSIS,
     "analyze nothing until the program calls SD3_START()"},
    {OPTION_THREAD, "thread", "N", ANALYZERS, GROUP_ANALYSIS,
     "analyze only thread N; the first is 0"},
    {OPTION_PURE, "pure", "FUNCTION", ANALYZERS, GROUP_ANALYSIS,
     "assume that an untraced function has no effects (repeatable)"},
    {OPTION_WITHOUT, "without", "NAME", ANALYZERS, GROUP_ANALYSIS,
     "give the verdicts as if a variable, or the state or output of a library function, were not "
     "there (repeatable)"},
    {OPTION_NESTS, "nests", NULL, ANALYZERS, GROUP_ANALYSIS,
     "add distance vectors, legal loop orders, access patterns, calling contexts and independent "
     "calls (much slower)"},
    {OPTION_STATES, "states", NULL, ANALYZERS, GROUP_ANALYSIS,
     "count how each loop uses each variable's bytes (slower)"},
    {OPTION_TRACER, "tracer", "TRACER", RUN, GROUP_ANALYSIS,
     "compiled, for code built with sd3-cc, or binary, for the program's machine code under "
     "Valgrind (default: as the program needs)"},
    {OPTION_ENGINE, "engine", "ENGINE", ANALYZERS, GROUP_ANALYSIS,
     "sd3 (the default) or pairwise, the slow baseline"},
    {OPTION_PROFILE, "profile", "FILE", IR, GROUP_ANALYSIS,
     "mark each dependence as seen or never seen in a JSON profile"},
    {OPTION_CALLS, "calls", "WHICH", IR, GROUP_ANALYSIS,
     "pair accesses across two calls of: many (every function), one (none), or auto (those that "
     "the module may call twice)"},
    {OPTION_METHOD, "method", "METHOD", IR, GROUP_ANALYSIS,
     "auto (the default), cpu, gpu, or the slow baseline"},

    {OPTION_JOBS, "jobs", "N", ANALYZERS | IR, GROUP_RESOURCES,
     "workers, 1 to 255; 1 starts no thread (default: the cores that it may use, up to 8)"},
    {OPTION_MEMORY_LIMIT, "memory-limit", "SIZE", ANALYZERS, GROUP_RESOURCES,
     "the most memory for the analysis, as in 512M or 8G (default: most of what the machine or "
     "cgroup allows)"},
    {OPTION_SHARD, "shard", "I/N", ANALYZERS, GROUP_RESOURCES,
     "analyze only share I of N of the address space, from 0; sd3-report merges the N JSON "
     "profiles"},

    {OPTION_FAIL_ON_REFUTED, "fail-on-refuted", NULL, REPORTERS, GROUP_CHECKS,
     "exit with 3 if an OpenMP pragma is refuted"},
    {OPTION_REQUIRE_PARALLEL, "require-parallel", "FILE:LINE", REPORTERS, GROUP_CHECKS,
     "exit with 3 unless that loop ran and is parallel (repeatable)"},

    {OPTION_HELP, "help", NULL, ALL, GROUP_OTHER, "print this help"},
    {OPTION_VERSION, "version", NULL, ALL, GROUP_OTHER, "print the version"},
};
