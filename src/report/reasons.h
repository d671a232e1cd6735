/* reasons.h - why a loop has its verdict, in the terms of the program. */
#ifndef SD3_REPORT_REASONS_H
#define SD3_REPORT_REASONS_H

#include "report/page.h"

/* Starts each of its lines, and leaves the last open. */
void sd3i_explain_loop(struct page *page, const sd3_loop *loop);

/* As in "it does input or output". */
const char *sd3i_describe_hazard(sd3_hazard_kind kind);

#endif
