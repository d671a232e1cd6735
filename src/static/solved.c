#include "static/solved.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static const enum relation SURE[] = {SURE_FLOW, SURE_ANTI, SURE_OUTPUT};
static const enum relation MAY[] = {MAY_FLOW, MAY_ANTI, MAY_OUTPUT};

double sd3i_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static sd3_status solve_direct(struct solved *solved, enum view view, enum solve_method method,
                               sd3_ir_times *times)
{
    struct problem problem = sd3i_sets_problem(&solved->sets, view);
    double start = sd3i_seconds();
    sd3_status status = sd3i_solve_direct(&problem, method, &solved->solutions[view]);
    times->direct += sd3i_seconds() - start;
    return status;
}

static sd3_status solve_transitive(struct solution *solution, sd3_ir_times *times)
{
    double start = sd3i_seconds();
    sd3_status status = solution ? sd3i_solve_transitive(solution) : SD3_OK;
    times->transitive += sd3i_seconds() - start;
    return status;
}

sd3_status sd3i_solved_reach(struct solved *solved, unsigned kinds, enum solve_method method,
                             sd3_ir_times *times)
{
    sd3_status status = SD3_OK;
    if (kinds && !solved->has_direct) {
        solved->has_direct = true;
        status = solve_direct(solved, VIEW_ONE_CALL, method, times);
        if (status == SD3_OK && solved->sets.body->runs_again &&
            solved->sets.views[VIEW_ACROSS].list.count)
            status = solve_direct(solved, VIEW_ACROSS, method, times);
    }
    if (status != SD3_OK || !(kinds & SD3_IR_TRANSITIVE) || solved->has_transitive)
        return status;
    solved->has_transitive = true;
    if (sd3i_solution_count(solved->solutions[VIEW_ONE_CALL], MAY_FLOW))
        status = solve_direct(solved, VIEW_SURE, method, times);
    if (status == SD3_OK)
        status = solve_transitive(solved->solutions[VIEW_ONE_CALL], times);
    if (status == SD3_OK)
        status = solve_transitive(solved->solutions[VIEW_SURE], times);
    return status;
}

void sd3i_solved_free(struct solved *solved)
{
    for (int view = 0; view < VIEWS; view++)
        if (solved->solutions[view])
            sd3i_solution_free(solved->solutions[view]);
    sd3i_sets_free(&solved->sets);
    *solved = (struct solved){0};
}

/* The solution whose chains have no link marked "may". */
static const struct solution *sure_solution(const struct solved *solved)
{
    return solved->solutions[solved->solutions[VIEW_SURE] ? VIEW_SURE : VIEW_ONE_CALL];
}

static void fill(const struct solution *solution, uint32_t source, enum relation relation,
                 uint64_t *row)
{
    sd3i_solution_row(solution, source, RELATION_BIT(relation), ROW_FORWARD, row);
}

void sd3i_solved_row(const struct solved *solved, uint32_t source, unsigned kind,
                     const struct kind_row *row)
{
    const struct solution *one_call = solved->solutions[VIEW_ONE_CALL];
    size_t words = row_words(solved->sets.body);
    if (kind != TRANSITIVE_KIND && solved->solutions[VIEW_ACROSS])
        fill(solved->solutions[VIEW_ACROSS], source, MAY[kind], row->across);
    else
        memset(row->across, 0, words * sizeof *row->across);

    /* `may` has the sure pairs at first. */
    fill(one_call, source, kind == TRANSITIVE_KIND ? TRANSITIVE : MAY[kind], row->all);
    if (kind == TRANSITIVE_KIND)
        fill(sure_solution(solved), source, TRANSITIVE, row->may);
    else
        fill(one_call, source, SURE[kind], row->may);
    for (size_t i = 0; i < words; i++) {
        row->across[i] &= ~(row->all[i] | row->may[i]);
        row->all[i] |= row->may[i] | row->across[i];
        row->may[i] ^= row->all[i];
    }
}

/* Adds the pairs that hold only across calls. Their sources all have an access in that view. */
static bool count_across(const struct solved *solved, uint64_t *counts)
{
    const struct accesses *accesses = &solved->sets.views[VIEW_ACROSS];
    size_t words = row_words(solved->sets.body);
    uint64_t *across = calloc(2 * words, sizeof *across);
    if (!across)
        return false;
    uint64_t *within = across + words;
    for (size_t i = 0; i < accesses->list.count;) {
        uint32_t source = accesses->list.items[i].instruction;
        bool does[2] = {false, false};
        for (; i < accesses->list.count && accesses->list.items[i].instruction == source; i++)
            does[accesses->list.items[i].is_write] = true;
        for (unsigned kind = 0; kind < TRANSITIVE_KIND; kind++) {
            if (!does[MAY[kind] != MAY_ANTI])
                continue;
            fill(solved->solutions[VIEW_ACROSS], source, MAY[kind], across);
            sd3i_solution_row(solved->solutions[VIEW_ONE_CALL], source,
                              RELATION_BIT(SURE[kind]) | RELATION_BIT(MAY[kind]), ROW_FORWARD,
                              within);
            for (size_t word = 0; word < words; word++)
                counts[kind] += (uint64_t)__builtin_popcountll(across[word] & ~within[word]);
        }
    }
    free(across);
    return true;
}

sd3_status sd3i_solved_count(const struct solved *solved, sd3_ir_counts *counts)
{
    const struct solution *one_call = solved->solutions[VIEW_ONE_CALL];
    uint64_t may[TRANSITIVE_KIND] = {0};
    uint64_t all[TRANSITIVE_KIND];
    if (solved->solutions[VIEW_ACROSS] && !count_across(solved, may))
        return SD3_E_MEMORY;
    for (unsigned kind = 0; kind < TRANSITIVE_KIND; kind++) {
        may[kind] += sd3i_solution_count(one_call, MAY[kind]);
        all[kind] = may[kind] + sd3i_solution_count(one_call, SURE[kind]);
    }
    uint64_t chains = sd3i_solution_count(one_call, TRANSITIVE);
    *counts = (sd3_ir_counts){
        solved->sets.body->instructions.count,
        {all[0], all[1], all[2], chains},
        {may[0], may[1], may[2], chains - sd3i_solution_count(sure_solution(solved), TRANSITIVE)},
    };
    return SD3_OK;
}
