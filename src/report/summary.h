/* summary.h - the first screen of the text report. */
#ifndef SD3_REPORT_SUMMARY_H
#define SD3_REPORT_SUMMARY_H

#include "report/formats.h"
#include "writing/page.h"

enum {
    MOST_SUMMARY_ROWS = 12
};

/* The loops in its table, largest share first. */
struct highlights {
    const sd3_prospect *loops[MOST_SUMMARY_ROWS];
    size_t count;
};

/* Whole lines, which fit 24 by 80 with a prompt below them. */
struct highlights sd3i_say_summary(struct page *page, const struct report *report);

/* Whether it is too small to deserve a reader's time, unless the reader asked for it. */
bool sd3i_is_trivial(const struct report *report, const sd3_prospect *prospect);

#endif
