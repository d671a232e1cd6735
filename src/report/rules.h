/* rules.h - the kinds of thing that a report says of a loop. */
#ifndef SD3_REPORT_RULES_H
#define SD3_REPORT_RULES_H

#include <sd3/profile.h>

enum rule {
    /* Carried dependences. */
    RULE_RAW,
    RULE_WAR,
    RULE_WAW,
    /* Variables. */
    RULE_CARRIED_VARIABLE,
    RULE_NO_CLAUSE,
    /* Hazards. */
    RULE_EARLY_EXIT,
    RULE_ORDERED_IO,
    RULE_HIDDEN_STATE,
    RULE_UNTRACED,
    RULE_SYNCHRONIZES,
    RULE_THREAD_LOCAL,
    RULE_LATE_FREE,
    /* Too little was seen. */
    RULE_TOO_SHORT,
    RULE_IRREDUCIBLE,
    RULE_UNWATCHED,
    RULE_PARTLY_WATCHED,
    RULE_INCOMPLETE,
    RULE_MISSING_SHARDS,
    RULE_DISPUTED,
    RULE_UNEXPLAINED,
    /* Remarks. */
    RULE_ASSUMPTION,
    RULE_INPUTS_TOGETHER,
    RULE_NO_PRAGMA,
    RULE_ROUNDING,
    RULE_STACK,
    RULE_UNEXECUTED
};
#define RULE_COUNT (RULE_UNEXECUTED + 1)

struct rule_text {
    const char *id;          /* Such as "carried-raw". Other tools store these: never change one. */
    const char *gist;        /* A few words. */
    const char *description; /* A clause about a loop, as in "it does input or output". */
    sd3_verdict verdict;     /* The best that it leaves a loop, unless a variable says otherwise. */
};

const struct rule_text *sd3i_rule(enum rule rule);

enum rule sd3i_rule_of_hazard(sd3_hazard_kind kind);

#endif
