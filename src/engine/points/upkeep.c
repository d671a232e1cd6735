#include "engine/points/upkeep.h"

#include "engine/points/thin.h"
#include "resources/account.h"

enum {
    /* Renumbering visits every mark, so it waits until the list of starts is a fair share of the
       shard's memory. */
    FEW_STARTS = 1 << 16,
    TABLE_BYTES_PER_START = 16,
    MANY_SHARES = 4,

    /* No line is packed while the cells take less than so many times the bytes that they cover, and
       so many more. */
    FAIR_RATIO = 6,
    FREE_BYTES = 2 << 20,
    SMALL_LINE_BYTES = 128,
    /* At this ratio, were nothing packed, each op pays for one unit of effort. The rate goes with
       the fourth power: time is given only for memory that is far out of proportion. */
    COSTLY_RATIO = 32,
    COSTLY_SQUARE = COSTLY_RATIO * COSTLY_RATIO,
    HIGHEST_RATIO = 64,
    /* In a table of this size, the ratio counts double, up to a point. */
    LARGE_BYTES = 128 << 20,
    HIGHEST_DOUBLED_RATIO = 40,
    NEW_BYTES_PER_EFFORT = 16,
    EFFORT_OF_VAIN_VISIT = 8, /* To a page with nothing to pack. */
    /* Savings and debts are limited, so that one phase of a program does not rule the next. */
    TABLE_BYTES_PER_SAVED_EFFORT = 32,
    TABLE_BYTES_PER_OWED_EFFORT = 256,

    ERAS = 64
};

/*
 * Dates a mark at the start of its era, which changes no dependence and makes neighbours equal.
 * `eras` has the last one found for each site.
 */
static ALWAYS_INLINE uint64_t backdated(const struct timeline *timeline, struct era *eras,
                                        uint64_t mark)
{
    struct era *era = &eras[mark % ERAS];
    if (mark - era->start >= era->length)
        *era = sd3i_timeline_era_of(timeline, mark);
    return era->start | (mark & SITE_MASK);
}

static ALWAYS_INLINE void backdate(const struct timeline *timeline, struct era *eras,
                                   struct marks marks)
{
    for (size_t i = 0; i < marks.count; i++)
        marks.items[i] = backdated(timeline, eras, marks.items[i]);
}

/* Reduces the line's marks to what can still matter. */
static void simplify_line(struct shard *shard, struct era *eras, const struct line cells)
{
    size_t room = line_room(&cells);
    for (unsigned i = 0, count = line_cell_count(&cells); i < count; i++) {
        struct cell *cell = line_cell(&cells, i);
        struct reader_list *list = cell_list(cell, room);
        struct marks newest = cell_newest(cell, room);
        if (list || newest.count > 1) {
            struct walk walk = start_walk(shard);
            newest.count = thin_marks(shard, &walk, newest);
            cell_set_used(cell, room, newest.count + (list != NULL));
            if (list)
                list->count = (uint32_t)thin_marks(shard, &walk, cell_spilled(cell, room));
        }
        backdate(&shard->timeline, eras, cell_written(cell));
        backdate(&shard->timeline, eras, newest);
        backdate(&shard->timeline, eras, cell_spilled(cell, room));
    }
}

static bool is_worth_packing(const struct line *line)
{
    return line_cell_count(line) << line_cell_order(line) > SMALL_LINE_BYTES ||
           line_cell_order(line) == WIDEST_CELL_ORDER;
}

bool sd3i_pack_next_page(struct shard *shard)
{
    struct era eras[ERAS] = {0};
    shard->upkeep.next_page = (shard->upkeep.next_page + 1) % shard->pages.count;
    struct line *lines = shard->pages.items[shard->upkeep.next_page];
    for (struct line *line = lines; line < lines + PAGE_LINES; line++) {
        if (line + 1 < lines + PAGE_LINES)
            line_fetch(line + 1);
        if (!line->starts || !is_worth_packing(line))
            continue;
        simplify_line(shard, eras, *line);
        if (!sd3i_line_pack(&shard->packer, &shard->slab, line))
            return false;
    }
    return true;
}

/* Ops pay for effort, and so does new memory, which costs time too. Returns whether all is paid. */
static bool earn_effort(struct shard *shard, size_t ops_run, size_t covered)
{
    struct upkeep *upkeep = &shard->upkeep;
    uint64_t live = shard->slab.live_bytes, unpacked = live + shard->packer.former_bytes;
    uint64_t ratio = min_u64(unpacked / covered, HIGHEST_RATIO);
    if (unpacked * (upkeep->other_shares + 1) >= LARGE_BYTES)
        ratio = max_u64(ratio, min_u64(2 * unpacked / covered, HIGHEST_DOUBLED_RATIO));
    uint64_t square = ratio * ratio;
    uint64_t earned = ops_run * square * square / ((uint64_t)COSTLY_SQUARE * COSTLY_SQUARE);
    if (live > upkeep->peak_bytes) {
        earned += (live - upkeep->peak_bytes) / NEW_BYTES_PER_EFFORT;
        upkeep->peak_bytes = live;
    }
    uint64_t effort = shard->packer.effort;
    upkeep->paid = min_u64(upkeep->paid + earned, effort + unpacked / TABLE_BYTES_PER_SAVED_EFFORT);
    upkeep->paid =
        max_u64(upkeep->paid, effort - min_u64(effort, live / TABLE_BYTES_PER_OWED_EFFORT));
    return upkeep->paid >= effort;
}

/*
 * Pages take turns, whether in use or not: that costs ops nothing, and a busy line is unpacked only
 * once a round. Packing saves page faults, so only unpacking is charged. While that is not paid
 * for, the table may grow, and it keeps what it has gained.
 */
bool sd3i_pack_if_bloated(struct shard *shard, size_t ops_run)
{
    struct upkeep *upkeep = &shard->upkeep;
    size_t covered = shard->pages.count * PAGE_BYTES;
    if (covered == 0)
        return true;
    if (!earn_effort(shard, ops_run, covered) && !sd3i_is_near_limit())
        upkeep->conceded_bytes = max_u64(upkeep->conceded_bytes, shard->slab.live_bytes);

    size_t fair = max_u64(FAIR_RATIO * covered, 2 * shard->packer.packed_bytes) + FREE_BYTES;
    size_t limit = max_u64(fair, upkeep->conceded_bytes);
    for (size_t left = shard->pages.count; left > 0 && shard->slab.live_bytes > limit; left--) {
        size_t before = shard->slab.live_bytes;
        if (!sd3i_pack_next_page(shard))
            return false;
        if (shard->slab.live_bytes >= before)
            shard->packer.effort += EFFORT_OF_VAIN_VISIT;
    }
    return true;
}

static void renumber_marks(const struct timeline *timeline, struct marks marks)
{
    for (size_t i = 0; i < marks.count; i++)
        marks.items[i] = sd3i_timeline_renumbered(timeline, marks.items[i]);
}

static bool renumber_line(struct shard *shard, struct line *line)
{
    const struct timeline *timeline = &shard->timeline;
    if (line_is_packed(line))
        return sd3i_renumber_packed(&shard->packer, &shard->slab, line, timeline);
    for (unsigned i = 0; i < line_cell_count(line); i++) {
        struct cell *cell = line_cell(line, i);
        renumber_marks(timeline, cell_written(cell));
        renumber_marks(timeline, cell_newest(cell, line_room(line)));
        renumber_marks(timeline, cell_spilled(cell, line_room(line)));
    }
    return true;
}

bool sd3i_renumber(struct shard *shard)
{
    sd3i_timeline_prepare_renumbering(&shard->timeline);
    for (size_t page = 0; page < shard->pages.count; page++)
        for (size_t line = 0; line < PAGE_LINES; line++)
            if (!renumber_line(shard, &shard->pages.items[page][line]))
                return false;
    sd3i_timeline_finish_renumbering(&shard->timeline);
    return true;
}

bool sd3i_renumber_if_crowded(struct shard *shard, uint64_t skip)
{
    size_t table_bytes =
        shard->slab.live_bytes + shard->pages.count * PAGE_LINES * sizeof(struct line);
    /* Every share of a divided run lists all the iterations, so with many each keeps fewer. */
    table_bytes /= shard->upkeep.other_shares + 1 >= MANY_SHARES ? 2 : 1;
    return !sd3i_timeline_is_crowded(&shard->timeline, skip,
                                     FEW_STARTS + timeline_depth(&shard->timeline) +
                                         table_bytes / TABLE_BYTES_PER_START) ||
           sd3i_renumber(shard);
}
