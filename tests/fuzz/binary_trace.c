/* An uncompressed trace has its checksums mended first, or no mutation would get past them. */
#include "exercise.h"

#include "trace/binary.h"

static void mend_checksums(uint8_t *data, size_t size)
{
    uint64_t checksum = 0;
    for (size_t at = FILE_HEADER_BYTES; at + BLOCK_HEADER_BYTES <= size;) {
        uint64_t length = BLOCK_HEADER_BYTES;
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            length += load_le(data + at + CHECKSUM_BYTES + 4 * i, 4);
        if (length > size - at)
            return;
        checksum = sd3i_checksum(checksum, data + at + CHECKSUM_BYTES, length - CHECKSUM_BYTES);
        store_le(data + at, checksum, CHECKSUM_BYTES);
        at += length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *copy = memcpy(allocate_zeroed(size, 1), data, size);
    if (size >= MAGIC_BYTES && memcmp(copy, BINARY_MAGIC, MAGIC_BYTES) == 0)
        mend_checksums(copy, size);
    exercise_trace(copy, size);
    free(copy);
    return 0;
}
