#include "engine/runs/runs.h"

#include <stdlib.h>

bool sd3i_runs_init(struct runs *runs)
{
    *runs = (struct runs){0};
    return sd3i_records_init(&runs->records) && sd3i_nest_init(&runs->nest);
}

void sd3i_run_free(struct run *run)
{
    free(run->readers.items);
    free(run);
}

static void free_subtree(struct interval *tree)
{
    if (!tree)
        return;
    free_subtree(tree->child[0]);
    free_subtree(tree->child[1]);
    sd3i_run_free((struct run *)tree);
}

void sd3i_runs_destroy(struct runs *runs)
{
    free_subtree(runs->tree);
    sd3i_nest_destroy(&runs->nest);
    sd3i_records_destroy(&runs->records);
    free((void *)runs->found.items);
    free(runs->kept_span.items);
}

static struct run **recent_at(struct runs *runs, uint64_t base)
{
    return &runs->recent[hash_u64(base) >> (64 - RECENT_RUNS_ORDER)];
}

struct run *sd3i_runs_at(struct runs *runs, uint64_t base)
{
    struct run **recent = recent_at(runs, base);
    if (*recent && (*recent)->stride.base == base)
        return *recent;
    struct run *run = (struct run *)sd3i_interval_from(runs->tree, base);
    if (!run || run->stride.base != base)
        return NULL;
    return *recent = run;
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

static void attach(struct runs *runs, struct run *run)
{
    run->interval.range = stride_extent(&run->stride);
    sd3i_interval_insert(&runs->tree, &run->interval);
    runs->count++;
}

void sd3i_runs_detach(struct runs *runs, struct run *run)
{
    *recent_at(runs, run->interval.range.first) = NULL;
    sd3i_interval_remove(&runs->tree, &run->interval);
    runs->count--;
}

void sd3i_runs_reshape(struct runs *runs, struct run *run, struct stride stride)
{
    struct range extent = stride_extent(&stride);
    run->stride = stride;
    if (extent.first != run->interval.range.first || extent.last != run->interval.range.last) {
        sd3i_runs_detach(runs, run);
        attach(runs, run);
    }
}

static bool inherit(struct run *run, const struct run *parent)
{
    struct embedding embedding = {0};
    sd3i_stride_embed(&run->stride, &parent->stride, &embedding);
    run->writer = visit_of_piece(&parent->writer, &run->stride, embedding);
    if (!ARRAY_RESERVE(run->readers, parent->readers.count))
        return false;
    for (size_t i = 0; i < parent->readers.count; i++)
        run->readers.items[i] = visit_of_piece(&parent->readers.items[i], &run->stride, embedding);
    run->readers.count = parent->readers.count;
    return true;
}

struct run *sd3i_runs_add(struct runs *runs, const struct stride *stride, const struct run *parent)
{
    struct run *run = malloc(sizeof *run);
    if (run)
        *run = (struct run){.stride = *stride, .writer = NO_WRITER};
    if (!run || (parent && !inherit(run, parent))) {
        free(run);
        runs_out_of_memory(runs);
        return NULL;
    }
    attach(runs, run);
    runs->effort++;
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

/* Numbers scopes as a timeline numbers its spans, from 1 so that 0 can mean none. */
static uint32_t span_of(struct nest *nest, struct visit *visit, uint64_t present)
{
    uint32_t level = sd3i_nest_resolve(nest, visit);
    uint64_t current = level == nest_depth(nest) ? present : nest->levels.items[level].iteration;
    return 2 * level + 1 + (visit->iteration == current);
}

void sd3i_run_thin_readers(struct runs *runs, struct run *run, uint64_t present)
{
    struct visit *readers = run->readers.items;
    size_t kept = run->readers.count;
    for (size_t i = run->readers.count; i-- > 0;) {
        uint32_t span = span_of(&runs->nest, &readers[i], present);
        uint32_t *kept_span = &runs->kept_span.items[readers[i].site];
        if (*kept_span != span)
            readers[--kept] = readers[i];
        *kept_span = span;
    }

    run->readers.count -= kept;
    for (size_t i = 0; i < run->readers.count; i++) {
        readers[i] = readers[kept + i];
        runs->kept_span.items[readers[i].site] = 0;
    }
}

void sd3i_run_simplify(struct runs *runs, struct run *run)
{
    sd3i_nest_resolve(&runs->nest, &run->writer);
    sd3i_run_thin_readers(runs, run, runs->nest.top->iteration);

    uint64_t bytes;
    if (run->stride.width != run->stride.step ||
        __builtin_mul_overflow(run->stride.count, run->stride.width, &bytes))
        return;
    for (size_t i = 0; i < run_visit_count(run); i++)
        if (run_visit(run, i)->slope)
            return;
    run->stride = stride_of(run->stride.base, 0, 1, bytes);
}
