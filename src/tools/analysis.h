/*
 * analysis.h - from messages to the report and the recording that the options ask for.
 *
 * Every failure is explained on standard error by the call that meets it.
 */
#ifndef SD3_TOOLS_ANALYSIS_H
#define SD3_TOOLS_ANALYSIS_H

#include "tools/options.h"
#include "tools/passes.h"

#include <sd3/survey.h>

#include <stdio.h>

struct analysis;

/*
 * Opens the outputs, so call it before the work starts. NULL on failure. Borrows `options`.
 *
 * `input` is the path of a file that must not be overwritten, "-" for standard input, or NULL. Nor
 * is any that the options name.
 * `standard` is stdout or stderr, and takes the report if there is no -o.
 */
struct analysis *analysis_open(const struct options *options, const char *input, FILE *standard);

/* False once no more messages are of use. The analysis can still be finished. */
bool analysis_apply(struct analysis *analysis, const sd3_message *message);

/* Applies as many packed records as the session will take unseen, which may be none. Gives their
   words, and if there were any, the loops then open. Returns as analysis_apply. */
bool analysis_offer(struct analysis *analysis, const uint64_t *words, size_t count, size_t *taken,
                    size_t *depth);

/* Whether the session has refused a message, and that has been said. */
bool analysis_was_refused(const struct analysis *analysis);

/* What the messages go to with --survey; otherwise NULL. */
sd3_survey *analysis_survey(const struct analysis *analysis);

bool analysis_wants_repeats(const struct analysis *analysis);

/* Marks the profile and the recording as incomplete. */
void analysis_cut_short(struct analysis *analysis);

/* Forgets all messages, and keeps the outputs open. After false, it can only be discarded. */
bool analysis_restart(struct analysis *analysis, const struct options *options);

/* Ends a replay's session and gives what it found. A shortage of memory is the caller's to explain.
   The recording takes no more messages. */
struct pass analysis_end_pass(struct analysis *analysis);

/* Then starts another session, for a shard. */
bool analysis_start_pass(struct analysis *analysis, struct shard_name shard);

/* Or takes the profile to report, which may be NULL. Unless `is_all`, the outcome is a failure. */
void analysis_adopt(struct analysis *analysis, sd3_profile *profile, bool is_all);

enum outcome {
    OUTCOME_COMPLETE,
    OUTCOME_INCOMPLETE, /* All was written, but events are missing or loops are open. */
    OUTCOME_REJECTED,   /* All was written, but the profile does not pass the gate. */
    OUTCOME_FAILED
};

/* Writes the report, puts the outputs in place and frees the analysis. From here on a signal ends
   the command at once. */
enum outcome analysis_finish(struct analysis *analysis);

/* Frees the analysis and leaves earlier output files as they were. NULL is fine. */
void analysis_discard(struct analysis *analysis);

#endif
