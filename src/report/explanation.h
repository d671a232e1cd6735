/* explanation.h - what the text report says of one loop. Each leaves its last line open. */
#ifndef SD3_REPORT_EXPLANATION_H
#define SD3_REPORT_EXPLANATION_H

#include "report/page.h"

void sd3i_explain_loop(struct page *page, const sd3_loop *loop);

/* What --nests and --states add. */
void sd3i_say_sections(struct page *page, const sd3_loop *loop);

#endif
