/*
 * outline.h - a JSON document whose long arrays are parsed an item at a time.
 *
 * Fields may come in any order, and a tape of them all would be several times the size of the text.
 * So the arrays directly in the document's object are only checked and counted at first.
 */
#ifndef SD3_REPORT_LOAD_OUTLINE_H
#define SD3_REPORT_LOAD_OUTLINE_H

#include "report/load/tape.h"

/* The cursor is at a `{`. Parses that object onto an empty tape, as sd3i_tape_parse does, but with
   a NODE_UNREAD_ARRAY for each array in it. Only blanks may follow. */
sd3_status sd3i_outline(struct tape *tape, struct cursor *cursor);

/* Replaces what is on the tape with the next item of an unread array. The cursor starts at its
   as.text. */
sd3_status sd3i_outline_next_item(struct tape *tape, struct cursor *cursor);

#endif
