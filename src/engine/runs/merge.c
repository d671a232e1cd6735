#include "engine/runs/merge.h"

#include <string.h>

enum {
    FIRST_TIDY = 1024,
    RUNS_PER_WORD = 8, /* Of `absorbed`. */
    FEW_NODES = 4096,
    MOST_FIELDS = 16,
    LARGEST_STRUCT = 256,
    CONVINCING_COUNT = 8,
    /* A stencil's own pieces number fewer than these, and would only be cut apart again. */
    FEW_TOUCHED = 12,
    FEW_LOOKED_AT = 64,
    /* Crossing a cut this often costs as much as making it again would. */
    CROSSINGS_TO_MERGE = 8,
    /* After a merge in vain, sweeps must meet so many times as many runs before the next. */
    PATIENCE = 8
};

static bool same_visitors(struct run *a, struct run *b)
{
    if (run_visit_count(a) != run_visit_count(b))
        return false;
    for (size_t i = 0; i < run_visit_count(a); i++)
        if (run_visit(a, i)->site != run_visit(b, i)->site ||
            run_visit(a, i)->node != run_visit(b, i)->node)
            return false;
    return true;
}

/* Each element of `next` directly follows one of `run` with the same past: columns make a band. */
static bool widen(struct runs *runs, struct run *run, struct run *next)
{
    const struct stride *a = &run->stride, *b = &next->stride;
    uint64_t width;
    if (b->base - a->base != a->width || a->count != b->count ||
        (a->count > 1 && a->step != b->step) || __builtin_add_overflow(a->width, b->width, &width))
        return false;
    for (size_t i = 0; i < run_visit_count(run); i++)
        if (run_visit(run, i)->iteration != run_visit(next, i)->iteration ||
            run_visit(run, i)->slope != run_visit(next, i)->slope)
            return false;
    sd3i_runs_reshape(runs, run, stride_of(a->base, a->step, a->count, width));
    return true;
}

static uint64_t slope_between(struct run *run, struct run *next, size_t index)
{
    return run_visit(next, index)->iteration -
           visit_iteration(run_visit(run, index), run->stride.count - 1);
}

/* Whether a visit may be given a slope: its iterations must all be over. */
static bool is_over(const struct nest *nest, const struct visit *visit)
{
    return visit->iteration != nest->levels.items[nest->nodes.items[visit->node].level].iteration;
}

/* The elements of `next` go on where those of `run` stop, in space and time: rows make a matrix. */
static bool lengthen(struct runs *runs, struct run *run, struct run *next)
{
    const struct stride *a = &run->stride, *b = &next->stride;
    uint64_t step = b->base - stride_at(a, a->count - 1), count;
    if (a->width != b->width || b->base <= run->interval.range.last ||
        (a->count > 1 && a->step != step) || (b->count > 1 && b->step != step) ||
        __builtin_add_overflow(a->count, b->count, &count))
        return false;
    for (size_t i = 0; i < run_visit_count(run); i++) {
        const struct visit *first = run_visit(run, i), *second = run_visit(next, i);
        uint64_t slope = slope_between(run, next, i);
        if ((a->count > 1 && first->slope != slope) || (b->count > 1 && second->slope != slope) ||
            (slope && !(is_over(&runs->nest, first) && is_over(&runs->nest, second))))
            return false;
    }
    for (size_t i = 0; i < run_visit_count(run); i++) {
        uint64_t slope = slope_between(run, next, i);
        if (slope && i > 0 && !sd3i_readers_own(&run->readers, run->readers->count))
            runs_out_of_memory(runs);
        run_visit(run, i)->slope = slope;
    }
    sd3i_runs_reshape(runs, run, stride_of(a->base, step, count, a->width));
    return true;
}

struct merging {
    struct runs *runs;
    struct range range; /* The runs in `found` are all that meet it. */
    bool is_global;
};

/* The run stays listed, with no elements, until the pass reaches it. */
static void retire(const struct merging *merging, struct run *run)
{
    struct runs *runs = merging->runs;
    uint64_t bit;
    if (merging->is_global && runs->absorbed.count) {
        uint64_t *word = runs_absorbed_word(runs, run->stride.base, &bit);
        *word |= bit;
    }
    sd3i_runs_detach(runs, run);
    run->stride.count = 0;
}

static bool absorb(const struct merging *merging, struct run *run, struct run *next,
                   bool (*join)(struct runs *, struct run *, struct run *))
{
    if (!next || next->stride.count == 0 || !same_visitors(run, next) ||
        !join(merging->runs, run, next))
        return false;
    merging->runs->merges++;
    retire(merging, next);
    return true;
}

/* The listed run, if any, that starts so far after this one. */
static struct run *listed_after(const struct merging *merging, const struct run *run,
                                uint64_t bytes)
{
    uint64_t base = run->stride.base + bytes;
    return base > run->stride.base && base >= merging->range.first && base <= merging->range.last
               ? runs_at(merging->runs, base)
               : NULL;
}

static void widen_run(const struct merging *merging, struct run **listed, size_t after)
{
    (void)after;
    while (absorb(merging, *listed, listed_after(merging, *listed, (*listed)->stride.width), widen))
        continue;
}

static bool is_alike(struct run *run, struct run *other)
{
    return other && other->stride.count > 0 && other->stride.width == run->stride.width &&
           same_visitors(run, other);
}

/* How many elements like a single one follow it at the step that leads to `next`, up to a point. */
static uint64_t count_alike(const struct merging *merging, struct run *run, struct run *next)
{
    uint64_t step = next->stride.base - run->stride.base, count = 0;
    while (is_alike(run, next) && (next->stride.count == 1 || next->stride.step == step)) {
        count += next->stride.count;
        if (count >= CONVINCING_COUNT)
            return CONVINCING_COUNT;
        next = listed_after(merging, next, next->stride.count * step);
    }
    return count;
}

/* A single element has no step yet. Its successor may lie beyond the other fields of a struct,
   but not beyond a row: columns would be in the way of every search. Nor need it be the nearest
   that fits: the instructions of an unrolled loop take turns, each with a few elements. */
static void choose_step(const struct merging *merging, struct run **listed, size_t after)
{
    struct run *run = *listed, *best = NULL;
    size_t last = 0;
    for (uint64_t most = 0; last < min_u64(after, MOST_FIELDS) && most < CONVINCING_COUNT;) {
        struct run *next = listed[++last];
        if (last > 1 && next->stride.base - run->stride.base > LARGEST_STRUCT)
            break;
        uint64_t count = count_alike(merging, run, next);
        best = count > most ? next : best;
        most = max_u64(count, most);
    }
    if (!best || absorb(merging, run, best, lengthen))
        return;
    for (size_t i = 1; run->stride.count == 1 && i <= min_u64(after, MOST_FIELDS); i++)
        if (i == 1 || listed[i]->stride.base - run->stride.base <= LARGEST_STRUCT)
            absorb(merging, run, listed[i], lengthen);
}

static void lengthen_run(const struct merging *merging, struct run **listed, size_t after)
{
    struct run *run = *listed;
    if (run->stride.count == 1)
        choose_step(merging, listed, after);
    while (run->stride.count > 1 &&
           absorb(merging, run, listed_after(merging, run, run->stride.count * run->stride.step),
                  lengthen))
        continue;
}

/* One pass over the runs in `found`, which it leaves listing the survivors. */
static void merge_listed(const struct merging *merging,
                         void (*grow)(const struct merging *, struct run **, size_t))
{
    run_list *found = &merging->runs->found;
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        sd3i_run_simplify(merging->runs, found->items[i]);
    for (size_t i = 0; i < found->count; i++) {
        struct run *run = found->items[i];
        if (run->stride.count > 0 && !run_has_writer(run) && readers_count(run->readers) == 0)
            retire(merging, run);
        if (run->stride.count == 0) {
            sd3i_run_free(run);
            continue;
        }
        grow(merging, &found->items[i], found->count - i - 1);
        found->items[kept++] = run;
    }
    found->count = kept;
}

/* Returns how many runs there were. */
static size_t merge_within(struct merging merging)
{
    sd3i_runs_search(merging.runs, merging.range, SIZE_MAX);
    size_t before = merging.runs->found.count;
    if (!merging.runs->records.status) {
        merge_listed(&merging, widen_run);
        merge_listed(&merging, lengthen_run);
    }
    return before;
}

static void merge_runs(struct runs *runs)
{
    size_t words = min_u64(runs->count / RUNS_PER_WORD, UINT32_MAX);
    if (!ARRAY_RESERVE(runs->absorbed, words + 1)) {
        runs_out_of_memory(runs);
        return;
    }
    runs->absorbed.count = words;
    memset(runs->absorbed.items, 0, words * sizeof *runs->absorbed.items);
    merge_within((struct merging){runs, {0, UINT64_MAX}, true});
    runs->effort = runs->regrets = 0;
    runs->count_after_merge = runs->count;
}

bool sd3i_note_crossings(struct runs *runs, const struct touch *touches, size_t touched,
                         size_t looked)
{
    size_t idle = 0;
    for (size_t i = 0; i < touched; i++) {
        struct run *run = touches[i].run;
        run->crossings = touched > FEW_TOUCHED ? run->crossings + 1 : 0;
        idle += run->crossings >= CROSSINGS_TO_MERGE;
    }
    if (idle <= touched / 2 && looked <= FEW_LOOKED_AT + 2 * touched)
        return false;
    runs->patience -= min_u64(runs->patience, max_u64(touched, looked));
    return runs->patience == 0;
}

void sd3i_merge_within(struct runs *runs, struct range extent)
{
    size_t before = merge_within((struct merging){runs, extent, false});
    if (runs->found.count > before / 4 * 3)
        runs->patience = PATIENCE * before;
}

bool sd3i_merge_if_earned(struct runs *runs)
{
    if (runs->effort < runs->count)
        return false;
    merge_runs(runs);
    return true;
}

static bool redate_to_levels(void *context, struct interval *interval)
{
    struct nest *nest = context;
    struct run *run = (struct run *)interval;
    size_t count = 1;
    if (run->readers && run->readers->redated <= nest->collections) {
        run->readers->redated = nest->collections + 1;
        count = run_visit_count(run);
    }
    for (size_t i = 0; i < count; i++)
        run_visit(run, i)->node = nest_resolve(nest, run_visit(run, i));
    return true;
}

bool sd3i_prepare_runs(struct runs *runs)
{
    if (runs->count >= FIRST_TIDY + runs->tidy_at) {
        /* A program that keeps making the same cuts is left with them. */
        if (runs->count_after_merge + 2 * runs->regrets < runs->count)
            merge_runs(runs);
        runs->tidy_at = 2 * runs->count;
    }
    if (runs->nest.nodes.count > FEW_NODES + 2 * (runs->count + nest_depth(&runs->nest))) {
        sd3i_interval_search(runs->tree, (struct range){0, UINT64_MAX}, redate_to_levels,
                             &runs->nest);
        sd3i_nest_drop_finished(&runs->nest);
    }
    if (!sd3i_nest_name_levels(&runs->nest))
        runs_out_of_memory(runs);
    return !runs->records.status;
}
