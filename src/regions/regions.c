#include "regions/regions.h"

#include "regions/cells.h"
#include "regions/shapes.h"
#include "regions/vectors.h"
#include "resources/account.h"

/* When a hazard last happened. The loops that were open then have it. */
struct hazard_time {
    uint64_t hazard;
    uint64_t time;
};

struct regions {
    struct findings *findings;
    struct sink sink;
    struct pairs pairs;
    struct reader_setting setting;
    struct ledger hazard_times;
    struct lineage lineage;
    struct cells cells;
};

struct regions *sd3i_regions_create(struct findings *findings, uint32_t thread)
{
    struct regions *regions = sd3i_calloc(1, sizeof *regions);
    if (!regions)
        return NULL;
    regions->findings = findings;
    regions->sink.thread = thread;
    regions->setting = (struct reader_setting){&regions->lineage, &regions->pairs};
    regions->hazard_times.row_size = sizeof(struct hazard_time);
    if (sd3i_lineage_init(&regions->lineage))
        return regions;
    sd3i_regions_destroy(regions);
    return NULL;
}

void sd3i_regions_destroy(struct regions *regions)
{
    if (!regions)
        return;
    sd3i_cells_destroy(&regions->cells, &regions->lineage);
    sd3i_pairs_destroy(&regions->pairs);
    sd3i_lineage_destroy(&regions->lineage);
    sd3i_ledger_destroy(&regions->hazard_times);
    sd3i_free(regions->setting.scratch.items);
    sd3i_free(regions);
}

static bool add_hazard(struct regions *regions, size_t level, sd3_hazard_kind kind, uint32_t site)
{
    struct place_hazard key = {regions->lineage.stack.items[level].place, hazard_key(kind, site)};
    return ledger_at(&regions->findings->hazards, &key, sizeof key);
}

/* The present event depends on an earlier access. The type may be LATE_FREE. */
static ALWAYS_INLINE bool meet(struct regions *regions, const struct reader *source, unsigned type)
{
    struct lineage *lineage = &regions->lineage;
    const struct trail *trail = trail_of(lineage, source->mark.node);
    if (is_carried(lineage, trail, source->mark))
        return type == LATE_FREE
                   ? add_hazard(regions, trail->level, SD3_HAZARD_LATE_FREE,
                                mark_site(source->mark))
                   : note_crossing(regions->findings, lineage, trail, source, type, &regions->sink);
    struct sibling *call = trail->child ? sibling_on(&regions->pairs, lineage, trail) : NULL;
    if (!call || call->conflict.kind)
        return true;
    call->conflict = (sd3_conflict){SD3_CONFLICT_FREE, .source = SD3_REF(mark_site(source->mark)),
                                    .address = regions->sink.address};
    if (type != LATE_FREE) {
        call->conflict.kind = SD3_CONFLICT_DEPENDENCE;
        call->conflict.type = type;
        call->conflict.sink = SD3_REF(regions->sink.site);
    }
    return true;
}

static ALWAYS_INLINE bool meet_writer(struct regions *regions, const struct cell *cell,
                                      unsigned type)
{
    return !cell->node || meet(regions, &(struct reader){{cell->stamp, cell->node}}, type);
}

static ALWAYS_INLINE bool meet_readers(struct regions *regions, const struct cell *cell,
                                       unsigned type)
{
    for (uint32_t i = cell->readers.count; i-- > 0;)
        if (!meet(regions, &cell->readers.items[i], type))
            return false;
    return true;
}

static inline bool read_cell(void *context, struct cell *cell, uint64_t address)
{
    struct regions *regions = context;
    struct readers *readers = &cell->readers;
    struct mark now = mark_now(&regions->lineage, regions->sink.site);
    regions->sink.address = address;
    if (!meet_writer(regions, cell, SD3_RAW) ||
        (readers->count == readers->capacity &&
         !sd3i_readers_make_room(readers, &regions->setting)))
        return false;
    retain_node(&regions->lineage, now.node);
    readers->items[readers->count++] = (struct reader){now};
    return true;
}

static inline bool write_cell(void *context, struct cell *cell, uint64_t address)
{
    struct regions *regions = context;
    struct mark now = mark_now(&regions->lineage, regions->sink.site);
    regions->sink.address = address;
    if (!meet_readers(regions, cell, SD3_WAR) || !meet_writer(regions, cell, SD3_WAW))
        return false;
    clear_readers(&cell->readers, &regions->lineage);
    retain_node(&regions->lineage, now.node);
    if (cell->node)
        release_node(&regions->lineage, cell->node);
    cell->stamp = now.stamp;
    cell->node = now.node;
    return true;
}

static bool forget_cell(void *context, struct cell *cell, uint64_t address)
{
    (void)address;
    sd3i_cell_erase(cell, &((struct regions *)context)->lineage);
    return true;
}

static bool free_cell(void *context, struct cell *cell, uint64_t address)
{
    struct regions *regions = context;
    regions->sink.address = address;
    return meet_readers(regions, cell, LATE_FREE) && meet_writer(regions, cell, LATE_FREE) &&
           forget_cell(regions, cell, address);
}

static ALWAYS_INLINE bool touch(struct regions *regions, const sd3_event *event,
                                cell_visitor *visit)
{
    if (UNLIKELY(!event->size))
        return true;
    regions->pairs.accesses += event->kind <= SD3_WRITE;
    regions->sink.site = event->id;
    note_shape(regions->findings, top_frame(&regions->lineage),
               event->kind == SD3_READ ? SD3_RAN_OWN_READS : SD3_RAN_OWN_WRITES);
    struct cell *cell = cell_at_hand(&regions->cells, event->address, event->size);
    return LIKELY(cell) ? visit(regions, cell, event->address)
                        : sd3i_cells_visit(&regions->cells, &regions->lineage,
                                           range_of(event->address, event->size), event->kind,
                                           visit, regions);
}

static uint32_t current_context(const struct lineage *lineage)
{
    return lineage->nodes.items[top_frame(lineage)->node].context;
}

static bool begin(struct regions *regions, uint32_t loop)
{
    struct lineage *lineage = &regions->lineage;
    struct place_key key = {loop, current_context(lineage)};
    struct place *place = ledger_at(&regions->findings->places, &key, sizeof key);
    if (!place || !sd3i_lineage_open(lineage, true, loop, key.context))
        return false;
    place->invocations++;
    top_frame(lineage)->place = (uint32_t)(place - (struct place *)regions->findings->places.rows);
    return sd3i_pairs_opened(&regions->pairs, lineage) &&
           sd3i_shape_begun(regions->findings, lineage);
}

static bool close_call(struct regions *regions, bool unwound)
{
    return sd3i_pairs_close_call(&regions->pairs, &regions->lineage, unwound, regions->findings,
                                 regions->sink.thread);
}

static bool unwind_to(struct regions *regions, size_t level)
{
    while (regions->lineage.stack.count - 1 > level)
        if (!close_call(regions, true))
            return false;
    return true;
}

static bool end_iteration(struct regions *regions)
{
    if (!unwind_to(regions, top_frame(&regions->lineage)->loop_level))
        return false;
    if (regions->pairs.siblings.count > top_frame(&regions->lineage)->first_sibling)
        sd3i_pairs_forget(&regions->pairs, &regions->lineage);
    return true;
}

static bool iterate(struct regions *regions)
{
    if (!end_iteration(regions))
        return false;
    sd3i_shape_iterate(regions->findings, &regions->lineage);
    struct frame *frame = top_frame(&regions->lineage);
    struct place *place = ledger_row(&regions->findings->places, frame->place);
    frame->index += regions->lineage.nodes.items[frame->node].step;
    place->iterations++;
    place->most_iterations = max_u64(place->most_iterations, ++frame->trip);
    return true;
}

static bool end(struct regions *regions)
{
    if (!end_iteration(regions))
        return false;
    sd3i_shape_end(regions->findings, &regions->lineage);
    sd3i_lineage_close(&regions->lineage);
    return true;
}

/* A counter that comes late or stands still orders nothing, so the loop goes on as it was. */
static void set_counter(struct regions *regions, const sd3_event *event)
{
    struct lineage *lineage = &regions->lineage;
    struct frame *frame = &lineage->stack.items[top_frame(lineage)->loop_level];
    if (frame != top_frame(lineage) || frame->trip || !event->size) {
        note_shape(regions->findings, frame, SD3_RAN_VARIED_STEP);
        return;
    }
    frame->indexed = true;
    sd3i_lineage_set_counter(lineage, event->address, event->size);
}

static bool call(struct regions *regions, uint32_t site)
{
    struct lineage *lineage = &regions->lineage;
    uint32_t context;
    note_shape(regions->findings, top_frame(lineage), SD3_RAN_OWN_CALLS);
    return sd3i_findings_enter(regions->findings, current_context(lineage), site, &context) &&
           sd3i_lineage_open(lineage, false, site, context) &&
           sd3i_pairs_opened(&regions->pairs, lineage);
}

static bool return_from(struct regions *regions, uint32_t site, bool unwound)
{
    uint32_t level = open_call_level(&regions->pairs, site);
    return level <= top_frame(&regions->lineage)->loop_level ||
           (unwind_to(regions, level) && close_call(regions, unwound));
}

static bool report_hazard(struct regions *regions, sd3_hazard_kind kind, uint32_t site)
{
    const struct lineage *lineage = &regions->lineage;
    const struct frame *frames = lineage->stack.items;
    size_t level = top_frame(lineage)->loop_level;
    sd3i_pairs_hazard(&regions->pairs, kind, site);
    if (kind == SD3_HAZARD_EARLY_EXIT)
        return add_hazard(regions, level, kind, site);

    uint64_t key = hazard_key(kind, site);
    struct hazard_time *last = ledger_at(&regions->hazard_times, &key, sizeof key);
    if (!last)
        return false;
    for (; frames[level].serial > last->time; level = frames[level - 1].loop_level)
        if (!add_hazard(regions, level, kind, site))
            return false;
    last->time = lineage->serials;
    return true;
}

static ALWAYS_INLINE bool apply(struct regions *regions, const sd3_event *event)
{
    switch (event->kind) {
    case SD3_READ:
        return touch(regions, event, read_cell);
    case SD3_WRITE:
        return touch(regions, event, write_cell);
    case SD3_ALLOC:
        return touch(regions, event, forget_cell);
    case SD3_FREE:
        return touch(regions, event, free_cell);
    case SD3_BEGIN:
        return begin(regions, event->id);
    case SD3_ITER:
        return iterate(regions);
    case SD3_END_LOOP:
        return end(regions);
    case SD3_INDEX:
        set_counter(regions, event);
        return true;
    case SD3_CALL:
        return call(regions, event->id);
    case SD3_RETURN:
        return return_from(regions, event->id, event->size != 0);
    case SD3_WORK:
        regions->pairs.work = saturating_sum(regions->pairs.work, event->size);
        return true;
    case SD3_HAZARD:
        return report_hazard(regions, (sd3_hazard_kind)event->size, event->id);
    case SD3_GAP:
    case SD3_ACCESS_GAP:
        sd3i_pairs_gap(&regions->pairs);
        return sd3i_lineage_renew(&regions->lineage);
    default:
        return true;
    }
}

sd3_status sd3i_regions_apply(struct regions *regions, const sd3_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i % FETCHED_EVENTS == 0)
            sd3i_cells_fetch(&regions->cells, &events[i], min_u64(count - i, FETCHED_EVENTS));
        if (UNLIKELY(regions->lineage.calls.count == SD3_MAX_DEPTH) && events[i].kind == SD3_CALL)
            return SD3_E_LIMIT;
        if (!apply(regions, &events[i]))
            return SD3_E_MEMORY;
    }
    return SD3_OK;
}
