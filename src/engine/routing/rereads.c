#include "engine/routing/rereads.h"

/* Takes the lowest from a set of slots. */
static unsigned take_slot(uint64_t *slots)
{
    unsigned slot = (unsigned)__builtin_ctzll(*slots);
    *slots &= *slots - 1;
    return slot;
}

static void send(struct points *points, const struct reread *reread, enum op_kind kind,
                 size_t level, uint64_t value)
{
    const struct page *page = points_page(points, reread->bytes.first);
    points_send(points, page_shard(page),
                (struct op){.value = value, .id = (uint32_t)level, .kind = OP_ARGUMENTS});
    points_send(points, page_shard(page),
                op_on_line(page, kind, reread->site, reread->bytes.first,
                           reread->bytes.last - reread->bytes.first + 1));
}

/* Some of the readers may have been sent before, which does no harm. */
static void send_counted(struct points *points, const struct nest *nest, struct reread *reread)
{
    if (reread->count == 0)
        return;
    for (uint64_t part; reread->count > 0; reread->count -= part) {
        part = min_u64(reread->count, UINT64_MAX >> REREAD_ITERATION_BITS);
        send(points, reread, OP_COUNT_REREADS, reread->anchor,
             part << REREAD_ITERATION_BITS | reread->levels[reread->anchor].newest);
    }
    size_t common = nest_depth(nest);
    while (nest->levels.items[common].serial > reread->begun)
        common--;
    for (size_t level = reread->anchor; level <= common; level++) {
        const struct reread_level *reads = &reread->levels[level];
        if (reads->previous != NO_ITERATION)
            send(points, reread, OP_INSERT_READER, level, reads->previous);
        if (reads->is_repeated || level == common)
            send(points, reread, OP_INSERT_READER, level, reads->newest);
    }
}

static void guard(struct points *points, struct range bytes)
{
    points->guarded[guard_index(bytes.first)] |= guard_mask(bytes.last - bytes.first + 1)
                                                 << bytes.first % LINE_BYTES;
}

static void give_up(struct rereads *rereads, struct points *points, const struct nest *nest,
                    unsigned slot)
{
    struct reread *reread = &rereads->slots[slot];
    send_counted(points, nest, reread);
    reread->ticket++;
    rereads->used &= ~(UINT64_C(1) << slot);
    points->guarded[guard_index(reread->bytes.first)] = 0;
    for (uint64_t slots = rereads->used; slots;)
        guard(points, rereads->slots[take_slot(&slots)].bytes);
}

struct reread *sd3i_rereads_open(struct rereads *rereads, struct points *points,
                                 const struct nest *nest, uint32_t site, struct range bytes,
                                 bool *is_new)
{
    *is_new = false;
    for (uint64_t slots = rereads->used; slots;) {
        struct reread *reread = &rereads->slots[take_slot(&slots)];
        if (reread->site == site && reread->bytes.first == bytes.first &&
            reread->bytes.last == bytes.last)
            return reread;
    }
    if (nest_depth(nest) >= REREAD_LEVELS)
        return NULL;
    if (rereads->used == UINT64_MAX)
        give_up(rereads, points, nest, rereads->next_victim++ % MOST_REREADS);

    unsigned slot = (unsigned)__builtin_ctzll(~rereads->used);
    struct reread *reread = &rereads->slots[slot];
    *reread = (struct reread){
        .ticket = reread->ticket, .site = site, .bytes = bytes, .levels[0].previous = NO_ITERATION};
    reread_follow(reread, nest);
    reread->levels[0].is_repeated = false;
    rereads->used |= UINT64_C(1) << slot;
    guard(points, bytes);
    *is_new = true;
    return reread;
}

/* The read that sets the anchor is sent, so the table has the least distance. */
void sd3i_rereads_note(struct rereads *rereads, struct reread *reread, const struct nest *nest)
{
    if (nest_depth(nest) >= REREAD_LEVELS)
        return;
    size_t common = reread_follow(reread, nest);
    if (reread->is_anchored || (common > 0 && reread->levels[common].is_repeated))
        return;
    reread->is_anchored = true;
    reread->anchor = (uint32_t)common;
    rereads->deepest_anchor = max_u64(rereads->deepest_anchor, common);
}

void sd3i_rereads_close(struct rereads *rereads, struct points *points, const struct nest *nest,
                        struct range range)
{
    if (range.last - range.first < LINE_BYTES &&
        !(points->guarded[guard_index(range.first)] | points->guarded[guard_index(range.last)]))
        return;
    for (uint64_t slots = rereads->used; slots;) {
        unsigned slot = take_slot(&slots);
        if (ranges_overlap(rereads->slots[slot].bytes, range))
            give_up(rereads, points, nest, slot);
    }
}

void sd3i_rereads_lift(struct rereads *rereads, struct points *points, const struct nest *nest)
{
    rereads->deepest_anchor = 0;
    for (uint64_t slots = rereads->used; slots;) {
        struct reread *reread = &rereads->slots[take_slot(&slots)];
        if (reread->is_anchored && reread->anchor == nest_depth(nest)) {
            send_counted(points, nest, reread);
            reread->is_anchored = false;
        } else if (reread->is_anchored) {
            rereads->deepest_anchor = max_u64(rereads->deepest_anchor, reread->anchor);
        }
    }
}

bool sd3i_rereads_avoid(const struct rereads *rereads, uint64_t address, struct range *stretch)
{
    for (uint64_t slots = rereads->used; slots;) {
        struct range bytes = rereads->slots[take_slot(&slots)].bytes;
        if (bytes.last < address)
            stretch->first = max_u64(stretch->first, bytes.last + 1);
        else if (bytes.first > address)
            stretch->last = min_u64(stretch->last, bytes.first - 1);
        else
            return false;
    }
    return true;
}
