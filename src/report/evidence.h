/* evidence.h - the lines under a reason, which point into the source. */
#ifndef SD3_REPORT_EVIDENCE_H
#define SD3_REPORT_EVIDENCE_H

#include "report/page.h"

enum {
    DETAIL_INDENT = LOOP_INDENT + 2,
    QUOTE_INDENT = DETAIL_INDENT + 6
};

static inline const char *source_verb(sd3_dependence_type type)
{
    return type == SD3_WAR ? "read" : "write";
}

static inline const char *sink_verb(sd3_dependence_type type)
{
    return type == SD3_RAW ? "read" : "write";
}

/* Starts a line below a reason. */
void sd3i_say_detail(struct page *page, const char *text);

/* Such a line for a place, and its source. */
void sd3i_say_evidence(struct page *page, const char *what, struct place place);

/* The two ends of a dependence. */
void sd3i_say_accesses(struct page *page, sd3_dependence_type type, struct place source,
                       struct place sink);

#endif
