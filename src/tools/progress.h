/*
 * progress.h - a line on the terminal while a long analysis runs.
 *
 * It goes to standard error, if that is a terminal, once a second has passed. All of these do
 * nothing otherwise. They are for the thread that feeds the session.
 */
#ifndef SD3_TOOLS_PROGRESS_H
#define SD3_TOOLS_PROGRESS_H

#include <sd3/sd3.h>

#include <stdio.h>

/* If another program shares the terminal, the line gets the last row to itself. */
void progress_start(bool is_shared);

/* If `input` is a regular file, what is left of it tells the time left. Call it for each pass. */
void progress_follow(FILE *input);

/* Cheap enough to call for every message. `session` may be NULL. */
void progress_tick(const sd3_session *session);

/* Makes room for a message. The line comes back with the next tick. */
void progress_erase(void);

void progress_stop(void);

#endif
