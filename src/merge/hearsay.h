/*
 * hearsay.h - merging profiles that have no evidence, and so cannot be judged again in full.
 *
 * What each says holds for its own input. So what all say holds for all inputs, and is kept;
 * anything else that evidence would have to settle counts against the loop.
 */
#ifndef SD3_MERGE_HEARSAY_H
#define SD3_MERGE_HEARSAY_H

#include "merge/merger.h"

/* Whether one of a loop's parts has clauses but no variables, and another says otherwise. */
bool sd3i_dispute_bare_clauses(struct group parts);

/* Settles the variables in memory of a loop that so many parts have. There is a group of pieces for
   each variable, whose items are loops and whose tags are places in their variables. */
void sd3i_keep_agreed_clauses(const pieces *list, size_t part_count, sd3_variable *variables);

/* Whether the clauses that the parts gave a merged loop are kept, and so remove what they did. */
bool sd3i_has_agreed_clauses(const struct merger *merger, const sd3_loop *loop);

/* After advice: the clauses and the outcomes of pragmas that it had nothing to derive from. */
bool sd3i_repeat_hearsay(struct merger *merger);

#endif
