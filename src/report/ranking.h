/* ranking.h - the loops that are most worth the user's time, in both reports. */
#ifndef SD3_REPORT_RANKING_H
#define SD3_REPORT_RANKING_H

#include "report/json_writer.h"
#include "report/page.h"

#include <sd3/ranking.h>

/* A paragraph between blank lines, or nothing if no loop would gain enough. */
void sd3i_say_ranking(struct page *page, const sd3_ranking *ranking);

/* A loop's fields, and the profile's. Each starts with a comma. */
void sd3i_emit_prospect(struct json *json, const sd3_prospect *prospect);
void sd3i_emit_ranking(struct json *json, const sd3_ranking *ranking);

#endif
