/* explanation.h - one loop in the text report, in the manner of a compiler's diagnostic. */
#ifndef SD3_REPORT_EXPLANATION_H
#define SD3_REPORT_EXPLANATION_H

#include "writing/page.h"

#include <sd3/ranking.h>

/* From its heading on. `most` is as for sd3i_diagnose. Returns whether that left something out. */
bool sd3i_explain_loop(struct page *page, const sd3_ranking *ranking, const sd3_prospect *prospect,
                       size_t most);

/* Only the pragma of a parallel loop, and what to know of it. */
void sd3i_say_advice(struct page *page, const sd3_loop *loop);

#endif
