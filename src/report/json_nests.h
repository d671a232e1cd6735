/* json_nests.h - vectors and legality in the JSON profile. Without them, both write nothing. */
#ifndef SD3_REPORT_JSON_NESTS_H
#define SD3_REPORT_JSON_NESTS_H

#include "writing/json_writer.h"

#include <sd3/nests.h>

void sd3i_emit_legality(struct json *json, const sd3_loop *loop);
void sd3i_emit_vectors(struct json *json, const sd3_dependence *dependence);

/* Its fields, with no comma before the first. */
void sd3i_emit_ruling(struct json *json, const sd3_ruling *ruling);

#endif
