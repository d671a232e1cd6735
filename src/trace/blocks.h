/*
 * blocks.h - gathers the block of a repeat, which a trace stores between two brackets.
 *
 * Between the forms and the public reader and writer, a bracket is a repeat with no `play`: the
 * opening one has the times, and the closing one has 0.
 */
#ifndef SD3_TRACE_BLOCKS_H
#define SD3_TRACE_BLOCKS_H

#include "trace/failure.h"
#include "vocabulary/outline.h"

enum {
    MOST_OPEN_REPEATS = 8
};

struct stored_repeat {
    const struct block *block;
    size_t at;
};

/* All zero is outside any repeat. */
struct block {
    /* For each message: its kind, its loop or times, a count, and so many more words. Those of a
       repeat are messages again, and the first message is the outermost repeat. */
    ARRAY_OF(uint64_t) words;
    struct outline outline;
    struct block_room *room;
    struct stored_repeat outermost;

    bool is_expanding; /* The block is whole, and is being handed out message by message. */
    size_t next;

    size_t depth;
    struct open_repeat {
        size_t at;
        size_t loops;        /* While it is gathered: the outline's depth at its start. */
        uint64_t times_left; /* While it is expanded. */
    } open[MOST_OPEN_REPEATS];
};

static inline sd3_message bracket(uint64_t times)
{
    return (sd3_message){SD3_MESSAGE_REPEAT, .as.repeat.times = times};
}

/*
 * Takes a valid message of the trace. True if it is to be handed out now: anything outside a block,
 * a declaration inside one, or, if it `keeps_repeats`, the repeat that replaces a closing bracket.
 */
bool sd3i_block_take(struct block *block, const struct patterns *patterns, bool keeps_repeats,
                     sd3_message *message, struct failure *failure);

/* Gives the next message of a repeat that was not kept, if there is one. */
bool sd3i_block_next(struct block *block, sd3_message *message);

void sd3i_block_destroy(struct block *block);

#endif
