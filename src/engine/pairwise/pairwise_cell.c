#include "engine/pairwise/pairwise_cell.h"

#include "resources/account.h"

static bool is_source(const struct mark *mark)
{
    return mark->role >= SOURCE_READ;
}

static uint8_t killed_bytes(const struct mark *marks, size_t count)
{
    uint8_t killed = 0;
    for (size_t i = 0; i < count; i++)
        if (marks[i].role == SOURCE_WRITE)
            killed |= marks[i].bytes;
    return killed;
}

static void record_pair(const struct mark *source, const struct mark *sink, const struct seam *seam)
{
    unsigned type;
    if (sink->role == SINK_WRITE)
        type = source->role == SOURCE_WRITE ? SD3_WAW : SD3_WAR;
    else if (sink->role == SINK_READ && source->role == SOURCE_WRITE)
        type = SD3_RAW;
    else if (sink->role == SINK_FREE && seam->carried)
        type = LATE_FREE;
    else
        return;

    uint64_t distance = seam->carried ? seam->iteration - source->value : 0;
    struct record found = {
        .key = record_key(source->site, sink->site, scope_of(seam->loop, seam->carried)),
        .bytes = sink->value * (uint64_t)__builtin_popcount(source->bytes & sink->bytes),
        .min_distance = distance,
        .max_distance = distance};
    sd3i_records_add(seam->records, type, found);
}

static void record_dependences(const struct word_cell *cell, const struct mark *sink,
                               const struct seam *seam)
{
    for (size_t i = 0; i < cell->count; i++)
        if (is_source(&cell->marks[i]) && cell->marks[i].bytes & sink->bytes)
            record_pair(&cell->marks[i], sink, seam);
}

static void drop_empty_marks(struct word_cell *cell)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < cell->count; i++)
        if (cell->marks[i].bytes)
            cell->marks[kept++] = cell->marks[i];
    cell->count = kept;
}

/* A write replaces every source of its bytes; a read, the earlier read of its own site. */
static void drop_replaced_sources(struct word_cell *cell, const struct mark *later)
{
    for (size_t i = 0; i < cell->count; i++) {
        struct mark *mark = &cell->marks[i];
        bool same_reader = mark->role == SOURCE_READ && mark->site == later->site;
        if (is_source(mark) && (later->role == SOURCE_WRITE || same_reader))
            mark->bytes &= (uint8_t)~later->bytes;
    }
}

static bool append(struct word_cell **cell, struct mark mark)
{
    uint32_t count = *cell ? (*cell)->count : 0;
    if (!*cell || count == (*cell)->capacity) {
        uint32_t capacity = count ? 2 * count : 2;
        size_t size = sizeof **cell + capacity * sizeof mark;
        struct word_cell *grown = *cell ? sd3i_reallocarray(*cell, 1, size) : sd3i_malloc(size);
        if (!grown)
            return false;
        grown->capacity = capacity;
        *cell = grown;
    }
    (*cell)->marks[count] = mark;
    (*cell)->count = count + 1;
    return true;
}

/* Joins `mark` to one that says the same of other bytes, or of other accesses, if there is one. */
static bool add(struct word_cell **cell, struct mark mark)
{
    for (size_t i = 0; *cell && i < (*cell)->count; i++) {
        struct mark *old = &(*cell)->marks[i];
        if (old->site != mark.site || old->role != mark.role)
            continue;
        if (old->value == mark.value && !(old->bytes & mark.bytes)) {
            old->bytes |= mark.bytes;
            return true;
        }
        if (!is_source(old) && old->bytes == mark.bytes) {
            old->value += mark.value;
            return true;
        }
    }
    return append(cell, mark);
}

bool sd3i_word_cell_extend(struct word_cell **cell, const struct mark *later, size_t later_count,
                           const struct seam *seam)
{
    uint8_t killed = 0;
    if (*cell) {
        killed = killed_bytes((*cell)->marks, (*cell)->count);
        for (size_t i = 0; i < later_count; i++)
            if (!is_source(&later[i]))
                record_dependences(*cell, &later[i], seam);
        for (size_t i = 0; i < later_count; i++)
            if (is_source(&later[i]))
                drop_replaced_sources(*cell, &later[i]);
        drop_empty_marks(*cell);
    }

    for (size_t i = 0; i < later_count; i++) {
        struct mark mark = later[i];
        if (is_source(&mark))
            mark.value = seam->iteration;
        else
            mark.bytes &= (uint8_t)~killed;
        if (mark.bytes && !add(cell, mark))
            return false;
    }
    return true;
}

void sd3i_word_cell_stamp(struct word_cell *cell, uint64_t iteration)
{
    for (size_t i = 0; i < cell->count; i++)
        if (is_source(&cell->marks[i]))
            cell->marks[i].value = iteration;
}

bool sd3i_word_cell_copy(struct word_cell **copy, const struct word_cell *cell, uint8_t bytes)
{
    for (size_t i = 0; i < cell->count; i++) {
        struct mark mark = cell->marks[i];
        mark.bytes &= bytes;
        if (mark.bytes && !append(copy, mark))
            return false;
    }
    return true;
}

void sd3i_word_cell_erase(struct word_cell **cell, uint8_t bytes)
{
    for (size_t i = 0; i < (*cell)->count; i++)
        (*cell)->marks[i].bytes &= (uint8_t)~bytes;
    drop_empty_marks(*cell);
    if (!(*cell)->count) {
        sd3i_free(*cell);
        *cell = NULL;
    }
}
