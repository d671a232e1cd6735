#include "states/shadow.h"

#include "base/compiler.h"
#include "resources/account.h"

#include <string.h>

enum {
    PAGE_BITS = 10,
    PAGE_BYTES = 1 << PAGE_BITS,
    LEAST_RECENT = 256,
    FEW_SPANS = 1024
};

struct span {
    struct interval node; /* Holds only the last byte, so that one search finds any address. */
    uint64_t first;
    unsigned grain_bits;
    struct past *cells; /* `&only` until the page is cut. */
    struct past only;
};

static uint64_t last_of(const struct span *span)
{
    return span->node.range.last;
}

static bool is_one_page(const struct span *span)
{
    return last_of(span) - span->first < PAGE_BYTES;
}

static uint64_t page_start(uint64_t address)
{
    return address - address % PAGE_BYTES;
}

/* The span that holds the address, or else the next, or NULL. */
static struct span *span_from(const struct shadow *shadow, uint64_t address)
{
    return (struct span *)sd3i_interval_from(shadow->spans, address);
}

/* Neighbouring pages get neighbouring slots, but arrays a power of two apart must not collide. */
static struct span **recent_slot(const struct shadow *shadow, uint64_t address)
{
    uint64_t scatter = (address >> (PAGE_BITS + 4)) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    return &shadow->recent[(address / PAGE_BYTES + scatter) & (shadow->recent_count - 1)];
}

static bool grow_recent(struct shadow *shadow)
{
    size_t count = max_u64(4 * shadow->recent_count, LEAST_RECENT);
    struct span **recent = (struct span **)sd3i_calloc(count, sizeof(struct span *));
    if (!recent)
        return false;
    sd3i_free((void *)shadow->recent);
    shadow->recent = recent;
    shadow->recent_count = count;
    return true;
}

static struct span *add_span(struct shadow *shadow, struct range range, struct past cell)
{
    if (2 * shadow->span_count >= shadow->recent_count && !grow_recent(shadow))
        return NULL;
    struct span *span = sd3i_malloc(sizeof *span);
    if (!span)
        return NULL;
    *span = (struct span){{{range.last, range.last}}, range.first, PAGE_BITS, &span->only, cell};
    sd3i_interval_insert(&shadow->spans, &span->node);
    shadow->span_count++;
    return span;
}

static void free_cells(struct span *span)
{
    if (span->cells != &span->only)
        sd3i_free(span->cells);
}

static void remove_span(struct shadow *shadow, struct span *span)
{
    if (*recent_slot(shadow, span->first) == span)
        *recent_slot(shadow, span->first) = NULL;
    sd3i_interval_remove(&shadow->spans, &span->node);
    shadow->span_count--;
    free_cells(span);
    sd3i_free(span);
}

/* Makes a span of its own from the pages up to `last`, and returns that. */
static struct span *split_off(struct shadow *shadow, struct span *span, uint64_t last)
{
    struct span *front = add_span(shadow, (struct range){span->first, last}, span->only);
    if (front)
        span->first = last + 1;
    return front;
}

/* The whole pages that start the range, or else the page of its first byte. */
static struct range leading_pages(struct range range)
{
    uint64_t first = page_start(range.first);
    if (first != range.first || range.last - first < PAGE_BYTES)
        return (struct range){first, first + (PAGE_BYTES - 1)};
    return (struct range){first, page_start(range.last + 1) - 1};
}

/* A span that starts where leading_pages does, and ends no later. */
static struct span *find_span(struct shadow *shadow, struct range range)
{
    struct range pages = leading_pages(range);
    struct span *span = span_from(shadow, pages.first);
    if (!span || span->first > pages.first) {
        pages.last = span ? min_u64(pages.last, span->first - 1) : pages.last;
        return add_span(shadow, pages, (struct past){0});
    }
    if (span->first < pages.first && !split_off(shadow, span, pages.first - 1))
        return NULL;
    return last_of(span) > pages.last ? split_off(shadow, span, pages.last) : span;
}

static bool refine(struct span *span, unsigned grain_bits)
{
    size_t count = PAGE_BYTES >> grain_bits;
    struct past *cells = sd3i_malloc(count * sizeof *cells);
    if (!cells)
        return false;
    for (size_t i = 0; i < count; i++)
        cells[i] = span->cells[i >> (span->grain_bits - grain_bits)];
    free_cells(span);
    span->cells = cells;
    span->grain_bits = grain_bits;
    return true;
}

/* The range must start and end between the span's cells. */
static struct stretch stretch_of(const struct span *span, struct range range)
{
    uint64_t bytes = range.last - range.first + 1;
    if (span->grain_bits == PAGE_BITS)
        return (struct stretch){span->cells, 1, bytes, range.last};
    return (struct stretch){&span->cells[(range.first - span->first) >> span->grain_bits],
                            bytes >> span->grain_bits, UINT64_C(1) << span->grain_bits, range.last};
}

static struct span *leading_span(struct shadow *shadow, struct range range)
{
    struct span *span = shadow->recent ? *recent_slot(shadow, range.first) : NULL;
    if (LIKELY(span && span->first == page_start(range.first)))
        return span;
    span = find_span(shadow, range);
    if (span && is_one_page(span))
        *recent_slot(shadow, range.first) = span;
    return span;
}

bool sd3i_shadow_front(struct shadow *shadow, struct range range, struct stretch *stretch)
{
    struct span *span = leading_span(shadow, range);
    if (!span)
        return false;
    range.last = min_u64(range.last, last_of(span));
    unsigned alignment = (unsigned)__builtin_ctzll(range.first | (range.last + 1) | PAGE_BYTES);
    if (UNLIKELY(alignment < span->grain_bits) && !refine(span, alignment))
        return false;
    *stretch = stretch_of(span, range);
    return true;
}

static bool is_blank(const struct span *span)
{
    static const struct past blank;
    for (size_t i = 0; i < (size_t)PAGE_BYTES >> span->grain_bits; i++)
        if (memcmp(&span->cells[i], &blank, sizeof blank) != 0)
            return false;
    return true;
}

/* Small frees leave their pages behind, and the program may never come back to them. */
static void prune(struct shadow *shadow)
{
    for (struct span *span = span_from(shadow, 0); span;) {
        uint64_t last = last_of(span);
        if (is_blank(span))
            remove_span(shadow, span);
        span = last == UINT64_MAX ? NULL : span_from(shadow, last + 1);
    }
    shadow->spans_after_pruning = shadow->span_count;
}

bool sd3i_shadow_erase(struct shadow *shadow, struct range range, stretch_visitor *visit,
                       void *context)
{
    if (shadow->span_count >= FEW_SPANS + 2 * shadow->spans_after_pruning)
        prune(shadow);
    for (struct span *span; (span = span_from(shadow, range.first)) && span->first <= range.last;) {
        struct stretch stretch;
        range.first = max_u64(range.first, span->first);
        if (!sd3i_shadow_front(shadow, range, &stretch))
            return false;
        visit(context, &stretch);
        if (range.first % PAGE_BYTES == 0 && (stretch.last + 1) % PAGE_BYTES == 0)
            remove_span(shadow, span_from(shadow, range.first));
        else
            memset(stretch.cells, 0, stretch.count * sizeof *stretch.cells);
        if (stretch.last == range.last)
            break;
        range.first = stretch.last + 1;
    }
    return true;
}

void sd3i_shadow_visit_all(struct shadow *shadow, stretch_visitor *visit, void *context)
{
    for (struct span *span = span_from(shadow, 0); span;) {
        struct stretch stretch = stretch_of(span, (struct range){span->first, last_of(span)});
        visit(context, &stretch);
        span = stretch.last == UINT64_MAX ? NULL : span_from(shadow, stretch.last + 1);
    }
}

void sd3i_shadow_destroy(struct shadow *shadow)
{
    while (shadow->spans)
        remove_span(shadow, (struct span *)shadow->spans);
    sd3i_free((void *)shadow->recent);
}
