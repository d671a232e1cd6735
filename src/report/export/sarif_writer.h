/* sarif_writer.h - SARIF's messages and locations. */
#ifndef SD3_REPORT_EXPORT_SARIF_WRITER_H
#define SD3_REPORT_EXPORT_SARIF_WRITER_H

#include "report/export/plan.h"
#include "writing/json_writer.h"

struct sarif {
    struct json json;
    const struct report *report;
    struct plan plan;
    ARRAY_OF(const struct source_file *) troubled; /* Files that locations named. With repeats. */
};

/* The field `message`, in parts. `before` is JSON, and is left out if `text` is not known. */
void sd3i_open_message(struct sarif *sarif);
void sd3i_add_text(struct sarif *sarif, const char *before, const char *text);
void sd3i_close_message(struct sarif *sarif);
void sd3i_emit_message(struct sarif *sarif, const char *text);

/* As a `file:` URI if it is absolute, and otherwise as a relative one. */
void sd3i_emit_uri(struct sarif *sarif, const char *path);

/* The field `artifactLocation`. */
void sd3i_emit_artifact(struct sarif *sarif, const struct source_file *file);

/* The fields that say where a location is. */
void sd3i_emit_place(struct sarif *sarif, const struct place *place);

#endif
