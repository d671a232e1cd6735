#include "engine/points/points.h"

#include "resources/account.h"

#include <string.h>

enum {
    FIRST_SHIFT = 64 - 6
};

/* A page's memory, and its place among the pages by address. */
struct page_store {
    struct interval interval;
    struct line *lines;
    struct page_store *next_spare;
};

static size_t slot_count(const struct points *points)
{
    return (UINT64_MAX >> points->shift) + 1;
}

static void start_batch(struct points *points, unsigned shard)
{
    points->outboxes[shard].next = sd3i_pool_batch(points->pool, shard);
    points->outboxes[shard].end = points->outboxes[shard].next + BATCH_OPS;
}

sd3_status sd3i_points_init(struct points *points, unsigned jobs, struct records *router_records,
                            struct share share)
{
    *points = (struct points){.shift = FIRST_SHIFT,
                              .shard_count = jobs,
                              .router_records = router_records,
                              .share = share};
    points->directory = sd3i_calloc(slot_count(points), sizeof *points->directory);
    points->outboxes = sd3i_calloc(jobs, sizeof *points->outboxes);
    if (!points->directory || !points->outboxes)
        return SD3_E_MEMORY;
    sd3_status status = sd3i_pool_create(jobs, share_count(&share) - 1, &points->pool);
    for (unsigned shard = 0; !status && shard < jobs; shard++)
        start_batch(points, shard);
    return status;
}

void sd3i_points_destroy(struct points *points)
{
    sd3i_pool_destroy(points->pool);
    sd3i_slab_destroy(&points->slab);
    sd3i_free(points->outboxes);
    sd3i_free(points->directory);
}

static void submit_batch(struct points *points, unsigned shard)
{
    size_t count = (size_t)(points->outboxes[shard].next - sd3i_pool_batch(points->pool, shard));
    sd3_status status = must_abandon_work(count) ? SD3_E_CANCELLED : points->router_records->status;
    if (!status)
        status = sd3i_pool_submit(points->pool, shard, count);
    if (status)
        sd3i_records_fail(points->router_records, status);
    start_batch(points, shard);
}

void sd3i_points_flush(struct points *points)
{
    for (unsigned shard = 0; shard < points->shard_count; shard++)
        submit_batch(points, shard);
}

void sd3i_points_send(struct points *points, unsigned shard, struct op op)
{
    struct outbox *outbox = &points->outboxes[shard];
    uint64_t passed = points->iterations - outbox->iterations;
    if (passed > MOST_ITERATIONS_IN_OP) {
        outbox->iterations = points->iterations;
        sd3i_points_send(points, shard, (struct op){.value = passed, .kind = OP_SKIP});
    }
    while (!points_try_send(points, outbox, op))
        submit_batch(points, shard);
}

static bool grow_directory(struct points *points)
{
    struct page *old = points->directory;
    size_t old_count = slot_count(points);
    struct page *grown = sd3i_calloc(2 * old_count, sizeof *grown);
    if (!grown)
        return false;
    points->directory = grown;
    points->shift--;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].held)
            *points_page(points, old[i].address_and_shard) = old[i];
    sd3i_free(old);
    return true;
}

static struct page_store *take_store(struct points *points, uint8_t shard)
{
    struct page_store *store = points->outboxes[shard].spare_stores;
    if (store) {
        points->outboxes[shard].spare_stores = store->next_spare;
        return store;
    }
    store = sd3i_slab_take(&points->slab, sizeof *store);
    struct line *lines = sd3i_slab_take(&points->slab, PAGE_LINES * sizeof *lines);
    if (!store || !lines)
        return NULL;
    store->lines = memset(lines, 0, PAGE_LINES * sizeof *lines);
    points_send(points, shard, (struct op){.line = lines, .kind = OP_ADOPT_PAGE});
    return store;
}

/* The new page holds no line yet; the caller must give it one. */
static struct page *add_page(struct points *points, uint64_t address)
{
    uint64_t first = address - address % PAGE_BYTES;
    uint8_t shard = (uint8_t)(share_page_number(&points->share, address) % points->shard_count);
    if (points->page_count >= slot_count(points) / 2 && !grow_directory(points))
        return NULL;
    struct page_store *store = take_store(points, shard);
    if (!store)
        return NULL;

    store->interval.range = (struct range){first, first + (PAGE_BYTES - 1)};
    sd3i_interval_insert(&points->page_order, &store->interval);
    points->page_count++;
    struct page *page = points_page(points, address);
    *page = (struct page){first | shard, 0, store->lines, store};
    return page;
}

struct page *sd3i_points_hold(struct points *points, uint64_t address)
{
    struct page *page = points_page(points, address);
    if (!page->held)
        page = add_page(points, address);
    if (!page) {
        sd3i_records_fail(points->router_records, SD3_E_MEMORY);
        return NULL;
    }
    points->line_count += !(page->held & line_bit(address));
    page->held |= line_bit(address);
    return page;
}

static void remove_page(struct points *points, struct page *page)
{
    sd3i_interval_remove(&points->page_order, &page->store->interval);
    page->store->next_spare = points->outboxes[page_shard(page)].spare_stores;
    points->outboxes[page_shard(page)].spare_stores = page->store;
    points->page_count--;
    points->pages_after_reclaim = min_u64(points->pages_after_reclaim, points->page_count);
    *page = (struct page){0};

    /* Pages that had probed past this slot find their places again. */
    size_t mask = slot_count(points) - 1;
    for (size_t at = (size_t)(page - points->directory + 1) & mask; points->directory[at].held;
         at = (at + 1) & mask) {
        struct page moved = points->directory[at];
        points->directory[at] = (struct page){0};
        *points_page(points, moved.address_and_shard) = moved;
    }
}

void sd3i_points_release(struct points *points, struct range range)
{
    struct range before = points->has_released ? points->released : range;
    points->released =
        (struct range){min_u64(before.first, range.first), max_u64(before.last, range.last)};
    points->has_released = true;
    for (uint64_t number = range.first / LINE_BYTES; number <= range.last / LINE_BYTES; number++) {
        uint64_t address = number * LINE_BYTES;
        if (address < range.first || address + (LINE_BYTES - 1) > range.last)
            continue;
        struct page *page = points_page(points, address);
        page->held &= ~line_bit(address);
        points->line_count--;
        if (!page->held)
            remove_page(points, page);
    }
}

bool sd3i_points_first_held(const struct points *points, struct range *range)
{
    uint64_t base = range->first - range->first % PAGE_BYTES;
    uint64_t held = points_page(points, base)->held & -line_bit(range->first);
    if (!held) {
        const struct interval *next = range->last - base >= PAGE_BYTES
                                          ? sd3i_interval_from(points->page_order, base + 1)
                                          : NULL;
        if (!next)
            return false;
        base = next->range.first;
        held = points_page(points, base)->held;
    }
    uint64_t first = base + (uint64_t)__builtin_ctzll(held) * LINE_BYTES;
    if (first > range->last)
        return false;

    uint64_t vacant = ~held & -line_bit(first);
    uint64_t lines = vacant ? (uint64_t)__builtin_ctzll(vacant) : PAGE_LINES;
    *range = (struct range){max_u64(first, range->first),
                            min_u64(base + lines * LINE_BYTES - 1, range->last)};
    return true;
}

bool sd3i_points_held_around(const struct points *points, uint64_t address, struct range *held)
{
    uint64_t vacant = ~points_page(points, address)->held, bit = line_bit(address);
    uint64_t below = vacant & (bit - 1), above = vacant & -bit;
    uint64_t first = below ? PAGE_LINES - (uint64_t)__builtin_clzll(below) : 0;
    uint64_t end = above ? (uint64_t)__builtin_ctzll(above) : PAGE_LINES;
    uint64_t base = address - address % PAGE_BYTES;
    *held = (struct range){base + first * LINE_BYTES, base + end * LINE_BYTES - 1};
    return !(vacant & bit);
}
