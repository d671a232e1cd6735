/* attributes.h - the KEY=VALUE words of a text trace. All return false on a failure. */
#ifndef SD3_TRACE_ATTRIBUTES_H
#define SD3_TRACE_ATTRIBUTES_H

#include "trace/fields.h"
#include "trace/scanner.h"

/* Room for the values of one line. */
struct values {
    /* Finds the site or loop that a value refers to. Its false may also mean "not yet". */
    bool (*resolve)(void *context, sd3_message_kind kind, struct word label, uint32_t *id);
    void *context;
    char texts[MOST_TEXT_FIELDS + 1][SD3_MAX_TEXT + 1];
};

/* Fills the fields of a site, loop or variable from the rest of the line. Texts go in `values`. */
bool sd3i_scan_attributes(struct scanner *scanner, struct values *values, sd3_message *message);

/* Takes the rest of the line, which is empty or `key=WORD`. If empty, `value` is left alone. */
bool sd3i_scan_last_attribute(struct scanner *scanner, struct values *values, const char *key,
                              struct word *value);

#endif
