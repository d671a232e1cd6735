/*
 * checksum.c - the checksum of a block. That of a zstd frame would not do: it is optional, it is
 * lost by `zstd -d`, and it comes only after the frame's bytes have been used.
 */
#include "trace/binary.h"

enum {
    LANES = 4,
    WORD = 8,
    STRIPE = LANES * WORD
};

/* One-to-one in each argument, so a change within one word always changes the checksum. */
static uint64_t mix(uint64_t state, uint64_t word)
{
    uint64_t product = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return product << 29 | product >> 35;
}

static inline void mix_stripe(uint64_t lanes[LANES], const char *stripe)
{
#pragma GCC unroll 4
    for (size_t lane = 0; lane < LANES; lane++)
        lanes[lane] = mix(lanes[lane], load_le(stripe + lane * WORD, WORD));
}

uint64_t sd3i_checksum(uint64_t seed, const void *bytes, size_t count)
{
    uint64_t lanes[LANES] = {1, 2, 3, 4};
    size_t whole = count - count % STRIPE;
    for (size_t offset = 0; offset < whole; offset += STRIPE)
        mix_stripe(lanes, (const char *)bytes + offset);

    char last[STRIPE] = {0};
    memcpy(last, (const char *)bytes + whole, count - whole);
    mix_stripe(lanes, last);

    uint64_t sum = mix(seed, count);
    for (size_t lane = 0; lane < LANES; lane++)
        sum = mix(sum, lanes[lane]);
    return sum;
}
