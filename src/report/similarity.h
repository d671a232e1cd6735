/* similarity.h - how alike a merged profile's inputs are, in the text report. */
#ifndef SD3_REPORT_SIMILARITY_H
#define SD3_REPORT_SIMILARITY_H

#include "report/formats.h"
#include "writing/page.h"

/* Overall, and for the largest of the chosen loops in which they differ. Nothing for one run. */
void sd3i_say_similarity(struct page *page, const struct report *report);

#endif
