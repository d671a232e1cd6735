/* pragmas.h - what the run shows of the program's own OpenMP pragmas. Without any, nothing. */
#ifndef SD3_REPORT_PRAGMAS_H
#define SD3_REPORT_PRAGMAS_H

#include "report/formats.h"
#include "writing/page.h"

/* The one with the worst outcome of those that divide the loop, or NULL. */
const sd3_pragma *sd3i_pragma_of(const sd3_profile *profile, const sd3_loop *loop);

/* A whole line. */
void sd3i_say_pragma_counts(struct page *page);

/* A diagnostic for each that the filters keep, the worst first. */
void sd3i_say_pragmas(struct page *page, const struct report *report);

#endif
