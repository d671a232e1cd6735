/* paths.h - paths of calls, and the witnesses that they lead to. */
#ifndef SD3_REPORT_PATHS_H
#define SD3_REPORT_PATHS_H

#include "report/page.h"

#include <sd3/regions.h>

#define WHOLE_PATH SIZE_MAX

/* The last call of a context, or NULL for context 0. */
const sd3_site *sd3i_last_call(const sd3_profile *profile, uint32_t context);

/* The last `length` calls of a context, the outermost first. */
void sd3i_say_path(struct page *page, uint32_t context, size_t length);

/* The rest start their own lines, and say nothing of a profile without regions. */

/* The calls in the loop's body that lead to a carried dependence, and one instance of it. */
void sd3i_say_witness(struct page *page, const sd3_loop *loop, const sd3_dependence *dependence);

/* What stands in for the witness of a variable in a register. */
void sd3i_say_register_witness(struct page *page, const sd3_loop *loop);

#endif
