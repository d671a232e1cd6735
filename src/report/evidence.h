/* evidence.h - the lines under a reason, which point into the source. */
#ifndef SD3_REPORT_EVIDENCE_H
#define SD3_REPORT_EVIDENCE_H

#include "report/diagnosis.h"
#include "report/page.h"

enum {
    DETAIL_INDENT = LOOP_INDENT + 2,
    QUOTE_INDENT = DETAIL_INDENT + 6
};

/* Starts a line below a reason. */
void sd3i_say_detail(struct page *page, const char *text);

/* Such a line for a place, and its source. */
void sd3i_say_evidence(struct page *page, const char *what, struct place place);

/* The two ends of a dependence. */
void sd3i_say_accesses(struct page *page, sd3_dependence_type type, struct place source,
                       struct place sink);

#endif
