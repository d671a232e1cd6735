#include "trace/packing.h"

#include "trace/admit.h"
#include "trace/binary.h"

#include <stdlib.h>

enum {
    LONG_ID = UINT16_MAX /* The id follows, in 4 bytes. */
};

bool sd3i_packing_declare(struct packing *packing, const sd3_message *message,
                          struct failure *failure)
{
    struct refusal refusal =
        sd3i_patterns_add(&packing->patterns, message->id, &message->as.pattern);
    if (refusal.status)
        return sd3i_fail(failure, refusal.status, "%s", refusal.cause);
    return ARRAY_RESERVE(packing->operands, packing->patterns.operand_count + 1) ||
           sd3i_fail_memory(failure);
}

void sd3i_packing_destroy(struct packing *packing)
{
    sd3i_patterns_destroy(&packing->patterns);
    free(packing->operands.items);
}

size_t sd3i_pack(struct packing *packing, const uint64_t *words, size_t count, size_t *depth,
                 struct packed_bytes *out)
{
    const struct patterns patterns = packing->patterns;
    struct operand *operands = packing->operands.items;
    const uint64_t *next = words, *end = words + count;
    uint8_t *heads = out->heads, *deltas = out->deltas;
    size_t open = *depth;
    for (const struct pattern *pattern;
         next < end && (pattern = patterns_accept(&patterns, next, end, open));) {
        const uint64_t *record_end = next + pattern->words;
        struct operand *operand = operands + pattern->first_operand;
        open += (size_t)pattern->depth_change;
        uint64_t id = *next++;
        if (UNLIKELY(id >= LONG_ID)) {
            store_le(heads, id << 16 | LONG_ID, 6);
            heads += 4;
        } else {
            store_le(heads, id, 2);
        }
        heads += 2;
        for (; next < record_end; operand++) {
            uint64_t value = *next++, delta = zigzag(value - operand->value);
            operand->value = value;
            size_t bytes = (size_t)(63 ^ __builtin_clzll(delta | 1)) / 8 + 1;
            OPAQUE(bytes);
            bytes = delta == operand->delta ? 0 : bytes;
            store_le(deltas, delta, sizeof delta);
            operand->delta = delta;
            *heads++ = (uint8_t)bytes;
            deltas += bytes;
            /* The next record then waits for a predicted branch, and not for this one's pattern. */
            OPAQUE(next);
            OPAQUE(heads);
        }
    }
    *out = (struct packed_bytes){heads, deltas};
    *depth = open;
    return (size_t)(next - words);
}

bool sd3i_unpack(struct packing *packing, const uint8_t *heads, const uint8_t *deltas,
                 const uint8_t *end, uint64_t *words, size_t count, size_t *depth)
{
    static const uint64_t masks[] = {0,          0xFF,         0xFFFF,         0xFFFFFF,
                                     0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, UINT64_MAX >> 8,
                                     UINT64_MAX};
    const struct patterns patterns = packing->patterns;
    struct operand *operands = packing->operands.items;
    const uint8_t *heads_end = deltas;
    size_t open = *depth;
    for (uint64_t *next = words; next < words + count;) {
        *next = load_le(heads, 2);
        heads += 2;
        if (UNLIKELY(*next == LONG_ID)) {
            *next = load_le(heads, 4);
            heads += 4;
        }
        const struct pattern *pattern = patterns_accept(&patterns, next, words + count, open);
        if (UNLIKELY(!pattern))
            return false;
        const uint64_t *record_end = next + pattern->words;
        struct operand *operand = operands + pattern->first_operand;
        open += (size_t)pattern->depth_change;
        for (next++; next < record_end; next++, operand++) {
            size_t bytes = *heads++;
            if (UNLIKELY(bytes >= COUNT_OF(masks)))
                return false;
            uint64_t delta =
                (load_le(deltas, 8) & masks[bytes]) | (operand->delta & -(uint64_t)!bytes);
            deltas += bytes;
            *operand = (struct operand){operand->value + unzigzag(delta), delta};
            *next = operand->value;
        }
    }
    *depth = open;
    return heads == heads_end && deltas == end;
}

size_t sd3i_packing_expand(const struct packing *packing, const uint64_t **next,
                           const uint64_t *end, sd3_event *events)
{
    size_t count = 0;
    while (*next < end && count + SD3_MAX_PATTERN_EVENTS <= BATCH_EVENTS) {
        const struct pattern *pattern = patterns_accept(&packing->patterns, *next, end, SIZE_MAX);
        if (!pattern)
            break;
        count += sd3i_patterns_expand(&packing->patterns, *next, events + count);
        *next += pattern->words;
    }
    return count;
}
