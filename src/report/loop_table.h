/* loop_table.h - loops a line each: share, verdict, place, and the gain or what blocks it. */
#ifndef SD3_REPORT_LOOP_TABLE_H
#define SD3_REPORT_LOOP_TABLE_H

#include "writing/page.h"

#include <sd3/ranking.h>

/* Whole lines, none wider than the screen: the titles, and one for each loop. */
void sd3i_say_loop_table(struct page *page, const sd3_ranking *ranking,
                         const sd3_prospect *const *rows, size_t count);

/* Whether it only ever ran inside a parallel loop. */
static inline bool is_always_inner(const sd3_prospect *prospect)
{
    return prospect->outer_share <= 0 && prospect->share > 0;
}

/* Whether the loop would save enough of the time to have its speed-up named. */
bool sd3i_is_worthwhile(const sd3_ranking *ranking, const sd3_prospect *prospect);

/* As in "2 parallel (1 conditional), 1 serial". */
const char *sd3i_phrase_verdicts(struct phrases *phrases, const sd3_prospect *const *loops,
                                 size_t count);

#endif
