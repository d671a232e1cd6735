#include "support/states_oracle.h"

#include "base/compiler.h"

#include <inttypes.h>
#include <string.h>

static const char *const names[] = {NULL, "x", "y"};

/* A byte that some event accesses. */
struct byte {
    uint64_t address;
    size_t life;    /* 1 + the index of the `alloc` or `free` that last covered it, or 0. */
    sd3_ref finder; /* The first site to access it inside a loop, in this life. */
};

struct mark {
    size_t invocation; /* The state is stale unless this and the life are current. */
    size_t life;
    sd3_byte_state state;
};

struct row {
    uint32_t loop;
    uint64_t key; /* The object's id, or SD3_MAX_SITES plus the index of a name. */
    uint32_t site;
    uint64_t blocks;
    __uint128_t size;
    uint64_t bytes[SD3_BYTE_STATES];
};

typedef ARRAY_OF(struct row) row_list;

struct invocation {
    size_t number;
    uint32_t loop;
    struct mark *marks; /* By byte. */
    size_t *visitors; /* By `alloc` event: the last invocation at this depth to touch its block. */
    row_list rows;
};

struct machine {
    const sd3_event *events;
    size_t count;
    ARRAY_OF(struct byte) bytes;
    ARRAY_OF(struct invocation) stack;
    row_list totals;
};

const char *states_oracle_variable(uint32_t site)
{
    return names[site % COUNT_OF(names)];
}

static int compare_bytes(const void *a, const void *b)
{
    return compare_u64(((const struct byte *)a)->address, ((const struct byte *)b)->address);
}

static void list_bytes(struct machine *m)
{
    REQUIRE(ARRAY_RESERVE(m->bytes, 1));
    for (const sd3_event *event = m->events; event < m->events + m->count; event++)
        for (uint64_t i = 0; event->kind <= SD3_WRITE && i < event->size; i++)
            REQUIRE(ARRAY_PUSH(m->bytes, (struct byte){.address = event->address + i}));
    qsort(m->bytes.items, m->bytes.count, sizeof(struct byte), compare_bytes);
    size_t kept = 0;
    for (size_t i = 0; i < m->bytes.count; i++)
        if (kept == 0 || m->bytes.items[kept - 1].address != m->bytes.items[i].address)
            m->bytes.items[kept++] = m->bytes.items[i];
    m->bytes.count = kept;
}

static struct row *row_for(row_list *rows, uint32_t loop, uint64_t key, uint32_t site)
{
    for (size_t i = 0; i < rows->count; i++)
        if (rows->items[i].loop == loop && rows->items[i].key == key)
            return &rows->items[i];
    REQUIRE(ARRAY_PUSH(*rows, (struct row){.loop = loop, .key = key, .site = site}));
    return &rows->items[rows->count - 1];
}

static struct row *visit_owner(const struct machine *m, struct invocation *invocation,
                               const struct byte *byte, uint32_t site)
{
    if (!byte->life || m->events[byte->life - 1].kind == SD3_FREE) {
        uint32_t finder = SD3_REF_ID(byte->finder);
        struct row *row = row_for(&invocation->rows, invocation->loop,
                                  SD3_MAX_SITES + finder % COUNT_OF(names), finder);
        row->site = (uint32_t)min_u64(row->site, finder);
        return row;
    }
    const sd3_event *alloc = &m->events[byte->life - 1];
    struct row *row = row_for(&invocation->rows, invocation->loop, alloc->id, site);
    if (invocation->visitors[byte->life - 1] != invocation->number) {
        invocation->visitors[byte->life - 1] = invocation->number;
        row->blocks++;
        row->size += alloc->size;
    }
    return row;
}

static void access_byte(struct machine *m, const sd3_event *access, uint64_t address)
{
    static const sd3_byte_state next[][2] = {[SD3_NO_ACCESS] = {SD3_READ_ONLY, SD3_WRITE_FIRST},
                                             [SD3_READ_ONLY] = {SD3_READ_ONLY, SD3_READ_WRITE},
                                             [SD3_WRITE_FIRST] = {SD3_WRITE_FIRST, SD3_WRITE_FIRST},
                                             [SD3_READ_WRITE] = {SD3_READ_WRITE, SD3_READ_WRITE}};
    struct byte *byte = bsearch(&(struct byte){.address = address}, m->bytes.items, m->bytes.count,
                                sizeof *byte, compare_bytes);
    REQUIRE(byte != NULL);
    for (size_t level = 0; level < m->stack.count; level++) {
        struct invocation *invocation = &m->stack.items[level];
        byte->finder = byte->finder ? byte->finder : SD3_REF(access->id);
        struct row *row = visit_owner(m, invocation, byte, access->id);
        struct mark *mark = &invocation->marks[byte - m->bytes.items];
        if (mark->invocation != invocation->number || mark->life != byte->life)
            *mark = (struct mark){invocation->number, byte->life, SD3_NO_ACCESS};
        else
            row->bytes[mark->state]--;
        mark->state = next[mark->state][access->kind];
        row->bytes[mark->state]++;
    }
}

static void begin(struct machine *m, size_t index)
{
    REQUIRE(ARRAY_RESERVE(m->stack, m->stack.count + 1));
    struct invocation *invocation = &m->stack.items[m->stack.count++];
    if (!invocation->marks) {
        invocation->marks = allocate_zeroed(m->bytes.count, sizeof(struct mark));
        invocation->visitors = allocate_zeroed(m->count, sizeof(size_t));
    }
    invocation->number = index + 1;
    invocation->loop = m->events[index].id;
    invocation->rows.count = 0;
}

static void end(struct machine *m)
{
    const row_list *rows = &m->stack.items[--m->stack.count].rows;
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        struct row *total = row_for(&m->totals, row->loop, row->key, row->site);
        total->site = (uint32_t)min_u64(total->site, row->site);
        total->blocks += row->blocks;
        total->size += row->size;
        for (size_t state = 0; state < SD3_BYTE_STATES; state++)
            total->bytes[state] += row->bytes[state];
    }
}

static void run_event(struct machine *m, size_t index)
{
    const sd3_event *event = &m->events[index];
    if (event->kind == SD3_BEGIN)
        begin(m, index);
    if (event->kind == SD3_END_LOOP)
        end(m);
    for (uint64_t i = 0; event->kind <= SD3_WRITE && i < event->size; i++)
        access_byte(m, event, event->address + i);
    if (event->kind == SD3_ALLOC || event->kind == SD3_FREE)
        for (struct byte *byte = m->bytes.items; byte < m->bytes.items + m->bytes.count; byte++)
            if (byte->address - event->address < event->size)
                *byte = (struct byte){byte->address, index + 1, 0};
}

static void print_footprint(FILE *out, uint32_t loop, const sd3_footprint *footprint)
{
    fprintf(out, "loop %u object=%d site=%u blocks=%" PRIu64, loop,
            (int)SD3_REF_ID(footprint->object), footprint->site, footprint->blocks);
    for (size_t state = 0; state < SD3_BYTE_STATES; state++)
        fprintf(out, " %" PRIu64, footprint->bytes[state]);
    fputc('\n', out);
}

static void print_row(FILE *out, const struct row *row)
{
    sd3_footprint footprint = {row->key < SD3_MAX_SITES ? SD3_REF(row->key) : 0, row->site,
                               row->blocks};
    memcpy(footprint.bytes, row->bytes, sizeof row->bytes);
    __uint128_t idle = row->size - row->bytes[SD3_READ_ONLY] - row->bytes[SD3_WRITE_FIRST] -
                       row->bytes[SD3_READ_WRITE];
    if (footprint.object)
        footprint.bytes[SD3_NO_ACCESS] = idle > UINT64_MAX ? UINT64_MAX : (uint64_t)idle;
    print_footprint(out, row->loop, &footprint);
}

static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    return a->loop != b->loop ? compare_u64(a->loop, b->loop) : compare_u64(a->key, b->key);
}

char *states_oracle_text(const sd3_event *events, size_t count)
{
    struct machine m = {.events = events, .count = count};
    list_bytes(&m);
    for (size_t i = 0; i < count; i++)
        run_event(&m, i);
    while (m.stack.count)
        end(&m);

    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out && ARRAY_RESERVE(m.totals, 1));
    qsort(m.totals.items, m.totals.count, sizeof(struct row), compare_rows);
    for (size_t i = 0; i < m.totals.count; i++)
        print_row(out, &m.totals.items[i]);
    REQUIRE(fclose(out) == 0);

    for (size_t i = 0; i < m.stack.capacity; i++) {
        free(m.stack.items[i].marks);
        free(m.stack.items[i].visitors);
        free(m.stack.items[i].rows.items);
    }
    free(m.stack.items);
    free(m.bytes.items);
    free(m.totals.items);
    return text;
}

char *footprints_text(const sd3_profile *profile)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out != NULL);
    for (const sd3_loop *loop = profile->loops; loop < profile->loops + profile->loop_count; loop++)
        for (size_t i = 0; i < loop->footprint_count; i++)
            print_footprint(out, loop->id, &loop->footprints[i]);
    REQUIRE(fclose(out) == 0);
    return text;
}
