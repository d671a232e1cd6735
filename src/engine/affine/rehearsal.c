#include "engine/affine/rehearsal.h"

#include "resources/account.h"

enum {
    /* A site is looked for among so many probes. One that is listed twice only costs time. */
    RECENT_PROBES = 16,
    /* A key is an iteration, then a place in the nest. */
    PLACE_BITS = 16
};

_Static_assert(SD3_MAX_NEST_EVENTS <= 1 << PLACE_BITS, "a place fits its field");

void sd3i_rehearsal_destroy(struct rehearsal *rehearsal)
{
    readers_release(rehearsal->run.readers);
    sd3i_free(rehearsal->probes.items);
    sd3i_free(rehearsal->readers.items);
}

static const struct member *member_of(const struct keyed *box)
{
    return ((const struct box *)box->item)->member;
}

static bool any_writes(const struct keyed *boxes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (member_of(&boxes[i])->event->kind != SD3_READ)
            return true;
    return false;
}

static void add_probe(struct rehearsal *rehearsal, uint32_t site, uint64_t times)
{
    size_t count = rehearsal->probes.count;
    for (size_t i = count; i-- > count - min_u64(count, RECENT_PROBES);) {
        if (rehearsal->probes.items[i].site == site) {
            rehearsal->probes.items[i].times += times;
            return;
        }
    }
    if (!ARRAY_PUSH(rehearsal->probes, (struct probe){site, times}))
        runs_out_of_memory(rehearsal->runs);
}

static void add_reader(struct rehearsal *rehearsal, uint32_t site)
{
    if (!ARRAY_PUSH(rehearsal->readers, site))
        runs_out_of_memory(rehearsal->runs);
}

static void rehearse_access(struct rehearsal *rehearsal, const sd3_nest_event *access,
                            uint64_t times)
{
    struct run *run = &rehearsal->run;
    struct visit visit = nest_present(&rehearsal->runs->nest, access->id);
    struct effect *effect = &rehearsal->effect;
    if (effect->ending == SD3_READ) {
        effect->ending = access->kind;
        effect->first_writer = access->id;
    }
    if (effect->ending == SD3_READ)
        add_probe(rehearsal, access->id, times);
    if (access->kind == SD3_READ) {
        sd3i_run_probe(rehearsal->runs, run, &visit, times);
        sd3i_run_add_reader(rehearsal->runs, run, &visit);
    } else if (access->kind == SD3_WRITE) {
        sd3i_run_write(rehearsal->runs, run, &visit, times);
    } else {
        sd3i_run_end_life(rehearsal->runs, run, access->kind);
    }
}

static void rehearse_loop(struct rehearsal *rehearsal, struct keyed *boxes, size_t count,
                          unsigned level, uint64_t times);

static void rehearse_iteration(struct rehearsal *rehearsal, struct keyed *boxes, size_t count,
                               unsigned level, uint64_t times)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const struct member *member = member_of(&boxes[first]);
        if (member->depth == level + 1) {
            rehearse_access(rehearsal, member->event, times);
            continue;
        }
        while (end < count && member_of(&boxes[end])->depth > level + 1 &&
               member_of(&boxes[end])->loops[level + 1] == member->loops[level + 1])
            end++;
        rehearse_loop(rehearsal, boxes + first, end - first, level + 1, times);
    }
}

/* The first in which the box touches the byte. Iteration 0 is what precedes the trips. */
static uint64_t iteration_of(const struct rehearsal *rehearsal, const struct box *box,
                             unsigned level)
{
    const struct member *member = box->member;
    if (!member_repeats(member, level))
        return 0;
    unsigned axis = box->axes[level];
    uint64_t trip = box->trips[level];
    if (axis < MOST_AXES) {
        uint64_t along = rehearsal->corner[axis] - box->first[axis];
        trip = member->event->steps[level] > 0 ? along : box->count[axis] - 1 - along;
    }
    return 1 + trip * period_of(member->loops[level]) + member_phase(member, level);
}

static void rehearse_loop(struct rehearsal *rehearsal, struct keyed *boxes, size_t count,
                          unsigned level, uint64_t times)
{
    struct nest *nest = &rehearsal->runs->nest;
    if (!nest_begin(nest, member_of(boxes)->loops[level]->id) || !sd3i_nest_name_levels(nest))
        runs_out_of_memory(rehearsal->runs);
    if (rehearsal->runs->records.status)
        return;
    for (size_t i = 0; i < count; i++)
        boxes[i].key = iteration_of(rehearsal, boxes[i].item, level) << PLACE_BITS |
                       (uint64_t)(member_of(&boxes[i])->event - rehearsal->grid->events);
    sort_by_key(boxes, count);

    for (size_t first = 0, end = 1; first < count; first = end++) {
        const struct box *box = boxes[first].item;
        nest->top->iteration = boxes[first].key >> PLACE_BITS;
        while (end < count && boxes[end].key >> PLACE_BITS == nest->top->iteration)
            end++;
        rehearse_iteration(rehearsal, boxes + first, end - first, level, times);
        if (box->axes[level] != EVERY_TRIP)
            continue;
        /* With no write in the trips, it is the last that lies furthest from one before them. */
        uint64_t trips = box->member->counts[level];
        nest->top->iteration = any_writes(boxes + first, end - first) ? 2 : trips;
        rehearse_iteration(rehearsal, boxes + first, end - first, level, times * (trips - 1));
    }
    nest->top--;
}

static void rehearse_writes(struct rehearsal *rehearsal, uint64_t bytes, struct keyed *boxes,
                            size_t count)
{
    struct runs *runs = rehearsal->runs;
    struct run *run = &rehearsal->run;
    size_t node_count = runs->nest.nodes.count;
    run->stride = stride_of(0, 0, 1, bytes);
    run->stands_in = true;
    run->writer = NO_WRITER;
    readers_clear(&run->readers);
    rehearse_loop(rehearsal, boxes, count, rehearsal->grid->level, 1);
    if (runs->records.status)
        return;
    run_thin_readers(runs, run, runs->nest.top->iteration);
    runs->nest.nodes.count = node_count;
    rehearsal->effect.last_writer = run->writer.site;
    for (size_t i = 0; i < readers_count(run->readers); i++)
        add_reader(rehearsal, run->readers->visits[i].site);
}

static void count_reads(struct rehearsal *rehearsal, const struct keyed *boxes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct box *box = boxes[i].item;
        uint64_t times = 1;
        for (unsigned level = rehearsal->grid->level; level < box->member->depth; level++)
            times *= box->axes[level] == EVERY_TRIP ? box->member->counts[level] : 1;
        add_probe(rehearsal, box->member->event->id, times);
    }
    for (size_t i = 0; i < rehearsal->probes.count; i++)
        add_reader(rehearsal, rehearsal->probes.items[i].site);
}

void sd3i_rehearse(struct rehearsal *rehearsal, struct runs *runs, const struct grid *grid,
                   const uint64_t *corner, uint64_t bytes, struct keyed *boxes, size_t count)
{
    struct effect *effect = &rehearsal->effect;
    rehearsal->runs = runs;
    rehearsal->grid = grid;
    rehearsal->corner = corner;
    rehearsal->probes.count = rehearsal->readers.count = 0;
    effect->ending = SD3_READ;
    if (any_writes(boxes, count))
        rehearse_writes(rehearsal, bytes, boxes, count);
    else
        count_reads(rehearsal, boxes, count);
    effect->probes = rehearsal->probes.items;
    effect->probe_count = rehearsal->probes.count;
    effect->readers = rehearsal->readers.items;
    effect->reader_count = rehearsal->readers.count;
}
