#include "engine/runs/settle.h"

#include <stdlib.h>

/* Of a partial share. */
static NOINLINE struct portion portion_of(struct runs *runs, const struct run *run)
{
    if (run->stands_in)
        return (struct portion){run->stride.width};
    if (!strides_equal(&runs->measured, &run->stride)) {
        runs->measured = run->stride;
        runs->portion = sd3i_share_portion(&runs->share, &run->stride);
    }
    return runs->portion;
}

static void note_dependence(struct runs *runs, unsigned type, struct visit *source,
                            const struct visit *visit, const struct run *run, uint64_t times)
{
    struct portion owned = {.last = run->stride.count - 1};
    if (UNLIKELY(share_is_partial(&runs->share))) {
        owned = portion_of(runs, run);
        if (owned.bytes == 0)
            return;
    } else if (__builtin_mul_overflow(run->stride.count, run->stride.width, &owned.bytes)) {
        sd3i_records_fail(&runs->records, SD3_E_LIMIT);
    }
    const struct level *level = &runs->nest.levels.items[nest_resolve(&runs->nest, source)];
    struct visit sink =
        level == runs->nest.top ? *visit : (struct visit){.iteration = level->iteration};
    /* The distance is affine in the element, so the two ends have the extremes. */
    uint64_t first = visit_iteration(&sink, owned.first) - visit_iteration(source, owned.first);
    uint64_t last = visit_iteration(&sink, owned.last) - visit_iteration(source, owned.last);
    struct record found = {record_key(source->site, visit->site, scope_of(level->loop, first)), 0,
                           min_u64(first, last), max_u64(first, last)};
    if (__builtin_mul_overflow(owned.bytes, times, &found.bytes))
        sd3i_records_fail(&runs->records, SD3_E_LIMIT);
    sd3i_records_add(&runs->records, type, found);
}

void sd3i_run_probe(struct runs *runs, struct run *run, const struct visit *visit, uint64_t times)
{
    if (run_has_writer(run))
        note_dependence(runs, SD3_RAW, &run->writer, visit, run, times);
}

bool sd3i_run_make_room(struct runs *runs, struct run *run, size_t more, uint64_t present)
{
    const struct readers *readers = run->readers;
    if (more == 0 || (readers && readers->users == 1 && readers->count + more <= readers->capacity))
        return true;
    run_thin_readers(runs, run, present);
    size_t count = readers_count(readers);
    if (sd3i_readers_own(&run->readers, count + count / 2 + more))
        return true;
    runs_out_of_memory(runs);
    return false;
}

void sd3i_run_add_reader(struct runs *runs, struct run *run, const struct visit *visit)
{
    if (sd3i_run_make_room(runs, run, 1, visit->iteration))
        run->readers->visits[run->readers->count++] = *visit;
}

void sd3i_run_write(struct runs *runs, struct run *run, const struct visit *visit, uint64_t times)
{
    if (run_has_writer(run))
        note_dependence(runs, SD3_WAW, &run->writer, visit, run, times);
    if (readers_count(run->readers) > 1)
        run_thin_readers(runs, run, visit->iteration);
    for (size_t i = 0; i < readers_count(run->readers); i++)
        note_dependence(runs, SD3_WAR, &run->readers->visits[i], visit, run, times);
    readers_clear(&run->readers);
    run->writer = *visit;
}

static void apply_touch(struct runs *runs, struct run *run, const struct touch *touch,
                        uint64_t times)
{
    if (touch->writes) {
        sd3i_run_write(runs, run, &touch->visit, times);
    } else {
        sd3i_run_probe(runs, run, &touch->visit, times);
        sd3i_run_add_reader(runs, run, &touch->visit);
    }
}

/* Iterations from the second on all find the same past. With a write among them it is always that
   of the one before; with none, the last lies furthest from it. */
static void settle_repeats(struct runs *runs, struct touch *touches, size_t count)
{
    struct run *run = touches->run;
    uint64_t last = touches->visit.iteration + touches->repeats;
    bool writes = false;
    for (size_t i = 0; i < count; i++) {
        touches[i].visit.slope = 0;
        apply_touch(runs, run, &touches[i], 1);
        writes |= touches[i].writes;
    }
    for (size_t i = 0; i < count; i++) {
        touches[i].visit.iteration = writes ? touches[i].visit.iteration + 1 : last;
        apply_touch(runs, run, &touches[i], touches[i].repeats);
    }
    for (size_t i = 0; writes && i < run_visit_count(run); i++)
        run_visit(run, i)->iteration = last;
}

/* By run, then in the order in which they reach its first element. */
static int compare_touches(const void *a, const void *b)
{
    const struct touch *x = a, *y = b;
    if (x->run != y->run)
        return compare_u64(x->run->stride.base, y->run->stride.base);
    if (x->visit.iteration != y->visit.iteration)
        return compare_u64(x->visit.iteration, y->visit.iteration);
    return compare_u64(x->position, y->position);
}

/* For how many elements the sorted touches keep their order, and share an iteration or not. */
static uint64_t length_in_one_order(const struct touch *touches, size_t count, uint64_t length)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t lead = touches[i].visit.iteration - touches[i - 1].visit.iteration;
        int64_t closing = (int64_t)(touches[i - 1].visit.slope - touches[i].visit.slope);
        if (lead == 0 && closing != 0)
            return 1;
        if (closing > 0)
            length = min_u64(length, (lead - 1) / (uint64_t)closing + 1);
    }
    return length;
}

/* Streams with different steps can overtake each other. The run is split where they do. */
static void settle_run(struct runs *runs, struct touch *touches, size_t count)
{
    /* A single element has no slopes to clear, however many readers it has. */
    bool has_slopes = touches[0].run->stride.count > 1;
    for (struct run *run = touches[0].run; run;) {
        uint64_t length = length_in_one_order(touches, count, run->stride.count);
        struct run *rest = NULL;
        if (length < run->stride.count) {
            struct stride tail = stride_slice(&run->stride, length, run->stride.count - length);
            rest = sd3i_runs_add(runs, &tail, run);
            sd3i_runs_reshape(runs, run, stride_slice(&run->stride, 0, length));
            runs->splits++;
        }
        for (size_t i = 0; i < count; i++) {
            apply_touch(runs, run, &touches[i], 1);
            touches[i].visit.iteration = visit_iteration(&touches[i].visit, length);
        }
        for (size_t i = 0; has_slopes && length == 1 && i < run_visit_count(run); i++)
            run_visit(run, i)->slope = 0;
        if (rest)
            qsort(touches, count, sizeof *touches, compare_touches);
        run = rest;
    }
}

void sd3i_settle_touches(struct runs *runs, struct touch *touches, size_t count)
{
    if (count > 1)
        qsort(touches, count, sizeof *touches, compare_touches);
    runs->effort += count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && touches[end].run == touches[first].run)
            end++;
        (touches[first].repeats ? settle_repeats : settle_run)(runs, touches + first, end - first);
    }
}

void sd3i_note_freed_part(void *context, struct run *run, const struct stride *part)
{
    struct runs *runs = context;
    if (run->stands_in ? run->stride.width == 0 : is_foreign_stride(&runs->share, part))
        return;
    for (size_t i = !run_has_writer(run); i < run_visit_count(run); i++) {
        struct visit *visit = run_visit(run, i);
        const struct level *level = &runs->nest.levels.items[nest_resolve(&runs->nest, visit)];
        if (visit->iteration != level->iteration)
            records_at(&runs->records, LATE_FREE,
                       record_key(visit->site, 0, scope_of(level->loop, true)));
    }
}

void sd3i_run_end_life(struct runs *runs, struct run *run, uint32_t kind)
{
    if (kind == SD3_FREE)
        sd3i_note_freed_part(runs, run, &run->stride);
    run->writer = NO_WRITER;
    readers_clear(&run->readers);
}
