/* locality.h - access patterns and reorderings in both reports. Without them,
   these write nothing. */
#ifndef SD3_REPORT_LOCALITY_H
#define SD3_REPORT_LOCALITY_H

#include "writing/json_writer.h"
#include "writing/page.h"

#include <sd3/locality.h>

/* A whole line, about the run. */
void sd3i_say_access_classes(struct page *page);
void sd3i_say_locality(struct page *page, const sd3_loop *loop);

/* Fields of a site, of a loop and of the profile. Each starts with a comma. */
void sd3i_emit_site_classes(struct json *json, size_t index);
void sd3i_emit_locality(struct json *json, size_t index);
void sd3i_emit_run_classes(struct json *json);

#endif
