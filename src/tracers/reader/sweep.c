#include "tracers/reader/sweep.h"

#include <stdlib.h>

/* When ids run out, each stream has one that all its later threads use. */
static uint32_t thread_of(const struct stream *stream, size_t index)
{
    uint32_t first_shared = SD3_MAX_THREADS - RING_STREAMS;
    uint32_t ticket = stream->ticket;
    if (index == 0)
        return 0;
    return ticket > 0 && ticket < first_shared ? ticket : first_shared + (uint32_t)index;
}

static enum read_status follow(struct sweeper *sweeper, size_t index)
{
    const struct stream *stream = &sweeper->reader->ring->streams[index];
    struct position *position = &sweeper->positions[index];
    free(position->description.items);
    *position = (struct position){.thread = thread_of(stream, index),
                                  .inherited_loops = stream->inherited_loops};
    sweeper->is_followed[index] = true;
    return index == 0 && sweeper->first_has_ended ? decode_thread_end(&sweeper->decoder, position)
                                                  : READ_OK;
}

static bool is_machine_code(const struct sweeper *sweeper, size_t index)
{
    return sweeper->machine.read && index == MACHINE_STREAM;
}

static enum read_status read_taken(struct sweeper *sweeper, size_t index)
{
    return is_machine_code(sweeper, index)
               ? sweeper->machine.read(sweeper->machine.context, &sweeper->decoder.chunk)
               : read_chunk(&sweeper->hold, &sweeper->decoder, &sweeper->positions[index]);
}

/* One lap at most, so that no writer starves the others. */
static enum read_status read_published(struct sweeper *sweeper, size_t index)
{
    struct stream *stream = &sweeper->reader->ring->streams[index];
    struct position *position = &sweeper->positions[index];
    enum read_status status = READ_OK;
    for (int i = 0; i < DEEP_CHUNKS && !status &&
                    ring_reader_take(sweeper->reader, index, &sweeper->decoder.chunk);
         i++) {
        status = read_taken(sweeper, index);
        if (position->first_segment) {
            choose_gates(&sweeper->chooser, &sweeper->decoder.catalog, sweeper->reader->ring);
            stream->first_segment = position->first_segment;
            position->first_segment = 0;
            futex_wake(&stream->first_segment);
        }
    }
    return status;
}

static enum read_status read_end(struct sweeper *sweeper, size_t index, bool is_alive)
{
    struct ring *ring = sweeper->reader->ring;
    const struct stream *stream = &ring->streams[index];
    struct position *position = &sweeper->positions[index];
    bool has_finished = stream->thread_finished || stream->process_finished;
    if (!has_finished)
        ring->gaps |= is_alive ? GAP_OUTLIVED : GAP_CUT_SHORT;
    else if (stream->jumps_not_landed)
        ring->gaps |= GAP_NESTING;

    ring_reader_take_rest(sweeper->reader, index, &sweeper->decoder.chunk);
    enum read_status status = read_taken(sweeper, index);
    if (!status)
        status = release_hold(&sweeper->hold, &sweeper->decoder, position);
    if (!status && has_finished)
        status = is_machine_code(sweeper, index)
                     ? sweeper->machine.read(sweeper->machine.context, NULL)
                     : decode_exit(&sweeper->decoder, position);
    if (!status && index > 0 && !is_machine_code(sweeper, index))
        status = decode_thread_end(&sweeper->decoder, position);
    sweeper->first_has_ended |= index == 0;
    sweeper->is_followed[index] = false;
    if (!is_alive)
        ring_reader_free_stream(sweeper->reader, index);
    return status;
}

static enum read_status read_stream(struct sweeper *sweeper, size_t index, bool is_last)
{
    const struct stream *stream = &sweeper->reader->ring->streams[index];
    if (stream->state != STREAM_OPEN || (sweeper->machine.read && index != MACHINE_STREAM))
        return READ_OK;
    /* Asked first: a writer that has ended by now publishes no more. */
    bool is_alive = is_held(&stream->writer_alive);
    enum read_status status = sweeper->is_followed[index] ? READ_OK : follow(sweeper, index);
    if (!status)
        status = read_published(sweeper, index);
    return status || (is_alive && !is_last) ? status : read_end(sweeper, index, is_alive);
}

static bool is_check_due(struct sweeper *sweeper)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    uint64_t period =
        ((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec) / BETWEEN_CHECKS;
    bool is_due = period != sweeper->checked_period;
    sweeper->checked_period = period;
    return is_due;
}

enum read_status sweep_streams(struct sweeper *sweeper, bool is_last)
{
    enum read_status status = READ_OK;
    if (is_last && sweeper->reader->ring->unborn)
        sweeper->reader->ring->gaps |= GAP_OUTLIVED;
    size_t count = ring_reader_streams(sweeper->reader);
    for (size_t i = 0; i < count && !status; i++)
        status = read_stream(sweeper, i, is_last);
    if (!status && (is_last || is_check_due(sweeper)) && !ring_reader_is_intact(sweeper->reader))
        status = READ_INVALID;
    return status || !is_last ? status
                              : catalog_finish(&sweeper->decoder.catalog, sweeper->decoder.sink);
}

void sweeper_free(struct sweeper *sweeper)
{
    for (size_t i = 0; i < RING_STREAMS; i++)
        free(sweeper->positions[i].description.items);
    hold_free(&sweeper->hold);
    decoder_free(&sweeper->decoder);
}
