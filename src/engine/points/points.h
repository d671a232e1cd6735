/*
 * points.h - the router's side of the point table: which lines it holds, and the ops on their way
 * to it.
 *
 * The table holds a line whole or not at all. A page's number decides its shard. Only that shard
 * touches the page's lines; here they are just addresses to pass on.
 */
#ifndef SD3_ENGINE_POINTS_H
#define SD3_ENGINE_POINTS_H

#include "engine/common/interval_tree.h"
#include "engine/common/share.h"
#include "engine/points/pool.h"

#include <string.h>

struct page_store;

enum {
    GUARDED_LINES = 1024
};

_Static_assert(SHARE_PAGE_BYTES % PAGE_BYTES == 0, "a page is wholly foreign or not at all");

/* A slot of the directory. A vacant one is all zero, and a used one holds at least one line. */
struct page {
    uint64_t address_and_shard; /* The shard is in the bits that a page's address leaves free. */
    uint64_t held;              /* One bit a line. */
    struct line *lines;
    struct page_store *store;
};

/* The batch that is being filled for one shard. */
struct outbox {
    struct op *next;
    struct op *end;
    uint64_t iterations;             /* The points' count when the shard last heard from it. */
    struct page_store *spare_stores; /* Only this shard may reuse them. */
};

/* The way to one page for accesses of one kind, site and size. It is good while the lines that it
   is used for are held. */
struct shortcut {
    struct line *lines;
    struct outbox *outbox;
    uint64_t fields; /* From access_fields. */
};

struct points {
    uint64_t iterations; /* Boundaries passed, in all loops. */
    struct outbox *outboxes;
    struct page *directory;
    unsigned shift; /* The directory has `UINT64_MAX >> shift` + 1 slots. */

    /* Covers the lines let go since whoever keeps shortcuts last cleared `has_released`. */
    struct range released;
    bool has_released;

    size_t page_count;
    size_t pages_after_reclaim;
    uint64_t line_count;
    struct interval *page_order;
    struct slab slab;
    struct pool *pool;
    unsigned shard_count;
    struct records *router_records; /* They fail together. No later op leaves then. */
    struct share share;
    struct outbox nowhere; /* Always full. Shortcuts to foreign pages lead here. */

    /* A filter, one bit a byte: reads of these are held back, so no quick path may change them. */
    uint64_t guarded[GUARDED_LINES];
};

/* sd3i_points_destroy is needed whatever this returns. */
sd3_status sd3i_points_init(struct points *points, unsigned jobs, struct records *router_records,
                            struct share share);
void sd3i_points_destroy(struct points *points);

/* Hands the ops so far to the pool. */
void sd3i_points_flush(struct points *points);

void sd3i_points_send(struct points *points, unsigned shard, struct op op);

/* Makes the table hold a line that is not foreign. NULL, with the status set, if memory ran out. */
struct page *sd3i_points_hold(struct points *points, uint64_t address);

/* Lets go of the lines that lie wholly in the range. They must have no past. */
void sd3i_points_release(struct points *points, struct range range);

/* Narrows `range` to its first stretch of held bytes, or returns false if it has none. A stretch
   ends with its page, so that a long step does not pay for the pages that it passes over. */
bool sd3i_points_first_held(const struct points *points, struct range *range);

/* The held bytes around `address` in its page. False if its line is not held. */
bool sd3i_points_held_around(const struct points *points, uint64_t address, struct range *held);

static inline uint64_t line_bit(uint64_t address)
{
    return UINT64_C(1) << (address / LINE_BYTES % PAGE_LINES);
}

static inline size_t guard_index(uint64_t address)
{
    return address / LINE_BYTES % GUARDED_LINES;
}

/* The bits of so many bytes, from 1 to a line's. */
static inline uint64_t guard_mask(uint64_t size)
{
    return UINT64_MAX >> (LINE_BYTES - size) % LINE_BYTES;
}

static inline size_t points_home(const struct points *points, uint64_t address)
{
    return hash_u64(address / PAGE_BYTES) >> points->shift;
}

/* The page at `address`, or the vacant slot where it belongs. */
static ALWAYS_INLINE struct page *points_page(const struct points *points, uint64_t address)
{
    size_t at = points_home(points, address);
    while (UNLIKELY((points->directory[at].address_and_shard ^ address) >= PAGE_BYTES) &&
           points->directory[at].held)
        at = (at + 1) & (UINT64_MAX >> points->shift);
    return &points->directory[at];
}

static inline bool points_hold(const struct points *points, uint64_t address)
{
    return points_page(points, address)->held & line_bit(address);
}

static inline uint8_t page_shard(const struct page *page)
{
    return (uint8_t)page->address_and_shard;
}

/* An op on bytes that lie in one held line. */
static ALWAYS_INLINE struct op op_on_line(const struct page *page, unsigned kind, uint32_t site,
                                          uint64_t address, uint64_t size)
{
    return (struct op){.line = &page->lines[address / LINE_BYTES % PAGE_LINES],
                       .id = site,
                       .kind = (uint8_t)kind,
                       .offset = (uint8_t)(address % LINE_BYTES),
                       .size = (uint8_t)size};
}

/* An op's fields but for its line, as one word: compilers assemble a struct poorly. */
static ALWAYS_INLINE uint64_t op_fields(struct op op)
{
    uint64_t fields;
    memcpy(&fields, &op.id, sizeof fields);
    return fields;
}

/* Sends an op, whose iterations are 0, if that takes no call. Otherwise returns false. */
static ALWAYS_INLINE bool points_try_send_parts(struct points *points, struct outbox *outbox,
                                                uint64_t value, uint64_t fields)
{
    uint64_t passed = points->iterations - outbox->iterations;
    struct op *next = outbox->next;
    if (UNLIKELY(passed > MOST_ITERATIONS_IN_OP || next == outbox->end))
        return false;
    outbox->iterations = points->iterations;
    outbox->next = next + 1;
    fields += passed * op_fields((struct op){.iterations = 1});
    next->value = value;
    memcpy((char *)next + offsetof(struct op, id), &fields, sizeof fields);
    /* Another core read this memory last. */
    __builtin_prefetch((const char *)next + OUTBOX_BYTES_AHEAD, 1);
    return true;
}

static ALWAYS_INLINE bool points_try_send(struct points *points, struct outbox *outbox,
                                          struct op op)
{
    return points_try_send_parts(points, outbox, op.value, op_fields(op));
}

static ALWAYS_INLINE void points_send(struct points *points, unsigned shard, struct op op)
{
    if (!points_try_send(points, &points->outboxes[shard], op))
        sd3i_points_send(points, shard, op);
}

static ALWAYS_INLINE void points_broadcast(struct points *points, enum op_kind kind, uint32_t id)
{
    for (unsigned shard = 0; shard < points->shard_count; shard++)
        points_send(points, shard, (struct op){.id = id, .kind = (uint8_t)kind});
}

/* A shard that got nothing inside the invocation never hears of it, unless its batch has left. */
static ALWAYS_INLINE void points_end_loop(struct points *points)
{
    for (unsigned shard = 0; shard < points->shard_count; shard++) {
        struct outbox *outbox = &points->outboxes[shard];
        /* The iterations of a loop that is over no longer matter. */
        outbox->iterations = points->iterations;
        if (outbox->end - outbox->next < BATCH_OPS && outbox->next[-1].kind == OP_BEGIN)
            outbox->iterations -= (--outbox->next)->iterations;
        else
            points_send(points, shard, (struct op){.kind = OP_END});
    }
}

/* All that an access's op has in common with the next one from the same place in the code. */
static ALWAYS_INLINE uint64_t access_fields(unsigned kind, uint32_t site, uint64_t size)
{
    return op_fields((struct op){.id = site, .kind = (uint8_t)kind, .size = (uint8_t)size});
}

/* The line at `address` must be held. */
static ALWAYS_INLINE struct shortcut points_shortcut(const struct points *points,
                                                     const struct page *page, uint64_t fields)
{
    return (struct shortcut){page->lines, &points->outboxes[page_shard(page)], fields};
}

/* Like points_try_send, for an access within one held line. */
static ALWAYS_INLINE bool points_try_line(struct points *points, const struct shortcut *way,
                                          uint64_t address)
{
    return points_try_send_parts(
        points, way->outbox,
        (struct op){.line = &way->lines[address / LINE_BYTES % PAGE_LINES]}.value,
        way->fields + address % LINE_BYTES * op_fields((struct op){.offset = 1}));
}

/* The same, or within one foreign line. */
static ALWAYS_INLINE bool points_try_shortcut(struct points *points, const struct shortcut *way,
                                              uint64_t address)
{
    return LIKELY(points_try_line(points, way, address)) || way->outbox == &points->nowhere;
}

/* Likewise, for any access that is not empty. `changed` is its guard_mask, or 0 for a read. */
static ALWAYS_INLINE bool points_try_fields(struct points *points, uint64_t fields,
                                            uint64_t address, uint64_t size, uint64_t changed)
{
    const struct page *page = points_page(points, address);
    if (UNLIKELY((points->guarded[guard_index(address)] >> address % LINE_BYTES & changed) ||
                 !(page->held >> (address / LINE_BYTES % PAGE_LINES) & 1) ||
                 size > LINE_BYTES - address % LINE_BYTES))
        return is_in_foreign_page(&points->share, address, size);
    struct shortcut way = points_shortcut(points, page, fields);
    return points_try_line(points, &way, address);
}

static ALWAYS_INLINE bool points_try_access(struct points *points, unsigned kind, uint32_t site,
                                            uint64_t address, uint64_t size)
{
    return points_try_fields(points, access_fields(kind, site, size), address, size,
                             kind == OP_READ ? 0 : guard_mask(size));
}

#endif
