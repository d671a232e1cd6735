#include "report/rules.h"

const struct rule_text *sd3i_rule(enum rule rule)
{
    static const struct rule_text texts[RULE_COUNT] = {
        [RULE_RAW] = {"carried-raw", "RAW", "an iteration reads what an earlier one wrote",
                      SD3_SERIAL},
        [RULE_WAR] = {"carried-war", "WAR", "an iteration overwrites what an earlier one read",
                      SD3_RENAMABLE},
        [RULE_WAW] = {"carried-waw", "WAW", "an iteration overwrites what an earlier one wrote",
                      SD3_RENAMABLE},
        [RULE_CARRIED_VARIABLE] = {"carried-variable", "RAW on",
                                   "a variable carries a value from one iteration to a later one",
                                   SD3_SERIAL},
        [RULE_NO_CLAUSE] = {"no-clause", "no clause for",
                            "a variable needs a clause, and none suits it", SD3_UNKNOWN},
        [RULE_EARLY_EXIT] = {"early-exit", "early exit",
                             "it stopped on a condition, so its trip count is not known in advance",
                             SD3_SERIAL},
        [RULE_ORDERED_IO] = {"ordered-io", "I/O", "it does input or output, whose order matters",
                             SD3_SERIAL},
        [RULE_HIDDEN_STATE] = {"hidden-state", "hidden state",
                               "it calls a function that keeps state between calls", SD3_SERIAL},
        [RULE_UNTRACED] = {"untraced", "untraced code", "it runs code that was not traced",
                           SD3_UNKNOWN},
        [RULE_SYNCHRONIZES] = {"synchronizes", "synchronizes",
                               "it synchronizes with another thread", SD3_SERIAL},
        [RULE_THREAD_LOCAL] = {"thread-local", "thread-local",
                               "it uses a thread-local variable, which other threads would not see",
                               SD3_UNKNOWN},
        [RULE_LATE_FREE] = {"late-free", "late free",
                            "it frees memory that an earlier iteration used", SD3_SERIAL},
        [RULE_TOO_SHORT] = {"too-short", "never ran twice",
                            "it never ran two iterations, so it could show no dependence",
                            SD3_UNKNOWN},
        [RULE_IRREDUCIBLE] =
            {"irreducible", "irreducible",
             "it is irreducible: a cycle with several entries has no clear iterations",
             SD3_UNKNOWN},
        [RULE_UNWATCHED] =
            {"unwatched", "also ran unwatched",
             "it also ran outside the chosen loops, unwatched: choose it with --loop", SD3_UNKNOWN},
        [RULE_PARTLY_WATCHED] =
            {"partly-watched", "partly watched",
             "it was only partly watched: the analysis started or stopped inside it", SD3_UNKNOWN},
        [RULE_INCOMPLETE] = {"incomplete", "incomplete run",
                             "the run is incomplete, so a dependence may have been missed",
                             SD3_UNKNOWN},
        [RULE_MISSING_SHARDS] = {"missing-shards", "missing shards",
                                 "shards are missing, so a dependence may have been missed",
                                 SD3_UNKNOWN},
        [RULE_DISPUTED] = {"disputed", "inputs disagree",
                           "the merged profiles disagree on it, or on the loops at its place",
                           SD3_UNKNOWN},
        [RULE_UNEXPLAINED] = {"unexplained", "cause not saved",
                              "a profile calls it unknown, and does not say why", SD3_UNKNOWN},
        [RULE_ASSUMPTION] = {"assumption", "assumption", "its verdict rests on an assumption"},
        [RULE_INPUTS_TOGETHER] =
            {"inputs-together", "inputs together",
             "it is worse than with any one input, as no clauses suit them all"},
        [RULE_NO_PRAGMA] = {"no-pragma", "no pragma", "it is parallel, but no pragma suits it"},
        [RULE_ROUNDING] = {"rounding", "rounding",
                           "a floating-point reduction will round differently"},
        [RULE_STACK] = {"stack", "stack", "private copies could overflow a thread's stack"},
        [RULE_UNEXECUTED] = {"unexecuted", "unexecuted code",
                             "it has code that never ran, of which its verdict says nothing"},
    };
    return &texts[rule];
}

enum rule sd3i_rule_of_hazard(sd3_hazard_kind kind)
{
    static const enum rule rules[] = {
        [SD3_HAZARD_EARLY_EXIT] = RULE_EARLY_EXIT,
        [SD3_HAZARD_ORDERED_IO] = RULE_ORDERED_IO,
        [SD3_HAZARD_HIDDEN_STATE] = RULE_HIDDEN_STATE,
        [SD3_HAZARD_UNTRACED] = RULE_UNTRACED,
        [SD3_HAZARD_SYNCHRONIZES] = RULE_SYNCHRONIZES,
        [SD3_HAZARD_THREAD_LOCAL] = RULE_THREAD_LOCAL,
        [SD3_HAZARD_LATE_FREE] = RULE_LATE_FREE,
    };
    return rules[kind];
}
