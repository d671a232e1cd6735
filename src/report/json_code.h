/* json_code.h - the JSON for source files, and for code that never ran. */
#ifndef SD3_REPORT_JSON_CODE_H
#define SD3_REPORT_JSON_CODE_H

#include "writing/json_writer.h"

/* Fields of a loop, and of the profile. Empty lists are left out. */
void sd3i_emit_loop_unexecuted(struct json *json, const sd3_loop *loop);
void sd3i_emit_code(struct json *json);

#endif
