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

static size_t end_of(const struct block *block, size_t at)
{
    return at + HEAD_WORDS + block->words.items[at + 2];
}

/* Of any message but a repeat. */
static void load(const struct block *block, size_t at, sd3_message *message)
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
}

static sd3_status play(void *context, sd3_receiver *receive, void *target);

static sd3_message repeat_of(struct stored_repeat *stored)
{
    return (sd3_message){SD3_MESSAGE_REPEAT,
                         .as.repeat = {stored->block->words.items[stored->at + 1], play, stored}};
}

static sd3_status play(void *context, sd3_receiver *receive, void *target)
{
    const struct stored_repeat *repeat = context;
    const struct block *block = repeat->block;
    sd3_status status = SD3_OK;
    for (size_t at = repeat->at + HEAD_WORDS; at < end_of(block, repeat->at) && !status;
         at = end_of(block, at)) {
        struct stored_repeat inner = {block, at};
        sd3_message message = repeat_of(&inner);
        if (block->words.items[at] != SD3_MESSAGE_REPEAT)
            load(block, at, &message);
        status = receive(target, &message);
    }
    return status;
}

static void open_repeat(struct block *block, const struct patterns *patterns, uint64_t times,
                        struct failure *failure)
{
    if (block->depth == MOST_OPEN_REPEATS) {
        sd3i_fail(failure, SD3_E_LIMIT, "repeats are nested more than 8 deep");
        return;
    }
    if (block->depth == 0) {
        free(block->outline.loops.items);
        block->outline = (struct outline){patterns};
        block->words.count = 0;
    }
    block->open[block->depth++] = (struct open_repeat){block->words.count, block->outline.depth};
    if (!block->room)
        block->room = malloc(sizeof *block->room);
    if (!block->room || !ARRAY_PUSH(block->words, SD3_MESSAGE_REPEAT) ||
        !ARRAY_PUSH(block->words, times) || !ARRAY_PUSH(block->words, 0))
        sd3i_fail_memory(failure);
}

/* An empty one is dropped. True if that leaves a whole block. */
static bool close_repeat(struct block *block, struct failure *failure)
{
    if (block->depth == 0)
        return sd3i_fail(failure, SD3_E_UNBALANCED, "'end-repeat' without a matching 'repeat'");
    const struct open_repeat *open = &block->open[--block->depth];
    if (block->outline.is_unruly || block->outline.depth != open->loops)
        return sd3i_fail(failure, SD3_E_UNBALANCED,
                         "a repeat must end just the loops that it begins, in one thread");
    size_t count = block->words.count - open->at - HEAD_WORDS;
    block->words.items[open->at + 2] = count;
    if (count == 0)
        block->words.count = open->at;
    return block->depth == 0 && count > 0;
}

bool sd3i_block_take(struct block *block, const struct patterns *patterns, bool keeps_repeats,
                     sd3_message *message, struct failure *failure)
{
    switch (message->kind) {
    case SD3_MESSAGE_REPEAT:
        if (message->as.repeat.times) {
            open_repeat(block, patterns, message->as.repeat.times, failure);
            return false;
        }
        if (!close_repeat(block, failure))
            return false;
        block->outermost = (struct stored_repeat){block, 0};
        *message = repeat_of(&block->outermost);
        block->is_expanding = !keeps_repeats;
        block->next = 0;
        return keeps_repeats;
    case SD3_MESSAGE_EVENTS:
    case SD3_MESSAGE_STRIDED_LOOP:
    case SD3_MESSAGE_NEST:
    case SD3_MESSAGE_PACKED:
        if (block->depth > 0 &&
            (sd3i_outline_receive(&block->outline, message) || !store(block, message)))
            sd3i_fail_memory(failure);
        return block->depth == 0;
    default:
        return true;
    }
}

bool sd3i_block_next(struct block *block, sd3_message *message)
{
    while (block->is_expanding) {
        size_t at = block->next;
        struct open_repeat *open = block->depth ? &block->open[block->depth - 1] : NULL;
        if (open && at == end_of(block, open->at)) {
            if (--open->times_left)
                block->next = open->at + HEAD_WORDS;
            else
                block->is_expanding = --block->depth > 0;
        } else if (block->words.items[at] == SD3_MESSAGE_REPEAT) {
            block->open[block->depth++] =
                (struct open_repeat){at, .times_left = block->words.items[at + 1]};
            block->next += HEAD_WORDS;
        } else {
            load(block, at, message);
            block->next = end_of(block, at);
            return true;
        }
    }
    return false;
}

void sd3i_block_destroy(struct block *block)
{
    free(block->outline.loops.items);
    free(block->words.items);
    free(block->room);
}
