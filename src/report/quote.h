/* quote.h - lines of the program's source, read when the report is written. */
#ifndef SD3_REPORT_QUOTE_H
#define SD3_REPORT_QUOTE_H

#include "report/page.h"

/* On a line of its own, if the file can be read. */
void sd3i_quote_source(struct page *page, const struct place *place, int indent);

#endif
