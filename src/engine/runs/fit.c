#include "engine/runs/fit.h"

#include "engine/runs/gcd.h"
#include "engine/runs/merge.h"
#include "resources/account.h"

/* Costs, in units of about half of what one access costs in the point table. Bytes that fall to
   that table stay there, so a stream is first given the benefit of the doubt. */
enum {
    UNITS_OF_CREDIT = 2,
    COST_OF_LOOK = 1,
    COST_OF_RUN = 8,
    ALLOWED_A_WORD = 2,
    ALLOWED_A_STREAM = 256,
    /* Runs take far more memory than cells, so a long stream may not spend all that on new ones. */
    NEW_RUNS_A_STREAM = 32768,
    ALLOWANCE_PER_NEW_RUN = 1024
};

void sd3i_fitter_destroy(struct fitter *fitter)
{
    sd3i_free(fitter->sweeps.items);
    sd3i_free(fitter->touches.items);
    sd3i_free(fitter->cut.pieces.items);
    sd3i_free(fitter->bare.items);
}

/* Functions that return false have run out of allowance, or of memory. */
static bool pay(struct fitter *fitter, uint64_t cost)
{
    if (cost > fitter->allowance)
        return false;
    fitter->allowance -= cost;
    fitter->paid += cost;
    return true;
}

static bool cut_and_pay(struct fitter *fitter, struct runs *runs, const struct stride *whole,
                        const struct stride *knife)
{
    size_t most = min_u64(fitter->allowance / COST_OF_RUN,
                          fitter->most_runs - min_u64(fitter->most_runs, runs->count));
    sd3_status status = sd3i_cut(&fitter->cut, whole, knife, most);
    if (status == SD3_E_MEMORY)
        runs_out_of_memory(runs);
    return !status && pay(fitter, fitter->cut.pieces.count * COST_OF_RUN);
}

static bool add_touch(struct fitter *fitter, struct runs *runs, const struct sweep *sweep,
                      struct run *run, struct embedding embedding)
{
    struct touch touch = sweep->touch;
    touch.run = run;
    touch.visit = visit_of_piece(&touch.visit, &run->stride, embedding);
    if (!ARRAY_PUSH(fitter->touches, touch))
        runs_out_of_memory(runs);
    return pay(fitter, COST_OF_RUN);
}

static bool split_run(struct fitter *fitter, struct runs *runs, struct run *run,
                      const struct stride *knife)
{
    if (!cut_and_pay(fitter, runs, &run->stride, knife))
        return false;
    const struct stride *front = NULL;
    for (size_t i = 0; i < fitter->cut.pieces.count; i++) {
        const struct stride *piece = &fitter->cut.pieces.items[i].stride;
        if (piece->base == run->stride.base)
            front = piece;
        else
            sd3i_runs_add(runs, piece, run);
    }
    sd3i_runs_shorten(runs, run, front);
    runs->splits += fitter->cut.pieces.count > 1;
    return true;
}

/* Leaves in `found` the runs that share a byte with the stride. */
static bool find_meeting_runs(struct fitter *fitter, struct runs *runs, const struct stride *stride)
{
    if (!sd3i_runs_search(runs, stride_extent(stride), fitter->allowance / COST_OF_LOOK))
        return false;
    fitter->looked = max_u64(fitter->looked, runs->found.count);
    size_t met = 0;
    for (size_t i = 0; i < runs->found.count; i++)
        if (strides_meet(&runs->found.items[i]->stride, stride))
            runs->found.items[met++] = runs->found.items[i];
    pay(fitter, runs->found.count * COST_OF_LOOK);
    runs->found.count = met;
    return met <= fitter->allowance / COST_OF_RUN;
}

/* Takes one run's bytes out of the bare parts. Those before `*passed` lie below every later run. */
static bool cover(struct fitter *fitter, struct runs *runs, const struct stride *run,
                  size_t *passed)
{
    for (size_t i = fitter->bare.count; i-- > *passed;) {
        struct stride part = fitter->bare.items[i];
        if (!pay(fitter, COST_OF_LOOK))
            return false;
        if (!strides_meet(&part, run))
            continue;
        if (!cut_and_pay(fitter, runs, &part, run))
            return false;
        fitter->bare.items[i] = fitter->bare.items[--fitter->bare.count];
        for (size_t k = 0; k < fitter->cut.pieces.count; k++) {
            const struct cut_piece *piece = &fitter->cut.pieces.items[k];
            if (!piece->inside && !ARRAY_PUSH(fitter->bare, piece->stride))
                runs_out_of_memory(runs);
        }
    }
    for (size_t i = *passed; i < fitter->bare.count; i++) {
        struct stride part = fitter->bare.items[i];
        if (stride_extent(&part).last < run->base) {
            fitter->bare.items[i] = fitter->bare.items[*passed];
            fitter->bare.items[(*passed)++] = part;
        }
    }
    return true;
}

/* Makes blank runs for the sweep's bytes that have no past. The runs in `found` have the rest. */
static bool touch_bare_parts(struct fitter *fitter, struct runs *runs, const struct sweep *sweep)
{
    size_t passed = 0;
    fitter->bare.count = 0;
    if (!ARRAY_PUSH(fitter->bare, sweep->stride))
        runs_out_of_memory(runs);
    for (size_t i = 0; i < runs->found.count; i++)
        if (!cover(fitter, runs, &runs->found.items[i]->stride, &passed))
            return false;

    for (size_t i = 0; i < fitter->bare.count; i++) {
        struct run *run = sd3i_runs_add(runs, &fitter->bare.items[i], NULL);
        struct embedding embedding = {0};
        sd3i_stride_embed(&fitter->bare.items[i], &sweep->stride, &embedding);
        if (!run || !add_touch(fitter, runs, sweep, run, embedding))
            return false;
    }
    return true;
}

static __uint128_t bytes_in(const struct stride *stride)
{
    return (__uint128_t)stride->count * stride->width;
}

/* Touches the runs under a sweep, or cuts those that stick out and sets `changed`. */
static bool fit_by_search(struct fitter *fitter, struct runs *runs, const struct sweep *sweep,
                          bool may_simplify)
{
    const struct stride *stride = &sweep->stride;
    if (!find_meeting_runs(fitter, runs, stride))
        return false;

    __uint128_t covered = 0;
    bool whole = true;
    for (size_t i = 0; i < runs->found.count; i++) {
        struct run *run = runs->found.items[i];
        struct embedding embedding;
        if (sd3i_stride_embed(&run->stride, stride, &embedding)) {
            covered += bytes_in(&run->stride);
            if (!add_touch(fitter, runs, sweep, run, embedding))
                return false;
            continue;
        }
        if (may_simplify)
            sd3i_run_simplify(runs, run);
        if (!split_run(fitter, runs, run, stride))
            return false;
        whole = false;
        fitter->changed = true;
    }
    return !whole || covered == bytes_in(stride) || touch_bare_parts(fitter, runs, sweep);
}

/* A sweep that has come before finds its elements in a row of runs of its own shape. Following them
   needs no search, and so does not meet the other columns of a matrix. */
static bool fit_sweep(struct fitter *fitter, struct runs *runs, const struct sweep *sweep,
                      bool may_simplify)
{
    const struct stride *stride = &sweep->stride;
    for (uint64_t k = 0; k < stride->count;) {
        struct run *run = runs_at(runs, stride_at(stride, k));
        if (!run || run->stride.width != stride->width || run->stride.count > stride->count - k ||
            (run->stride.count > 1 && run->stride.step != stride->step)) {
            struct sweep rest = {stride_slice(stride, k, stride->count - k), sweep->touch};
            rest.touch.visit =
                visit_of_piece(&sweep->touch.visit, &rest.stride, (struct embedding){k, 1});
            return fit_by_search(fitter, runs, &rest, may_simplify);
        }
        if (!add_touch(fitter, runs, sweep, run, (struct embedding){k, 1}))
            return false;
        k += run->stride.count;
    }
    return true;
}

static uint64_t allowance_from(const struct fitter *fitter, const struct sweep *first)
{
    const struct sweep *end = fitter->sweeps.items + fitter->sweeps.count;
    uint64_t words = 0;
    for (const struct sweep *sweep = first;
         sweep < end && sweep->touch.position == first->touch.position; sweep++)
        words += sweep->stride.count * ((sweep->stride.width - 1) / sizeof(uint64_t) + 1);
    return fitter->loan + ALLOWED_A_STREAM + ALLOWED_A_WORD * words;
}

/*
 * A cut for one sweep may free runs that another has touched, so passes repeat until one cuts
 * nothing. Only the first may simplify, which coarsens runs. Later ones only refine, and a piece of
 * a run that embeds in a sweep embeds in it too, so the passes end.
 */
static const struct sweep *fit_all(struct fitter *fitter, struct runs *runs)
{
    const struct sweep *sweeps = fitter->sweeps.items;
    fitter->changed = true;
    fitter->looked = 0;
    for (unsigned pass = 0; fitter->changed && !runs->records.status; pass++) {
        fitter->changed = false;
        fitter->touches.count = 0;
        for (const struct sweep *sweep = sweeps; sweep < sweeps + fitter->sweeps.count; sweep++) {
            if (sweep == sweeps || sweep->touch.position != sweep[-1].touch.position) {
                fitter->allowance = allowance_from(fitter, sweep);
                fitter->most_runs =
                    runs->count + NEW_RUNS_A_STREAM + fitter->allowance / ALLOWANCE_PER_NEW_RUN;
            }
            if (!fit_sweep(fitter, runs, sweep, pass == 0))
                return sweep;
        }
    }
    return NULL;
}

const struct sweep *sd3i_fit_sweeps(struct fitter *fitter, struct runs *runs, struct credit *credit)
{
    if (fitter->sweeps.count == 0) {
        fitter->touches.count = 0;
        return NULL;
    }
    fitter->loan = fitter->paid = 0;
    uint64_t allowed = fitter->sweeps.count * allowance_from(fitter, fitter->sweeps.items);
    fitter->loan = credit->balance * UNITS_OF_CREDIT;
    const struct sweep *costly = fit_all(fitter, runs);
    if (fitter->paid > allowed)
        credit_spend(credit, (fitter->paid - allowed) / UNITS_OF_CREDIT);
    fitter->loan = 0;
    if (!costly)
        return NULL;
    runs->effort += costly->stride.count;
    return sd3i_merge_if_earned(runs) ? fit_all(fitter, runs) : costly;
}
