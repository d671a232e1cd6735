/* evidence.h - the lines under a heading that point into the source. */
#ifndef SD3_REPORT_EVIDENCE_H
#define SD3_REPORT_EVIDENCE_H

#include "report/diagnosis.h"
#include "writing/page.h"

/* The mark's line with its caret if it has a label. False, and nothing, if the source cannot be
   shown. */
bool sd3i_quote_mark(struct page *page, struct mark mark);

/*
 * Up to MOST_MARKS places: quoted where they can be, and else named. A file other than the last
 * heading's gets a heading of its own.
 */
void sd3i_say_marks(struct page *page, const struct mark *marks, size_t count);

/* The two ends of a dependence, likewise. */
void sd3i_say_accesses(struct page *page, sd3_dependence_type type, struct place source,
                       struct place sink);

/* Lines to add beside that of `place`. */
void sd3i_say_insertion(struct page *page, const struct place *place, const char *lines);

/* The column at which the place's line has this name, if it has it just once. Otherwise 0. */
uint32_t sd3i_find_column(struct page *page, const struct place *place, const char *name);

/* The column at which the text of the place's line starts, or 0 if it cannot be shown. */
uint32_t sd3i_first_column(struct page *page, const struct place *place);

/* A line on why the place's file is not quoted, unless it is or that has been said. */
void sd3i_excuse_source(struct page *page, const struct place *place);

#endif
