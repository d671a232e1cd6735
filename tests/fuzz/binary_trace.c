/* An uncompressed trace has its checksums mended after each mutation,
   or none would get past them. */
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

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    size = LLVMFuzzerMutate(data, size, most);
    if (seed % 64 != 0 && size >= MAGIC_BYTES && memcmp(data, BINARY_MAGIC, MAGIC_BYTES) == 0)
        mend_checksums(data, size);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_trace(data, size);
    return 0;
}
