/* callers.h - the callers from which a loop has a better verdict than it has in all. */
#ifndef SD3_REPORT_CALLERS_H
#define SD3_REPORT_CALLERS_H

#include "writing/page.h"

#include <sd3/regions.h>

/* A copy of the loop that has the context's verdict, clauses and pragma. */
sd3_loop sd3i_loop_in_context(const sd3_loop *loop, const sd3_loop_context *context);

/* Starts each of its lines. It says nothing unless some caller does better. */
void sd3i_say_callers(struct page *page, const sd3_loop *loop);

#endif
