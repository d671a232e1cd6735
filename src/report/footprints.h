/* footprints.h - a loop's table of byte states. */
#ifndef SD3_REPORT_FOOTPRINTS_H
#define SD3_REPORT_FOOTPRINTS_H

#include "writing/page.h"

/* The variable's name, the expression that reached the block, or "other". */
const char *sd3i_footprint_name(const sd3_profile *profile, const sd3_footprint *footprint);

/* Starts each of its lines, and leaves the last open. */
void sd3i_say_footprints(struct page *page, const sd3_loop *loop);

#endif
