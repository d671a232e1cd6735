#include "engine/runs/runs.h"

#include "resources/account.h"

enum {
    FIRST_SHIFT = 64 - 6
};

static size_t bucket_count(const struct runs *runs)
{
    return (UINT64_MAX >> runs->shift) + 1;
}

bool sd3i_runs_init(struct runs *runs, struct share share)
{
    *runs = (struct runs){.shift = FIRST_SHIFT, .share = share};
    runs->buckets = (struct run **)sd3i_calloc(bucket_count(runs), sizeof *runs->buckets);
    return runs->buckets && sd3i_records_init(&runs->records) && sd3i_nest_init(&runs->nest);
}

void sd3i_run_free(struct run *run)
{
    readers_release(run->readers);
    sd3i_free(run);
}

static void free_subtree(struct interval *tree)
{
    if (!tree)
        return;
    free_subtree(tree->child[0]);
    free_subtree(tree->child[1]);
    sd3i_run_free((struct run *)tree);
}

void sd3i_runs_free_all(struct runs *runs)
{
    free_subtree(runs->tree);
    runs->tree = NULL;
}

void sd3i_runs_destroy(struct runs *runs)
{
    sd3i_runs_free_all(runs);
    sd3i_nest_destroy(&runs->nest);
    sd3i_records_destroy(&runs->records);
    sd3i_free((void *)runs->found.items);
    sd3i_free((void *)runs->buckets);
    sd3i_free(runs->absorbed.items);
    sd3i_free(runs->kept_span.items);
}

struct search {
    struct runs *runs;
    size_t most;
};

static bool list_run(void *context, struct interval *interval)
{
    const struct search *search = context;
    if (search->runs->found.count == search->most)
        return false;
    if (!ARRAY_PUSH(search->runs->found, (struct run *)interval))
        runs_out_of_memory(search->runs);
    return true;
}

bool sd3i_runs_search(struct runs *runs, struct range range, size_t most)
{
    runs->found.count = 0;
    return sd3i_interval_search(runs->tree, range, list_run, &(struct search){runs, most});
}

static bool chain(void *runs, struct interval *interval)
{
    struct run *run = (struct run *)interval, **bucket = runs_bucket(runs, run->stride.base);
    run->next_in_bucket = *bucket;
    *bucket = run;
    return true;
}

static void grow_buckets(struct runs *runs)
{
    struct run **grown = (struct run **)sd3i_calloc(4 * bucket_count(runs), sizeof *grown);
    if (!grown) {
        runs_out_of_memory(runs);
        return;
    }
    sd3i_free((void *)runs->buckets);
    runs->buckets = grown;
    runs->shift -= 2;
    sd3i_interval_search(runs->tree, (struct range){0, UINT64_MAX}, chain, runs);
}

static void attach(struct runs *runs, struct run *run)
{
    if (++runs->count > bucket_count(runs) / 2)
        grow_buckets(runs);
    run->interval.range = stride_extent(&run->stride);
    sd3i_interval_insert(&runs->tree, &run->interval);
    chain(runs, &run->interval);
}

void sd3i_runs_detach(struct runs *runs, struct run *run)
{
    struct run **link = runs_bucket(runs, run->stride.base);
    while (*link != run)
        link = &(*link)->next_in_bucket;
    *link = run->next_in_bucket;
    sd3i_interval_remove(&runs->tree, &run->interval);
    runs->count--;
}

void sd3i_runs_reshape(struct runs *runs, struct run *run, struct stride stride)
{
    run->stride = stride;
    if (stride_extent(&stride).last != run->interval.range.last)
        sd3i_interval_resize(runs->tree, &run->interval, stride_extent(&stride).last);
}

/* Makes the visits of a run those of a piece of `whole`. */
static bool narrow_visits(struct run *run, const struct stride *piece, const struct stride *whole)
{
    bool readers_slope = sd3i_readers_have_slopes(run->readers);
    if (!readers_slope && !run->writer.slope)
        return true;
    if (readers_slope && !sd3i_readers_own(&run->readers, run->readers->count))
        return false;
    struct embedding embedding = {0};
    sd3i_stride_embed(piece, whole, &embedding);
    for (size_t i = 0; i < (readers_slope ? run_visit_count(run) : 1); i++)
        *run_visit(run, i) = visit_of_piece(run_visit(run, i), piece, embedding);
    return true;
}

void sd3i_runs_shorten(struct runs *runs, struct run *run, const struct stride *piece)
{
    if (!narrow_visits(run, piece, &run->stride))
        runs_out_of_memory(runs);
    sd3i_runs_reshape(runs, run, *piece);
}

struct run *sd3i_runs_add(struct runs *runs, const struct stride *stride, const struct run *parent)
{
    struct run *run = sd3i_malloc(sizeof *run);
    if (!run) {
        runs_out_of_memory(runs);
        return NULL;
    }
    *run = (struct run){.stride = *stride, .writer = NO_WRITER};
    if (parent) {
        run->writer = parent->writer;
        run->readers = readers_share(parent->readers);
        if (!narrow_visits(run, stride, &parent->stride))
            runs_out_of_memory(runs);
    }
    attach(runs, run);
    runs->effort++;
    uint64_t bit;
    runs->regrets += runs->absorbed.count && (*runs_absorbed_word(runs, stride->base, &bit) & bit);
    return run;
}

void sd3i_runs_remove(struct runs *runs, struct range range, run_part_visitor *visit, void *context)
{
    sd3i_runs_search(runs, range, SIZE_MAX);
    for (size_t i = 0; i < runs->found.count; i++) {
        struct run *run = runs->found.items[i];
        struct stride parts[MOST_CLIPPED_AWAY];
        size_t count = sd3i_stride_clip(&run->stride, range, parts);
        if (count == 0)
            continue;
        for (size_t k = 0; k < count && visit; k++)
            visit(context, run, &parts[k]);

        count = sd3i_stride_clip_away(&run->stride, range, parts);
        runs->splits += count > 0;
        sd3i_runs_detach(runs, run);
        for (size_t k = 0; k < count; k++)
            sd3i_runs_add(runs, &parts[k], run);
        sd3i_run_free(run);
    }
}

void sd3i_run_simplify(struct runs *runs, struct run *run)
{
    nest_resolve(&runs->nest, &run->writer);
    run_thin_readers(runs, run, runs->nest.top->iteration);

    uint64_t bytes;
    if (run->stride.width != run->stride.step ||
        __builtin_mul_overflow(run->stride.count, run->stride.width, &bytes))
        return;
    for (size_t i = 0; i < run_visit_count(run); i++)
        if (run_visit(run, i)->slope)
            return;
    run->stride = stride_of(run->stride.base, 0, 1, bytes);
}
