/* Tells the analyzer of a module, before any thread can run its code. */
#include "runtime.h"

#include "base/compiler.h"

#include <errno.h>
#include <string.h>

static void send_description(const uint64_t *description, uint64_t words)
{
    uint64_t record[MAX_RECORD_WORDS] = {RECORD_DESCRIPTION};
    while (words) {
        uint64_t count = min_u64(words, COUNT_OF(record) - DESCRIPTION_RECORD_HEAD);
        words -= count;
        record[1] = words;
        record[2] = count;
        memcpy(record + DESCRIPTION_RECORD_HEAD, description, count * sizeof *description);
        sd3i_write_record(record, DESCRIPTION_RECORD_HEAD + count);
        description += count;
    }
}

/* The analyzer answers before it sleeps again, unless the description was overwritten. */
static bool is_overlooked(const struct stream *stream)
{
    return stream->released == stream->published && sd3i_ring->analyzer_sleeps &&
           !stream->first_segment;
}

static bool wait_for_answer(struct stream *stream)
{
    if (!stream_start_next_chunk(sd3i_ring, stream))
        return false;
    ring_wake_analyzer(sd3i_ring);
    while (!stream->first_segment) {
        if (is_overlooked(stream)) {
            report_gap(GAP_OVERWRITTEN);
            return false;
        }
        if (!wait_for_analyzer(sd3i_ring, &stream->first_segment, 0))
            return false;
    }
    return true;
}

static uint64_t describe(const uint64_t *description, uint64_t words)
{
    struct stream *stream = own_stream();
    stream->first_segment = 0;
    send_description(description, words);
    if (is_tracing() && wait_for_answer(stream))
        return stream->first_segment;
    sd3rt_thread.cursor = NULL;
    return UNREGISTERED_SEGMENT;
}

uint64_t sd3rt_register_module(uint32_t version, const uint64_t *description, uint64_t bytes)
{
    int saved_errno = errno;
    sd3i_attach();
    uint32_t was_paused = sd3rt_wake();
    if (version != PROTOCOL_VERSION) {
        report_gap(GAP_VERSION);
        sd3rt_thread.cursor = NULL;
    }
    uint64_t first =
        is_tracing() ? describe(description, bytes / sizeof *description) : UNREGISTERED_SEGMENT;
    sd3rt_doze(was_paused);
    errno = saved_errno;
    return first;
}
