/* ranking.h - the loops that are most worth the user's time, in the JSON profile. */
#ifndef SD3_REPORT_RANKING_H
#define SD3_REPORT_RANKING_H

#include "writing/json_writer.h"

#include <sd3/ranking.h>

/* A loop's fields, and the profile's. Each starts with a comma. */
void sd3i_emit_prospect(struct json *json, const sd3_prospect *prospect);
void sd3i_emit_ranking(struct json *json, const sd3_ranking *ranking);

#endif
