/*
 * trace.h - reading and writing traces as streams of messages.
 *
 *     while ((status = sd3_reader_next(reader, &message)) == SD3_OK)
 *         sd3_apply(session, &message);
 *     if (status != SD3_END) {
 *         puts(sd3_reader_error(reader));
 *         sd3_cut_short(session);
 *     }
 *
 * Errors stick, as in a session. Use a reader or a writer from one thread at a time.
 */
#ifndef SD3_TRACE_H
#define SD3_TRACE_H

#include <sd3/events.h>
#include <sd3/status.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sd3_reader sd3_reader;
typedef struct sd3_writer sd3_writer;

typedef enum sd3_trace_format {
    SD3_TRACE_BINARY = 0, /**< In zstd frames. */
    SD3_TRACE_TEXT = 1
} sd3_trace_format;

/**
 * Starts reading a binary trace, or a text trace that is plain or compressed.
 *
 * @param input  Borrowed until the reader is destroyed. It need not be seekable.
 * @param name   What error messages call the input.
 */
SD3_API sd3_status sd3_reader_create(FILE *input, const char *name, sd3_reader **reader);

/** Asks, before the first read, for patterns, packed records and repeats as they were written,
    which is faster than their events. The records' ranges are then left for a session to check. */
SD3_API void sd3_reader_keep_packed(sd3_reader *reader);

/**
 * @param message  Written only on SD3_OK. What it points to lasts until the next call.
 * @retval SD3_OK   A message was read.
 * @retval SD3_END  The trace is whole and has no more. Anything else is an error; earlier messages
 *                  stand.
 */
SD3_API sd3_status sd3_reader_next(sd3_reader *reader, sd3_message *message);

/** The first error with its place, as "name:line: cause" for text, or "". */
SD3_API const char *sd3_reader_error(const sd3_reader *reader);

/** How far it has read, to place an error that a session finds: the line of a text trace, or the
    block of a binary one, from 1. The other is 0. Many events may come in one message. */
SD3_API void sd3_reader_position(const sd3_reader *reader, uint64_t *line, uint64_t *block);

/** NULL is fine. */
SD3_API void sd3_reader_destroy(sd3_reader *reader);

/** @param output  Borrowed until the writer is destroyed. It need not be seekable. */
SD3_API sd3_status sd3_writer_create(FILE *output, sd3_trace_format format, sd3_writer **writer);

/** Appends a message. One that a session would refuse is refused here, but a binary trace
    does not check the ranges of packed records. A text trace gets their events. */
SD3_API sd3_status sd3_writer_put(sd3_writer *writer, const sd3_message *message);

/** Ends the trace and flushes the output. Without this, a binary trace reads as truncated. */
SD3_API sd3_status sd3_writer_finish(sd3_writer *writer);

/** The first error in words, or "". */
SD3_API const char *sd3_writer_error(const sd3_writer *writer);

/** NULL is fine. */
SD3_API void sd3_writer_destroy(sd3_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
