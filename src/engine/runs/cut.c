#include "engine/runs/cut.h"

#include "base/compiler.h"
#include "engine/runs/gcd.h"

static void add_piece(struct cut *cut, struct stride stride, bool inside)
{
    if (cut->status)
        return;
    if (cut->pieces.count >= cut->most)
        cut->status = SD3_E_LIMIT;
    else if (!ARRAY_PUSH(cut->pieces, (struct cut_piece){stride, inside}))
        cut->status = SD3_E_MEMORY;
}

/* Cuts a range within the knife's extent. Its pieces take the knife's step. */
static size_t cut_range(struct range range, const struct stride *knife,
                        struct cut_piece pieces[2 * MOST_CLIPPED])
{
    struct stride clipped[2 * MOST_CLIPPED];
    size_t inside = sd3i_stride_clip(knife, range, clipped);
    size_t count = inside;
    if (knife->width < knife->step) {
        struct stride gaps = stride_of(knife->base + knife->width, knife->step, knife->count - 1,
                                       knife->step - knife->width);
        count += sd3i_stride_clip(&gaps, range, clipped + inside);
    }
    for (size_t i = 0; i < count; i++)
        pieces[i] = (struct cut_piece){clipped[i], i < inside};
    return count;
}

/* After `phases` elements of the part, the two strides line up again. So each of the first
   `phases` elements is cut once, and its pieces stand for all that follow at that period. */
static void cut_by_phase(struct cut *cut, const struct stride *part, const struct stride *knife,
                         uint64_t phases)
{
    for (uint64_t phase = 0; phase < phases && !cut->status; phase++) {
        uint64_t repeats = (part->count - phase - 1) / phases + 1;
        struct cut_piece pieces[2 * MOST_CLIPPED];
        size_t count = cut_range(stride_element(part, phase), knife, pieces);
        for (const struct cut_piece *piece = pieces; piece < pieces + count; piece++)
            for (uint64_t k = 0; k < piece->stride.count && !cut->status; k++)
                add_piece(cut,
                          stride_of(stride_at(&piece->stride, k), phases * part->step, repeats,
                                    piece->stride.width),
                          piece->inside);
    }
}

/* Cuts the front of a part whose first element meets the knife. Returns the elements used up. */
static uint64_t cut_meeting(struct cut *cut, const struct stride *part, const struct stride *knife)
{
    struct range element = stride_element(part, 0);
    struct range blade = stride_element(knife, sd3i_stride_first_from(knife, element.first));
    if (blade.first <= element.first && element.last <= blade.last) {
        uint64_t within = min_u64((blade.last - element.last) / part->step + 1, part->count);
        add_piece(cut, stride_slice(part, 0, within), true);
        return within;
    }
    struct cut_piece pieces[2 * MOST_CLIPPED];
    size_t count = cut_range(element, knife, pieces);
    for (size_t i = 0; i < count; i++)
        add_piece(cut, pieces[i].stride, pieces[i].inside);
    return 1;
}

static void cut_by_meeting(struct cut *cut, struct stride part, const struct stride *knife)
{
    while (!cut->status) {
        uint64_t used = sd3i_first_meeting(&part, knife);
        if (used > 0)
            add_piece(cut, stride_slice(&part, 0, used), false);
        else
            used = cut_meeting(cut, &part, knife);
        if (used == part.count)
            return;
        part = stride_slice(&part, used, part.count - used);
    }
}

/* Cuts a part that lies within the knife's extent, in whichever way makes fewer pieces. */
static void cut_within(struct cut *cut, const struct stride *part, const struct stride *knife)
{
    struct embedding embedding;
    bool inside = sd3i_stride_embed(part, knife, &embedding);
    if (inside || !strides_meet(part, knife)) {
        add_piece(cut, *part, inside);
        return;
    }

    struct range extent = stride_extent(part);
    uint64_t phases = knife->step / sd3i_gcd(part->step, knife->step);
    uint64_t meetings = min_u64(part->count, (extent.last - extent.first) / knife->step + 1);
    if (phases <= part->count / 2 && part->width / knife->step < 2 * meetings / phases)
        cut_by_phase(cut, part, knife, phases);
    else
        cut_by_meeting(cut, *part, knife);
}

sd3_status sd3i_cut(struct cut *cut, const struct stride *whole, const struct stride *knife,
                    size_t most)
{
    cut->pieces.count = 0;
    cut->most = most;
    cut->status = SD3_OK;

    struct stride parts[MOST_CLIPPED_AWAY];
    size_t count = sd3i_stride_clip_away(whole, stride_extent(knife), parts);
    for (size_t i = 0; i < count; i++)
        add_piece(cut, parts[i], false);
    count = sd3i_stride_clip(whole, stride_extent(knife), parts);
    for (size_t i = 0; i < count; i++)
        cut_within(cut, &parts[i], knife);
    return cut->status;
}
