/*
 * Time ticks when an invocation begins. Open invocations are numbered by level from the outermost,
 * so their start times ascend, and a byte's two times cut them into three stretches:
 *
 *     began up to its last write     its state is settled: write first, or read/write
 *     then, up to its last access    read only
 *     later                          no access
 *
 * An access therefore changes the byte's state in one or two stretches of levels. The counts are
 * kept as differences: a level's own count is the sum of its row and those of the levels inside it.
 * A change to a stretch then touches two rows, however deep the nest, and an invocation that ends
 * adds its rows to its parent's.
 */
#include "states/states.h"

#include "base/compiler.h"
#include "base/id_set.h"
#include "resources/account.h"
#include "states/shadow.h"

#include <stdlib.h>

/* The range of one `alloc`. */
struct block {
    uint32_t holder;
    uint32_t accessed; /* As for a byte. In a spare block, 1 + the next spare. */
    uint64_t size;
    uint64_t bytes_alive; /* 0 in a spare block. */
};

struct level {
    uint32_t loop;
    uint32_t began;
    ARRAY_OF(uint32_t) holders; /* Those with a row here. The room is kept between invocations. */
};

struct states {
    struct shadow shadow; /* An owner is 0, a loose holder, or from owner_for_block. */
    ARRAY_OF(struct level) levels;
    sum_table rows; /* By holder, keyed by level. A row's site made the level's first access. */
    ARRAY_OF(struct block) blocks;
    uint32_t first_spare; /* 1 + a block, or 0. */
    uint32_t time;
    uint32_t last_time;
    sum_table *totals;
};

static uint32_t owner_for_block(size_t index)
{
    return (uint32_t)(2 * index + 2);
}

static struct block *block_of(const struct states *states, uint32_t owner)
{
    return owner && !is_loose(owner) ? &states->blocks.items[owner / 2 - 1] : NULL;
}

/* How many open invocations had begun by `time`. Most times are very old or very recent. */
static size_t levels_by(const struct states *states, uint32_t time)
{
    const struct level *levels = states->levels.items;
    size_t low = 0, high = states->levels.count;
    if (high == 0 || time < levels[0].began)
        return 0;
    for (size_t probe = high - 1; low < high; probe = low + (high - low) / 2) {
        if (levels[probe].began <= time)
            low = probe + 1;
        else
            high = probe;
    }
    return low;
}

static uint32_t innermost_time(const struct states *states)
{
    return states->levels.items[states->levels.count - 1].began;
}

/* Makes sure that the holder has a row in the innermost level. */
static bool open_row(struct states *states, uint32_t holder, uint32_t site)
{
    uint32_t level = (uint32_t)states->levels.count - 1;
    if (!ARRAY_RESERVE(states->rows, (size_t)holder + 1))
        return false;
    sum_list *rows = &states->rows.items[holder];
    if (LIKELY(rows->count && rows->items[rows->count - 1].key == level))
        return true;
    return ARRAY_PUSH(states->levels.items[level].holders, holder) &&
           ARRAY_PUSH(*rows, (struct sum){level, site, {0}});
}

/*
 * The row of the last of the first `count` levels. If the count comes from the time of an access
 * to the holder, that level made the access or has since taken over its row.
 */
static struct sum *row_before(const sum_list *rows, size_t count)
{
    struct sum *last = &rows->items[rows->count - 1];
    return last->key == count - 1 ? last : &rows->items[sd3i_sum_place(rows, (uint32_t)count - 1)];
}

/* A stretch of levels, from `first` up to but not including `end`, in one holder's rows. */
struct ledger {
    struct sum *plus;
    struct sum *minus; /* NULL if it starts at the outermost. */
};

static struct ledger ledger_for(const sum_list *rows, size_t first, size_t end)
{
    return (struct ledger){row_before(rows, end), first ? row_before(rows, first) : NULL};
}

static void add(struct ledger ledger, unsigned value, __uint128_t amount)
{
    ledger.plus->values[value] += amount;
    if (ledger.minus)
        ledger.minus->values[value] -= amount;
}

static void move(struct ledger ledger, sd3_byte_state from, sd3_byte_state to, uint64_t bytes)
{
    add(ledger, from, -(__uint128_t)bytes);
    add(ledger, to, bytes);
}

static void touch_block(const struct states *states, const sum_list *rows, struct block *block)
{
    if (block->accessed >= innermost_time(states))
        return;
    struct ledger fresh =
        ledger_for(rows, levels_by(states, block->accessed), states->levels.count);
    add(fresh, SUM_BLOCKS, 1);
    add(fresh, SD3_NO_ACCESS, block->size);
    block->accessed = innermost_time(states);
}

static bool change_states(struct states *states, const sd3_event *access, struct past *past,
                          uint64_t bytes)
{
    if (!past->owner)
        past->owner = holder_of_loose(access->id);
    struct block *block = block_of(states, past->owner);
    uint32_t holder = block ? block->holder : past->owner;
    if (!open_row(states, holder, block ? access->id : site_of_holder(holder)))
        return false;
    const sum_list *rows = &states->rows.items[holder];
    if (block)
        touch_block(states, rows, block);

    size_t accessed = levels_by(states, past->accessed);
    if (accessed < states->levels.count)
        move(ledger_for(rows, accessed, states->levels.count), SD3_NO_ACCESS,
             access->kind == SD3_READ ? SD3_READ_ONLY : SD3_WRITE_FIRST, bytes);
    past->accessed = innermost_time(states);
    if (access->kind == SD3_READ)
        return true;
    size_t written = levels_by(states, past->written);
    if (written < accessed)
        move(ledger_for(rows, written, accessed), SD3_READ_ONLY, SD3_READ_WRITE, bytes);
    past->written = past->accessed;
    return true;
}

/* An access outside every loop is older than any invocation to come, so it leaves no mark. */
static bool apply_access(struct states *states, const sd3_event *access)
{
    if (states->levels.count == 0 || access->size == 0)
        return true;
    uint32_t now = innermost_time(states);
    struct stretch stretch;
    for (struct range range = range_of(access->address, access->size);;
         range.first = stretch.last + 1) {
        if (!sd3i_shadow_front(&states->shadow, range, &stretch))
            return false;
        for (struct past *past = stretch.cells; past < stretch.cells + stretch.count; past++)
            if ((access->kind == SD3_READ ? past->accessed : past->written) < now &&
                !change_states(states, access, past, stretch.bytes_each))
                return false;
        if (stretch.last == range.last)
            return true;
    }
}

static void release_bytes(void *context, const struct stretch *stretch)
{
    struct states *states = context;
    for (size_t i = 0; i < stretch->count; i++) {
        struct block *block = block_of(states, stretch->cells[i].owner);
        if (!block)
            continue;
        block->bytes_alive -= stretch->bytes_each;
        if (block->bytes_alive == 0) {
            block->accessed = states->first_spare;
            states->first_spare = (uint32_t)(block - states->blocks.items) + 1;
        }
    }
}

/* Returns its owner, or 0 if memory ran out. */
static uint32_t add_block(struct states *states, struct block block)
{
    if (!states->first_spare)
        return states->blocks.count < INT32_MAX && ARRAY_PUSH(states->blocks, block)
                   ? owner_for_block(states->blocks.count - 1)
                   : 0;
    size_t index = states->first_spare - 1;
    states->first_spare = states->blocks.items[index].accessed;
    states->blocks.items[index] = block;
    return owner_for_block(index);
}

static bool give_to_owner(struct states *states, struct range range, uint32_t owner)
{
    for (struct stretch stretch;; range.first = stretch.last + 1) {
        if (!sd3i_shadow_front(&states->shadow, range, &stretch))
            return false;
        for (size_t i = 0; i < stretch.count; i++)
            stretch.cells[i].owner = owner;
        if (stretch.last == range.last)
            return true;
    }
}

static bool apply_lifetime(struct states *states, const sd3_event *event)
{
    if (event->size == 0)
        return true;
    struct range range = range_of(event->address, event->size);
    if (!sd3i_shadow_erase(&states->shadow, range, release_bytes, states))
        return false;
    if (event->kind == SD3_FREE)
        return true;
    uint32_t owner =
        add_block(states, (struct block){holder_of_object(event->id), 0, event->size, event->size});
    return owner && give_to_owner(states, range, owner);
}

static void renumber_cells(void *context, const struct stretch *stretch)
{
    for (struct past *past = stretch->cells; past < stretch->cells + stretch->count; past++) {
        past->accessed = (uint32_t)levels_by(context, past->accessed);
        past->written = (uint32_t)levels_by(context, past->written);
    }
}

/* All that matters of a time is which open invocations had begun by then. */
static void renumber_times(struct states *states)
{
    sd3i_shadow_visit_all(&states->shadow, renumber_cells, states);
    for (size_t i = 0; i < states->blocks.count; i++) {
        struct block *block = &states->blocks.items[i];
        if (block->bytes_alive)
            block->accessed = (uint32_t)levels_by(states, block->accessed);
    }
    for (states->time = 0; states->time < states->levels.count; states->time++)
        states->levels.items[states->time].began = states->time + 1;
}

static bool begin(struct states *states, uint32_t loop)
{
    if (!ARRAY_RESERVE(states->levels, states->levels.count + 1))
        return false;
    if (states->time == states->last_time)
        renumber_times(states);
    struct level *level = &states->levels.items[states->levels.count++];
    level->loop = loop;
    level->began = ++states->time;
    return true;
}

/* The innermost level has just been dropped, and the holder's last row was its. */
static bool pass_to_parent(struct states *states, uint32_t holder)
{
    sum_list *rows = &states->rows.items[holder];
    struct sum ended = rows->items[--rows->count];
    if (states->levels.count == 0)
        return true;
    if (!open_row(states, holder, ended.site))
        return false;
    add_values(&rows->items[rows->count - 1], &ended);
    return true;
}

static bool end(struct states *states)
{
    enum {
        FEW_HOLDERS = 256
    };
    struct level *level = &states->levels.items[--states->levels.count];
    size_t count = level->holders.count;
    level->holders.count = 0;
    /* A loop's first totals are then appended, where inserting them would take quadratic time. */
    if (count > FEW_HOLDERS && (level->loop >= states->totals->capacity ||
                                states->totals->items[level->loop].count + FEW_HOLDERS < count))
        qsort(level->holders.items, count, sizeof *level->holders.items, sd3i_compare_ids);
    for (size_t i = 0; i < count; i++) {
        uint32_t holder = level->holders.items[i];
        const sum_list *rows = &states->rows.items[holder];
        if (!sd3i_sum_add(states->totals, level->loop, holder, &rows->items[rows->count - 1]) ||
            !pass_to_parent(states, holder))
            return false;
    }
    return true;
}

bool sd3i_states_apply(struct states *states, const sd3_event *event)
{
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
        return apply_access(states, event);
    case SD3_ALLOC:
    case SD3_FREE:
        return apply_lifetime(states, event);
    case SD3_BEGIN:
        return begin(states, event->id);
    case SD3_END_LOOP:
        return end(states);
    default:
        return true;
    }
}

static bool add_open_rows(const struct states *states, uint32_t holder, sum_table *totals)
{
    const sum_list *rows = &states->rows.items[holder];
    struct sum sum = {0};
    for (size_t i = rows->count; i--;) {
        const struct sum *row = &rows->items[i];
        add_values(&sum, row);
        sum.site = row->site;
        for (size_t level = i ? row[-1].key + 1 : 0; level <= row->key; level++)
            if (!sd3i_sum_add(totals, states->levels.items[level].loop, holder, &sum))
                return false;
    }
    return true;
}

bool sd3i_states_add_open(const struct states *states, sum_table *totals)
{
    for (uint32_t holder = 0; holder < states->rows.capacity; holder++)
        if (!add_open_rows(states, holder, totals))
            return false;
    return true;
}

struct states *sd3i_states_create(sum_table *totals, uint32_t last_time)
{
    struct states *states = sd3i_calloc(1, sizeof *states);
    if (states) {
        states->totals = totals;
        states->last_time = last_time;
    }
    return states;
}

void sd3i_states_destroy(struct states *states)
{
    if (!states)
        return;
    for (size_t i = 0; i < states->levels.capacity; i++)
        sd3i_free(states->levels.items[i].holders.items);
    sd3i_free(states->levels.items);
    sd3i_free(states->blocks.items);
    sd3i_sum_table_destroy(&states->rows);
    sd3i_shadow_destroy(&states->shadow);
    sd3i_free(states);
}
