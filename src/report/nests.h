/* nests.h - vectors and legality in the text report. */
#ifndef SD3_REPORT_NESTS_H
#define SD3_REPORT_NESTS_H

#include "report/page.h"

/* Says nothing if the loop has no legality. */
void sd3i_say_nest(struct page *page, const sd3_loop *loop);

#endif
