#include "engine/points/pack.h"

#include "resources/account.h"

enum {
    /* A cell's code is a number. Below this it names an earlier cell with the same past. The rest
       of it counts the readers, whose marks follow the writer's. */
    NEW_PAST = LINE_BYTES,
    LONGEST_NUMBER = 10,
    LONGEST_MARK = 2 * LONGEST_NUMBER,
    GUESSES = 8,
    PAST_HASH_BITS = 7,
    EFFORT_OF_LINE = 24
};

/* The codes follow it. */
struct packed {
    uint64_t starts;
    uint32_t size;
    uint16_t former_size; /* Unpacked, or the most that fits. */
    uint8_t cell_order;   /* The one to unpack to. */
};

/* A mark is coded as its difference from the last one at its place in a cell. */
struct coder {
    uint8_t *next;
    uint64_t guesses[GUESSES];
};

void sd3i_packer_destroy(struct packer *packer)
{
    sd3i_free(packer->bytes.items);
    sd3i_free(packer->marks.items);
}

static ALWAYS_INLINE void put_number(struct coder *coder, uint64_t number)
{
    uint8_t *next = coder->next;
    for (; number > INT8_MAX; number >>= 7)
        *next++ = (uint8_t)(number | 0x80);
    *next = (uint8_t)number;
    coder->next = next + 1;
}

static ALWAYS_INLINE uint64_t get_number(struct coder *coder)
{
    uint64_t byte = *coder->next++, number = byte & INT8_MAX;
    for (unsigned shift = 7; byte > INT8_MAX; shift += 7) {
        byte = *coder->next++;
        number |= (byte & INT8_MAX) << shift;
    }
    return number;
}

/* Small differences of either sign become small numbers. */
static ALWAYS_INLINE uint64_t fold(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static ALWAYS_INLINE uint64_t unfold(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}

static ALWAYS_INLINE uint64_t *guess_at(struct coder *coder, size_t place)
{
    return &coder->guesses[min_u64(place, GUESSES - 1)];
}

/* The lowest bit of the time's number says whether the site differs too. */
static ALWAYS_INLINE void put_mark(struct coder *coder, size_t place, uint64_t mark)
{
    uint64_t guess = *guess_at(coder, place), sites = (mark & SITE_MASK) - (guess & SITE_MASK);
    *guess_at(coder, place) = mark;
    put_number(coder, fold(mark / TICK - guess / TICK) << 1 | (sites != 0));
    if (sites)
        put_number(coder, fold(sites));
}

static ALWAYS_INLINE uint64_t get_mark(struct coder *coder, size_t place)
{
    uint64_t number = get_number(coder), difference = unfold(number >> 1) * TICK;
    if (number & 1)
        difference += unfold(get_number(coder));
    return *guess_at(coder, place) += difference;
}

/* Makes room to put a cell's code and so many marks. */
static ALWAYS_INLINE bool reserve(struct packer *packer, struct coder *coder, size_t marks)
{
    size_t used = coder->next ? (size_t)(coder->next - packer->bytes.items) : 0;
    if (!ARRAY_RESERVE(packer->bytes, used + LONGEST_NUMBER + marks * LONGEST_MARK))
        return false;
    coder->next = packer->bytes.items + used;
    return true;
}

/* A packed line with the codes that were put, or NULL. */
static char *store(struct packer *packer, struct slab *slab, const struct coder *coder,
                   struct packed head)
{
    size_t codes = (size_t)(coder->next - packer->bytes.items);
    size_t size = sizeof head + codes;
    struct packed *packed = size <= UINT32_MAX ? sd3i_slab_take(slab, size) : NULL;
    if (!packed)
        return NULL;
    head.size = (uint32_t)size;
    *packed = head;
    memcpy(packed + 1, packer->bytes.items, codes);
    packer->packed_bytes += slab_rounded(size);
    packer->former_bytes += head.former_size;
    return (char *)packed;
}

void sd3i_discard_packed(struct packer *packer, struct slab *slab, struct line *line)
{
    struct packed *packed = (struct packed *)line->cells;
    packer->packed_bytes -= slab_rounded(packed->size);
    packer->former_bytes -= packed->former_size;
    sd3i_slab_give(slab, packed, packed->size);
    line->cells = NULL;
}

/* A cell's marks. */
struct past {
    uint64_t writer;
    struct marks spilled, newest;
};

static ALWAYS_INLINE struct past past_of(const struct line *line, size_t index)
{
    struct cell *cell = line_cell(line, index);
    return (struct past){cell->writer, cell_spilled(cell, line_room(line)),
                         cell_newest(cell, line_room(line))};
}

static ALWAYS_INLINE uint64_t hash_marks(uint64_t hash, struct marks marks)
{
    for (size_t i = 0; i < marks.count; i++)
        hash = 3 * hash + marks.items[i];
    return hash;
}

static ALWAYS_INLINE bool marks_equal(struct marks a, struct marks b)
{
    uint64_t differences = a.count ^ b.count;
    for (size_t i = 0; !differences && i < a.count; i++)
        differences = a.items[i] ^ b.items[i];
    return !differences;
}

static ALWAYS_INLINE bool pasts_equal(struct past a, struct past b)
{
    return a.writer == b.writer && marks_equal(a.newest, b.newest) &&
           marks_equal(a.spilled, b.spilled);
}

bool sd3i_line_pack(struct packer *packer, struct slab *slab, struct line *line)
{
    const struct line cells = *line;
    struct coder coder = {0};
    uint8_t cell_by_hash[1 << PAST_HASH_BITS] = {0};
    size_t most_readers = 0;
    for (size_t i = 0, count = line_cell_count(&cells); i < count; i++) {
        struct past past = past_of(&cells, i);
        size_t readers = past.spilled.count + past.newest.count;
        if (!reserve(packer, &coder, 1 + readers))
            return false;
        uint64_t hash = hash_u64(hash_marks(hash_marks(past.writer, past.spilled), past.newest));
        uint8_t *twin = &cell_by_hash[hash >> (64 - PAST_HASH_BITS)];
        if (i > 0 && pasts_equal(past, past_of(&cells, *twin))) {
            put_number(&coder, *twin);
            continue;
        }
        *twin = (uint8_t)i;
        most_readers = max_u64(most_readers, readers);
        put_number(&coder, NEW_PAST + readers);
        put_mark(&coder, 0, past.writer);
        for (size_t k = 0; k < past.spilled.count; k++)
            put_mark(&coder, 1 + k, past.spilled.items[k]);
        for (size_t k = 0; k < past.newest.count; k++)
            put_mark(&coder, 1 + past.spilled.count + k, past.newest.items[k]);
    }

    /* The op that unpacks the line is likely to add a reader. */
    unsigned order = NARROWEST_CELL_ORDER;
    while (order < WIDEST_CELL_ORDER && room_of_order(order) <= most_readers)
        order++;
    size_t before = slab->live_bytes;
    sd3i_line_clear(slab, line);
    line->cells = store(
        packer, slab, &coder,
        (struct packed){.starts = cells.starts,
                        .former_size = (uint16_t)min_u64(before - slab->live_bytes, UINT16_MAX),
                        .cell_order = (uint8_t)order});
    return line->cells;
}

static ALWAYS_INLINE bool unpack_cells(struct packer *packer, struct slab *slab,
                                       const struct line *line, struct coder coder, unsigned order)
{
    const size_t room = room_of_order(order), count = line_cell_count(line);
    uint64_t *first = cell_words(line_cell(line, 0), room);
    for (uint64_t *words = first; words < first + count * (room + 1); words += room + 1) {
        struct cell *cell = (struct cell *)&words[room - 1];
        uint64_t code = get_number(&coder);
        if (code < NEW_PAST) {
            if (!cell_copy(slab, words, first + code * (room + 1), order))
                return false;
            continue;
        }
        size_t readers = code - NEW_PAST;
        *words = 0;
        cell->writer = get_mark(&coder, 0);
        cell_set_used(cell, room, readers);
        uint64_t *marks = readers <= room ? words : sd3i_cell_make_list(slab, cell, readers);
        if (!marks)
            return false;
        for (size_t k = 0; k < readers; k++)
            marks[k] = get_mark(&coder, 1 + k);
        packer->effort += 1 + readers;
    }
    packer->effort += EFFORT_OF_LINE + count / 2;
    return true;
}

bool sd3i_line_unpack(struct packer *packer, struct slab *slab, struct line *line)
{
    struct packed *packed = (struct packed *)line->cells;
    struct line cells = {packed->starts};
    struct coder coder = {(uint8_t *)(packed + 1)};
    unsigned order = packed->cell_order;
    if (!sd3i_line_take_cells(slab, &cells, order) ||
        !WITH_CONSTANT_ORDER(order, unpack_cells, packer, slab, &cells, coder))
        return false;
    sd3i_discard_packed(packer, slab, line);
    *line = cells;
    return true;
}

/* How many marks follow a cell's code. */
static size_t marks_after(uint64_t code)
{
    return code < NEW_PAST ? 0 : 1 + code - NEW_PAST;
}

bool sd3i_list_packed(struct packer *packer, const struct line *line)
{
    struct packed *packed = (struct packed *)line->cells;
    struct coder coder = {(uint8_t *)(packed + 1)};
    /* A mark takes at least a byte. */
    if (!ARRAY_RESERVE(packer->marks, packed->size))
        return false;
    uint64_t *next = packer->marks.items;
    for (unsigned cells = count_bits(packed->starts); cells > 0; cells--) {
        for (size_t k = 0, marks = marks_after(get_number(&coder)); k < marks; k++) {
            *next = get_mark(&coder, k);
            next += *next != 0;
        }
    }
    packer->marks.count = (size_t)(next - packer->marks.items);
    return true;
}

bool sd3i_renumber_packed(struct packer *packer, struct slab *slab, struct line *line,
                          const struct timeline *timeline)
{
    struct packed *old = (struct packed *)line->cells;
    struct coder from = {(uint8_t *)(old + 1)}, to = {0};
    for (unsigned cells = count_bits(old->starts); cells > 0; cells--) {
        uint64_t code = get_number(&from);
        size_t marks = marks_after(code);
        if (!reserve(packer, &to, marks))
            return false;
        put_number(&to, code);
        for (size_t k = 0; k < marks; k++) {
            uint64_t mark = get_mark(&from, k);
            put_mark(&to, k, mark ? sd3i_timeline_renumbered(timeline, mark) : 0);
        }
    }
    char *packed = store(packer, slab, &to, *old);
    if (!packed)
        return false;
    sd3i_discard_packed(packer, slab, line);
    line->cells = packed;
    return true;
}
