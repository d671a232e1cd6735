/* json_calls.h - calls, contexts and witnesses in the JSON profile. */
#ifndef SD3_REPORT_JSON_CALLS_H
#define SD3_REPORT_JSON_CALLS_H

#include "writing/json_writer.h"

/* Each adds fields to an open record, or nothing to a profile without regions. */
void sd3i_emit_loop_contexts(struct json *json, const sd3_loop *loop);
void sd3i_emit_passages_and_witness(struct json *json, const sd3_dependence *dependence);
void sd3i_emit_calls(struct json *json);

#endif
