/*
 * loop_numbers.h - a strided loop or a nest as a list of numbers.
 *
 * A binary trace stores each number as its difference from the one in the same place of the loop's
 * last list. The rows of a matrix then make equal records, which zstd stores once.
 */
#ifndef SD3_TRACE_LOOP_NUMBERS_H
#define SD3_TRACE_LOOP_NUMBERS_H

#include "base/array.h"

#include <sd3/events.h>

enum {
    STREAM_NUMBERS = 5,
    MOST_LOOP_NUMBERS = SD3_MAX_NEST_EVENTS * (4 + SD3_MAX_NEST_DEPTH)
};

/* Of a valid strided loop or nest. Returns how many it wrote. */
size_t sd3i_list_loop_numbers(const sd3_message *message, uint64_t *numbers);

/* False if the numbers are no such list. What they do give has yet to be validated. `streams` and
   `events` have room for the most that a message may have. */
bool sd3i_strided_loop_of(const uint64_t *numbers, size_t count, sd3_stream *streams,
                          sd3_strided_loop *loop);
bool sd3i_nest_of(const uint64_t *numbers, size_t count, sd3_nest_event *events, sd3_nest *nest);

struct last_list {
    uint64_t era;
    size_t first;
    size_t count;
};

/* All zero is empty. */
struct loop_history {
    uint64_t era;
    ARRAY_OF(struct last_list) lists; /* SD3_NO_LOOP's, then by loop. */
    ARRAY_OF(uint64_t) numbers;
};

/* The loop's last list, for the caller to update, or zeros if that had another length. NULL if
   memory ran out. */
uint64_t *sd3i_history_last(struct loop_history *history, uint32_t loop, size_t count);
void sd3i_history_clear(struct loop_history *history);
void sd3i_history_destroy(struct loop_history *history);

#endif
