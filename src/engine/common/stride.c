#include "engine/common/stride.h"

#include "base/compiler.h"

uint64_t sd3i_stride_first_from(const struct stride *stride, uint64_t address)
{
    uint64_t first_end = stride_element(stride, 0).last;
    if (address <= first_end)
        return 0;
    return min_u64((address - first_end - 1) / stride->step + 1, stride->count);
}

static struct stride part_of_element(const struct stride *stride, uint64_t k, struct range range)
{
    struct range element = stride_element(stride, k);
    uint64_t first = max_u64(element.first, range.first);
    return stride_of(first, 0, 1, min_u64(element.last, range.last) - first + 1);
}

size_t sd3i_stride_clip(const struct stride *stride, struct range range,
                        struct stride pieces[MOST_CLIPPED])
{
    if (!ranges_overlap(stride_extent(stride), range))
        return 0;
    uint64_t from = sd3i_stride_first_from(stride, range.first);
    uint64_t to = min_u64((range.last - stride->base) / stride->step, stride->count - 1) + 1;

    size_t count = 0;
    if (from < to && stride_at(stride, from) < range.first)
        pieces[count++] = part_of_element(stride, from++, range);
    bool ends_in_part = from < to && stride_element(stride, to - 1).last > range.last;
    to -= ends_in_part;
    if (from < to)
        pieces[count++] = stride_slice(stride, from, to - from);
    if (ends_in_part)
        pieces[count++] = part_of_element(stride, to, range);
    return count;
}

size_t sd3i_stride_clip_away(const struct stride *stride, struct range range,
                             struct stride pieces[MOST_CLIPPED_AWAY])
{
    /* Each side is cut at one end only, and so has at most two pieces. */
    struct stride side[MOST_CLIPPED];
    size_t count = 0;
    if (range.first > 0)
        count = sd3i_stride_clip(stride, (struct range){0, range.first - 1}, pieces);
    size_t after = range.last < UINT64_MAX
                       ? sd3i_stride_clip(stride, (struct range){range.last + 1, UINT64_MAX}, side)
                       : 0;
    for (size_t i = 0; i < after; i++)
        pieces[count++] = side[i];
    return count;
}

bool sd3i_stride_embed(const struct stride *piece, const struct stride *whole,
                       struct embedding *embedding)
{
    struct range extent = stride_extent(piece);
    if (extent.first < whole->base || extent.last > stride_extent(whole).last)
        return false;
    uint64_t offset = (extent.first - whole->base) % whole->step;
    if (offset >= whole->width)
        return false;

    uint64_t room = whole->width - offset;
    *embedding = (struct embedding){(extent.first - whole->base) / whole->step, 0};
    if (extent.last - extent.first < room)
        return true;
    embedding->slope = piece->step / whole->step;
    return piece->width <= room && piece->step % whole->step == 0;
}
