/*
 * validate.h - which messages are acceptable. Sessions, readers and writers all ask here, so that
 * they refuse the same input in the same words.
 */
#ifndef SD3_VOCABULARY_VALIDATE_H
#define SD3_VOCABULARY_VALIDATE_H

#include "base/kinds.h"
#include "base/refusal.h"

/* `depth` is the number of invocations open before the event or message. */
struct refusal sd3i_validate_event(const sd3_event *event, size_t depth);

/* Checks any message; of events and packed records, only that they are where it says. */
struct refusal sd3i_validate_message(const sd3_message *message, size_t depth);

#endif
