/* nests.h - vectors and legality in the text report. */
#ifndef SD3_REPORT_NESTS_H
#define SD3_REPORT_NESTS_H

#include "writing/page.h"

/* Says nothing if the loop has no legality. */
void sd3i_say_nest(struct page *page, const sd3_loop *loop);

/* Of a loop that has legality. */
const char *sd3i_loop_label(const struct page *page, uint32_t loop);

/* Each of the SD3_NOTE_ bits, after a semicolon. */
void sd3i_say_notes(struct page *page, uint32_t notes);

#endif
