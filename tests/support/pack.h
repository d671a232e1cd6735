/* pack.h - events as patterns and packed records. */
#ifndef SD3_TESTS_PACK_H
#define SD3_TESTS_PACK_H

#include <sd3/events.h>

enum {
    LONGEST_PACK_PATTERN = 5,
    MOST_PACK_PATTERNS = 1500
};

/*
 * Gives `put` messages that stand for the events, and returns the next free pattern id. Like code
 * that runs again, like events meet the same patterns again, with ids from `first_id` on. Patterns
 * have up to `longest` events.
 */
uint32_t pack_events(const sd3_event *events, size_t count, uint32_t first_id, size_t longest,
                     void (*put)(void *context, const sd3_message *message), void *context);

#endif
