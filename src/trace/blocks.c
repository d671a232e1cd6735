#include "trace/blocks.h"

#include "trace/admit.h"
#include "trace/loop_numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    HEAD_WORDS = 3,
    EVENT_WORDS = sizeof(sd3_event) / sizeof(uint64_t)
};

/* Where a stored message is written out. */
struct block_room {
    sd3_event events[BATCH_EVENTS];
    sd3_stream streams[SD3_MAX_STREAMS];
    sd3_nest_event nest_events[SD3_MAX_NEST_EVENTS];
};

static bool store(struct block *block, const sd3_message *message)
{
    bool is_loop = message->kind != SD3_MESSAGE_EVENTS && message->kind != SD3_MESSAGE_PACKED;
    size_t count = is_loop                               ? MOST_LOOP_NUMBERS
                   : message->kind == SD3_MESSAGE_PACKED ? message->as.packed.count
                                                         : message->as.events.count * EVENT_WORDS;
    if (!ARRAY_RESERVE(block->words, block->words.count + HEAD_WORDS + count))
        return false;
    uint64_t *head = block->words.items + block->words.count, *body = head + HEAD_WORDS;
    if (is_loop)
        count = sd3i_list_loop_numbers(message, body);
    else if (message->kind == SD3_MESSAGE_PACKED)
        memcpy(body, message->as.packed.words, count * sizeof *body);
    else
        memcpy(body, message->as.events.items, count * sizeof *body);
    head[0] = message->kind;
    head[1] = message->kind == SD3_MESSAGE_STRIDED_LOOP ? message->as.strided_loop.loop : 0;
    head[2] = count;
    block->words.count += HEAD_WORDS + count;
    return true;
}

/* Returns the place of the next. */
static size_t load(const struct block *block, size_t at, sd3_message *message)
{
    const uint64_t *head = block->words.items + at, *body = head + HEAD_WORDS;
    struct block_room *room = block->room;
    size_t count = head[2];
    *message = (sd3_message){(sd3_message_kind)head[0], .as.strided_loop.loop = (uint32_t)head[1]};
    if (message->kind == SD3_MESSAGE_NEST) {
        sd3i_nest_of(body, count, room->nest_events, &message->as.nest);
    } else if (message->kind == SD3_MESSAGE_STRIDED_LOOP) {
        sd3i_strided_loop_of(body, count, room->streams, &message->as.strided_loop);
    } else if (message->kind == SD3_MESSAGE_PACKED) {
        message->as.packed.words = body;
        message->as.packed.count = count;
    } else {
        message->as.events.items = memcpy(room->events, body, count * sizeof *body);
        message->as.events.count = count / EVENT_WORDS;
    }
    return at + HEAD_WORDS + count;
}

static sd3_status play(void *context, sd3_receiver *receive, void *target)
{
    const struct block *block = context;
    sd3_status status = SD3_OK;
    for (size_t at = 0; at < block->words.count && !status;) {
        sd3_message message;
        at = load(block, at, &message);
        status = receive(target, &message);
    }
    return status;
}

static void open_block(struct block *block, const struct patterns *patterns, uint64_t times,
                       struct failure *failure)
{
    if (!block->room && !(block->room = malloc(sizeof *block->room)))
        sd3i_fail_memory(failure);
    free(block->outline.loops.items);
    block->outline = (struct outline){patterns};
    block->words.count = 0;
    block->times = times;
    block->is_open = true;
}

static bool close_block(struct block *block, bool keeps_repeats, sd3_message *message,
                        struct failure *failure)
{
    block->is_open = false;
    if (!outline_is_closed(&block->outline))
        return sd3i_fail(failure, SD3_E_UNBALANCED,
                         "a repeat must end just the loops that it begins, in one thread");
    message->as.repeat = (sd3_repeat){block->times, play, block};
    block->times_left = keeps_repeats || block->words.count == 0 ? 0 : block->times;
    return keeps_repeats && block->words.count > 0;
}

bool sd3i_block_take(struct block *block, const struct patterns *patterns, bool keeps_repeats,
                     sd3_message *message, struct failure *failure)
{
    switch (message->kind) {
    case SD3_MESSAGE_REPEAT:
        if (block->is_open != (message->as.repeat.times == 0))
            return sd3i_fail(failure, SD3_E_UNBALANCED, "%s",
                             block->is_open ? "a repeat cannot hold another"
                                            : "'end-repeat' without a matching 'repeat'");
        if (block->is_open)
            return close_block(block, keeps_repeats, message, failure);
        open_block(block, patterns, message->as.repeat.times, failure);
        return false;
    case SD3_MESSAGE_EVENTS:
    case SD3_MESSAGE_STRIDED_LOOP:
    case SD3_MESSAGE_NEST:
    case SD3_MESSAGE_PACKED:
        if (block->is_open &&
            (sd3i_outline_receive(&block->outline, message) || !store(block, message)))
            sd3i_fail_memory(failure);
        return !block->is_open;
    default:
        return true;
    }
}

bool sd3i_block_next(struct block *block, sd3_message *message)
{
    if (block->times_left == 0)
        return false;
    block->next = load(block, block->next, message) % block->words.count;
    block->times_left -= block->next == 0;
    return true;
}

void sd3i_block_destroy(struct block *block)
{
    free(block->outline.loops.items);
    free(block->words.items);
    free(block->room);
}
