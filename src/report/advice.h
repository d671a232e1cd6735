/* advice.h - what to paste, what to beware of, and what was assumed. */
#ifndef SD3_REPORT_ADVICE_H
#define SD3_REPORT_ADVICE_H

#include "report/page.h"

/* Both start each of their lines, and leave the last open. The first is for a parallel loop. */
void sd3i_say_pragma(struct page *page, const sd3_loop *loop);
void sd3i_say_assumptions(struct page *page, const sd3_loop *loop);

#endif
