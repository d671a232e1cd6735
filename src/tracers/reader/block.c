#include "tracers/reader/block.h"

#include <stdlib.h>
#include <string.h>

bool block_match(const struct held_block *block, struct place *place, uint64_t **next,
                 const uint64_t *end)
{
    const struct fold *fold =
        place->fold < block->folds.count ? &block->folds.items[place->fold] : NULL;
    size_t count = min_u64((fold ? fold->end : block->count) - place->word, (size_t)(end - *next));
    if (memcmp(block->words + place->word, *next, count * sizeof **next) != 0)
        return false;
    *next += count;
    place->word += count;
    if (!fold || place->word < fold->end)
        return true;
    if (++place->time < fold->times)
        place->word = fold->first;
    else
        *place = (struct place){place->word, place->fold + 1, 0};
    return true;
}

static enum read_status send_words(const struct held_block *block, struct decoder *decoder,
                                   size_t first, size_t end)
{
    if (first == end)
        return READ_OK;
    uint64_t *next = block->words + first;
    return decode_records(decoder, &next, block->words + end, false);
}

enum read_status block_send(const struct held_block *block, struct decoder *decoder,
                            struct place end)
{
    enum read_status status = READ_OK;
    size_t sent = 0;
    for (size_t i = 0; i < end.fold + (end.time > 0) && !status; i++) {
        struct fold fold = block->folds.items[i];
        struct held_block folded = {block->words + fold.first, fold.end - fold.first};
        status = send_words(block, decoder, sent, fold.first);
        if (!status)
            status = block_repeat(&folded, decoder, i < end.fold ? fold.times : end.time);
        sent = i < end.fold ? fold.end : fold.first;
    }
    return status ? status : send_words(block, decoder, sent, end.word);
}

struct playing {
    const struct held_block *block;
    struct decoder *decoder;
    sd3_receiver *receive;
    void *target;
    sd3_status status;
};

static bool apply_played(void *context, const sd3_message *message)
{
    struct playing *playing = context;
    playing->status = playing->receive(playing->target, message);
    return !playing->status;
}

static sd3_status play(void *context, sd3_receiver *receive, void *target)
{
    struct playing playing = *(const struct playing *)context;
    struct decoder *decoder = playing.decoder;
    struct sink sink = decoder->sink;
    int64_t depth = decoder->position->depth;
    playing.receive = receive;
    playing.target = target;
    decoder->sink = (struct sink){apply_played, &playing};
    enum read_status status = block_send(playing.block, decoder, block_end(playing.block));
    decoder->sink = sink;
    decoder->position->depth = depth; /* A recording that fails stops in mid-block. */
    return status == READ_NO_MEMORY ? SD3_E_MEMORY : playing.status;
}

enum read_status block_repeat(const struct held_block *block, struct decoder *decoder,
                              uint64_t times)
{
    struct playing playing = {block, decoder};
    return sink_apply(decoder->sink,
                      &(sd3_message){SD3_MESSAGE_REPEAT, .as.repeat = {times, play, &playing}});
}

void block_free(struct held_block *block)
{
    free(block->words);
    free(block->folds.items);
    *block = (struct held_block){0};
}
