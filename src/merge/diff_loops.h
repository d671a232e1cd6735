/* diff_loops.h - which loop of one profile became which of another. */
#ifndef SD3_MERGE_DIFF_LOOPS_H
#define SD3_MERGE_DIFF_LOOPS_H

#include "merge/keys.h"

enum {
    BEFORE,
    AFTER,
    SIDES
};

struct comparison {
    const sd3_profile *profiles[SIDES];
    struct files files;
    struct ledger keys;
};

/* A number for a place. In an edited file, all those of a function share one, or for sites all that
   have one variable too. 0 if memory ran out. */
uint32_t sd3i_number_place(struct comparison *comparison, uint32_t side, const sd3_site *place,
                           bool is_loop);

/* Sets the earlier self of each loop that has one. False if memory ran out. */
bool sd3i_pair_loops(struct comparison *comparison, const sd3_loop **earlier);

#endif
