/* json_merge.h - the fields of a JSON profile that merges make, and the evidence that they need. */
#ifndef SD3_REPORT_JSON_MERGE_H
#define SD3_REPORT_JSON_MERGE_H

#include "writing/json_writer.h"

/* The profile's shards, or its inputs and their similarity, if it has any. */
void sd3i_emit_parts(struct json *json);

void sd3i_emit_runs(struct json *json, const sd3_loop *loop);
void sd3i_emit_input_if_any(struct json *json, sd3_ref input);
void sd3i_emit_evidence(struct json *json);

#endif
