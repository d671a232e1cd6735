/*
 * validate.h - which messages are acceptable. Sessions, readers and writers all ask here, so that
 * they refuse the same input in the same words.
 */
#ifndef SD3_BASE_VALIDATE_H
#define SD3_BASE_VALIDATE_H

#include "base/kinds.h"

#include <sd3/status.h>

/* `cause` is static, and NULL with SD3_OK. */
struct refusal {
    sd3_status status;
    const char *cause;
};

/* `depth` is the number of invocations open before the event or message. */
struct refusal sd3i_validate_event(const sd3_event *event, size_t depth);

/* Checks any message; of events and packed records, only that they are where it says. */
struct refusal sd3i_validate_message(const sd3_message *message, size_t depth);

#endif
