/*
 * diagnosis.h - why a loop has its verdict and what to do about it, for any format to render.
 *
 * The texts hold the user's names and paths as they are: each format escapes them in its own way.
 * They are clauses, with no capital and no full stop, in which "it" is the loop.
 */
#ifndef SD3_REPORT_DIAGNOSIS_H
#define SD3_REPORT_DIAGNOSIS_H

#include "report/rules.h"
#include "writing/phrases.h"

#include <stdio.h>

enum {
    MOST_MARKS = 6,
    MOST_NOTES = 2,
    WITNESS_LINES = 3
};

/* A place to point at. Its file, line and column may each be unknown. */
struct mark {
    struct place place;
    const char *label; /* Such as "write", "read" or "call that leads to both". */
};

struct reason {
    enum rule rule;
    const char *message; /* As in "RAW on a: an iteration reads what an earlier one wrote". */
    const char *gist;    /* A few words for a table, as in "RAW on a". NULL for a remark. */
    const char *extent;  /* As in "3,997 times, distance 1 to 2", or NULL. */
    sd3_verdict verdict; /* The best that it leaves the loop. */
    /* Of a dependence: its source, its sink, then any calls that lead to them. With none, the
       reason is about the loop as a whole. */
    struct mark marks[MOST_MARKS];
    size_t mark_count;
    size_t main_mark; /* Where to send the reader, if there are any. */
    const char *notes[MOST_NOTES];
    size_t note_count;
    /* With --nests, one instance: where, then when each access was made. The rest are NULL. */
    const char *witness[WITNESS_LINES];
    const char *remedy;               /* Or NULL. */
    const sd3_dependence *dependence; /* The first of those that it adds up, or NULL. */
    const sd3_variable *variable;     /* That it is about, or NULL. */
    const sd3_input *input;           /* The first of the merged inputs that showed it, or NULL. */
};

/* What the cap left out. */
struct omission {
    size_t count;
    const char *message; /* As in "3 more carried dependences". */
};

struct diagnosis {
    /* What keeps it from being parallel, the most important first. */
    ARRAY_OF(struct reason) reasons;
    /* What else to know: assumptions, why there is no pragma, cautions and unexecuted code. */
    ARRAY_OF(struct reason) remarks;
    ARRAY_OF(struct omission) omissions;
    const char *pragma; /* Or NULL. A long Fortran directive has several lines. */
    const char *trips;  /* As in "2,000 iterations in 4 invocations, 800 in the longest". */
    /* Of merged inputs, the first that alone gives it its verdict, unless that is parallel. */
    const sd3_input *blocked_by;
    struct phrases phrases; /* Holds the texts. The caller may add its own. */
};

/*
 * Gives up to `most` each of the dependences, variables and unexecuted places, and half as many
 * hazards of each kind. The time is about that of sorting the loop's carried dependences, plus
 * `most` steps for each. False if memory ran out. Either way, the diagnosis is to be forgotten.
 */
bool sd3i_diagnose(const sd3_profile *profile, const sd3_loop *loop, size_t most,
                   struct diagnosis *diagnosis);

void sd3i_forget_diagnosis(struct diagnosis *diagnosis);

/* As in "shards 1, 3-5 of 8 are missing". */
const char *sd3i_phrase_missing_shards(struct phrases *phrases, const sd3_shards *shards);

/*
 * Writes what --nests and --states add to a loop, as whole lines of plain text whose columns line
 * up, or nothing. Control characters and stray bytes come out as \xHH. False if memory ran out.
 */
bool sd3i_write_loop_sections(const sd3_profile *profile, const sd3_loop *loop, FILE *output);

static inline const char *source_verb(sd3_dependence_type type)
{
    return type == SD3_WAR ? "read" : "write";
}

static inline const char *sink_verb(sd3_dependence_type type)
{
    return type == SD3_RAW ? "read" : "write";
}

/* As marks have them. */
static inline const char *source_label(sd3_dependence_type type)
{
    return type == SD3_WAW ? "earlier write" : source_verb(type);
}

static inline const char *sink_label(sd3_dependence_type type)
{
    return type == SD3_WAW ? "later write" : sink_verb(type);
}

#endif
