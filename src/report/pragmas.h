/* pragmas.h - the text report's part on the pragmas that the program has. */
#ifndef SD3_REPORT_PRAGMAS_H
#define SD3_REPORT_PRAGMAS_H

#include "report/page.h"

/* Says nothing if there are none. Starts and ends at the start of a line. */
void sd3i_say_pragmas(struct page *page);

#endif
