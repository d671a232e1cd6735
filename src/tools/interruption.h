/*
 * interruption.h - Ctrl-C, and the other signals that ask a command to end.
 *
 * They end it at once, with a clean terminal and no temporary file. While an analysis runs, the
 * first only stops that, so that the command can report what it has.
 */
#ifndef SD3_TOOLS_INTERRUPTION_H
#define SD3_TOOLS_INTERRUPTION_H

#include <sd3/sd3.h>

#include <stdbool.h>

/* Signals that the command was told to ignore stay ignored. */
void interruption_watch(void);

/* Whether the first signal only stops the analysis. */
void interruption_defer(bool defers);

/* What that signal cancels, or NULL. Withdraw a session before destroying it. */
void interruption_cancels(sd3_session *session);

/* That signal also makes this input end, so that a read that waits for it returns. */
void interruption_ends_input(int descriptor);

/* The signal that was deferred, or 0. */
int interruption_signal(void);

/* For a handler that has replaced this module's. The first acts on a signal. The second notes one
   that was meant for another process, after which the next is no longer the first. */
void interruption_hear(int number);
void interruption_overhear(void);
bool interruption_was_heard(void);

/* Ends the process by that signal. If it survives, returns the exit status that a shell gives. */
int end_by_signal(int number);

#endif
