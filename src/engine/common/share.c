/*
 * Here an address is its *offset* from the start of an owned unit, modulo the period in bytes. That
 * is below 2^31, and a stride's offsets repeat after as many elements, so no sum overflows.
 */
#include "engine/common/share.h"

#include "engine/common/window.h"

#include <sd3/sd3.h>

_Static_assert(UNIT_BYTES < INT32_MAX / SD3_MAX_SHARDS, "a period has 31 bits");

enum {
    FEW_ELEMENTS = 16 /* Adding up so many is quicker than the closed form. */
};

struct share sd3i_share_of(uint32_t index, uint32_t count)
{
    uint64_t period = (uint64_t)count * UNIT_PAGES;
    return count > 1 ? (struct share){period, period - (uint64_t)index * UNIT_PAGES, UNIT_PAGES,
                                      UINT64_MAX / period}
                     : (struct share){0};
}

struct share sd3i_share_of_nothing(void)
{
    return (struct share){.period = UNIT_PAGES, .reciprocal = UINT64_MAX / UNIT_PAGES};
}

static uint64_t period_bytes(const struct share *share)
{
    return share->period * SHARE_PAGE_BYTES;
}

static uint64_t offset_of(const struct share *share, uint64_t address)
{
    return share_place(share, address) * SHARE_PAGE_BYTES + address % SHARE_PAGE_BYTES;
}

bool sd3i_share_first_owned(const struct share *share, struct range *range)
{
    if (!share_is_partial(share))
        return true;
    uint64_t offset = offset_of(share, range->first);
    uint64_t gap = offset < UNIT_BYTES ? 0 : period_bytes(share) - offset;
    if (!share->owned || gap > range->last - range->first)
        return false;
    range->first += gap;
    uint64_t room = UNIT_BYTES - (gap ? 0 : offset);
    range->last = range->first + min_u64(room - 1, range->last - range->first);
    return true;
}

static uint64_t bytes_in_range(const struct share *share, struct range range)
{
    uint64_t period = period_bytes(share), span = range.last - range.first;
    uint64_t start = offset_of(share, range.first), end = start + span % period + 1;
    return span / period * UNIT_BYTES + min_u64(end, UNIT_BYTES) - min_u64(start, UNIT_BYTES) +
           min_u64(end - min_u64(end, period), UNIT_BYTES);
}

/* Over 0 <= k <= last, with q = floor((step * k + start) / period). */
struct floor_sums {
    __uint128_t of_q;
    __uint128_t of_k_q;
    __uint128_t of_q_q;
};

/* Counts the lattice points under a line as Euclid's algorithm would: it takes away the whole part
   of the slope, and then swaps the axes. */
static struct floor_sums sum_floors(uint64_t step, uint64_t start, uint64_t period, uint64_t last)
{
    __uint128_t whole_step = step / period, whole_start = start / period, count = last + 1;
    step %= period;
    start %= period;
    uint64_t top = (step * last + start) / period;
    struct floor_sums rest = {0};
    if (top > 0) {
        struct floor_sums swapped = sum_floors(period, period - start - 1, step, top - 1);
        __uint128_t box = (__uint128_t)last * top;
        rest.of_q = box - swapped.of_q;
        rest.of_k_q = (box * count - swapped.of_q_q - swapped.of_q) / 2;
        rest.of_q_q = box * (top + 1) - 2 * (swapped.of_k_q + swapped.of_q) - rest.of_q;
    }
    __uint128_t of_k = count * last / 2, of_k_k = of_k * (2 * last + 1) / 3;
    return (struct floor_sums){
        whole_step * of_k + whole_start * count + rest.of_q,
        whole_step * of_k_k + whole_start * of_k + rest.of_k_q,
        whole_step * (whole_step * of_k_k + 2 * (whole_start * of_k + rest.of_k_q)) +
            whole_start * (whole_start * count + 2 * rest.of_q) + rest.of_q_q};
}

/* The sum, modulo 2^64, of floor(z / period) over z < step * k + start and k < count. */
static uint64_t sum_ramps(uint64_t step, uint64_t start, uint64_t period, uint64_t count)
{
    struct floor_sums sums = sum_floors(step, start, period, count - 1);
    return (uint64_t)(step * sums.of_k_q + start * sums.of_q -
                      period * ((sums.of_q_q + sums.of_q) / 2));
}

/* Offset z is owned if floor(z / period) - floor((z - UNIT_BYTES) / period) is 1, and else 0. */
static uint64_t bytes_in_elements(uint64_t step, uint64_t start, uint64_t width, uint64_t period,
                                  uint64_t count)
{
    uint64_t from = start + period, to = from + width;
    return count == 0 ? 0
                      : sum_ramps(step, to, period, count) - sum_ramps(step, from, period, count) -
                            sum_ramps(step, to - UNIT_BYTES, period, count) +
                            sum_ramps(step, from - UNIT_BYTES, period, count);
}

uint64_t sd3i_share_bytes(const struct share *share, const struct stride *stride)
{
    uint64_t bytes = share->owned ? bytes_in_range(share, stride_extent(stride)) : 0;
    if (bytes == 0 || stride->step == stride->width)
        return bytes;
    if (bytes - 1 == stride_extent(stride).last - stride->base)
        return stride->count * stride->width;
    if (stride->count <= FEW_ELEMENTS) {
        bytes = 0;
        for (uint64_t k = 0; k < stride->count; k++)
            bytes += bytes_in_range(share, stride_element(stride, k));
        return bytes;
    }
    uint64_t period = period_bytes(share), start = offset_of(share, stride->base);
    uint64_t step = stride->step % period, width = stride->width % period;
    uint64_t rounds = stride->count / period;
    return stride->width / period * UNIT_BYTES * stride->count +
           rounds * bytes_in_elements(step, start, width, period, rounds ? period : 0) +
           bytes_in_elements(step, start, width, period, stride->count % period);
}

/* How many steps lead from the element at `address` to one with a byte in the share, or NEVER. */
static uint64_t steps_to_share(const struct share *share, uint64_t address, uint64_t step,
                               uint64_t width)
{
    uint64_t period = period_bytes(share);
    if (width > period - UNIT_BYTES)
        return 0;
    uint64_t end = offset_of(share, address + (width - 1)), window = UNIT_BYTES + width - 1;
    return end < window
               ? 0
               : sd3i_first_in_window(step, period, period - end, period - end + window - 1);
}

static uint64_t first_element(const struct share *share, const struct stride *stride)
{
    return steps_to_share(share, stride->base, stride->step % period_bytes(share), stride->width);
}

bool sd3i_share_meets(const struct share *share, const struct stride *stride)
{
    struct range extent = stride_extent(stride);
    return !share_is_partial(share) ||
           (sd3i_share_first_owned(share, &extent) &&
            (stride->step == stride->width || first_element(share, stride) < stride->count));
}

struct portion sd3i_share_portion(const struct share *share, const struct stride *stride)
{
    uint64_t bytes = sd3i_share_bytes(share, stride), last = stride->count - 1;
    if (bytes == 0 || last == 0)
        return (struct portion){bytes};
    uint64_t period = period_bytes(share), step_back = (period - stride->step % period) % period;
    return (struct portion){
        bytes, first_element(share, stride),
        last - steps_to_share(share, stride_at(stride, last), step_back, stride->width)};
}
