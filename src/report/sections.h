/* sections.h - what --nests and --states add to a loop. See also sd3i_write_loop_sections. */
#ifndef SD3_REPORT_SECTIONS_H
#define SD3_REPORT_SECTIONS_H

#include "writing/page.h"

void sd3i_say_sections(struct page *page, const sd3_loop *loop);

#endif
