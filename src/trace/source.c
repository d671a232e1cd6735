#include "trace/source.h"

#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <zstd_errors.h>

enum {
    CHUNK = 128 << 10,
    WINDOW_LOG_LIMIT = 27 /* The most that the zstd command uses without --long=N. */
};

bool sd3i_source_init(struct source *source, FILE *input)
{
    char *buffer = calloc(1, SOURCE_MOST_WANTED + CHUNK + SOURCE_SLACK);
    *source = (struct source){.next = buffer, .end = buffer, .buffer = buffer, .input = input};
    return buffer;
}

void sd3i_source_destroy(struct source *source)
{
    ZSTD_freeDCtx(source->zstd);
    free(source->compressed);
    free(source->buffer);
}

static size_t read_chunk(struct source *source, char *chunk)
{
    size_t count = fread(chunk, 1, CHUNK, source->input);
    if (ferror(source->input))
        sd3i_fail_io(&source->failure);
    return count;
}

/* A file cut inside the magic number counts too. */
static bool starts_a_frame(const char *bytes, size_t count)
{
    if (count >= 4 && (bytes[0] & 0xF0) == 0x50 && memcmp(bytes + 1, "\x2A\x4D\x18", 3) == 0)
        return true; /* A skippable frame, such as pzstd writes first. */
    return count && memcmp(bytes, "\x28\xB5\x2F\xFD", min_u64(count, 4)) == 0;
}

static bool start_decompressing(struct source *source, size_t count)
{
    source->zstd = ZSTD_createDCtx();
    source->compressed = malloc(CHUNK);
    if (!source->zstd || !source->compressed)
        return sd3i_fail_memory(&source->failure);
    ZSTD_DCtx_setParameter(source->zstd, ZSTD_d_windowLogMax, WINDOW_LOG_LIMIT);
    memcpy(source->compressed, source->end, count);
    source->unread = (ZSTD_inBuffer){source->compressed, count, 0};
    return true;
}

static bool read_plain(struct source *source)
{
    size_t count = read_chunk(source, source->end);
    bool first = !source->sniffed;
    source->sniffed = true;
    if (first && starts_a_frame(source->end, count))
        return start_decompressing(source, count);
    source->end += count;
    return count && !source->failure.status;
}

static bool fail_zstd(struct source *source, size_t code)
{
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return sd3i_fail_memory(&source->failure);
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return sd3i_fail(&source->failure, SD3_E_LIMIT,
                         "a zstd frame is corrupt or needs a window of more than 128 MiB");
    return sd3i_fail(&source->failure, SD3_E_CORRUPT, "the trace is corrupt: zstd reports '%s'",
                     ZSTD_getErrorName(code));
}

static bool decompress(struct source *source)
{
    if (source->unread.pos == source->unread.size)
        source->unread =
            (ZSTD_inBuffer){source->compressed, read_chunk(source, source->compressed), 0};
    bool starved = source->unread.size == 0;
    if (starved && !source->inside_frame)
        return false;

    ZSTD_outBuffer output = {source->end, CHUNK, 0};
    size_t result = ZSTD_decompressStream(source->zstd, &output, &source->unread);
    if (ZSTD_isError(result))
        return fail_zstd(source, result);
    source->end += output.pos;
    source->inside_frame = result != 0;
    if (starved && source->inside_frame && output.pos == 0)
        return sd3i_fail(&source->failure, SD3_E_TRUNCATED,
                         "the trace is truncated: it stops inside a zstd frame");
    return true;
}

bool sd3i_source_want(struct source *source, size_t count)
{
    size_t available = source_available(source);
    if (available >= count)
        return true;
    if (source->next != source->buffer)
        memmove(source->buffer, source->next, available);
    source->next = source->buffer;
    source->end = source->buffer + available;
    while (source_available(source) < count && !source->exhausted)
        source->exhausted = !(source->zstd ? decompress(source) : read_plain(source));
    *source->end = '\0';
    return source_available(source) >= count;
}
