#include "advice/openmp.h"

#include "advice/openmp_trial.h"

#include <stdlib.h>
#include <string.h>

static const sd3_finding undecided = {.outcome = SD3_UNDECIDED};

static int compare_pragmas(const void *a, const void *b)
{
    const sd3_pragma *x = a, *y = b;
    int order = strcmp(x->file ? x->file : "", y->file ? y->file : "");
    if (order)
        return order;
    return x->line != y->line ? compare_u64(x->line, y->line) : compare_u64(x->id, y->id);
}

/* Returns how many of the loops that ran start where the range does. */
static size_t find_loop(const sd3_profile *profile, const sd3_openmp_info *range,
                        const sd3_loop **found)
{
    sd3_openmp_info start = *range;
    start.end_line = start.line;
    start.end_column = start.column;
    size_t count = 0;
    for (const sd3_loop *loop = profile->loops; loop < profile->loops + profile->loop_count; loop++)
        if (sd3i_is_in_range(&start, loop->info.file, loop->info.line, loop->info.column)) {
            *found = loop;
            count++;
        }
    return count;
}

static bool find_loops(struct trial *trial)
{
    FOR_EACH_FACT(fact, trial->own)
    {
        if (fact->info.kind != SD3_OPENMP_LOOP)
            continue;
        trial->text = trial->text ? trial->text : &fact->info;
        const sd3_loop *loop;
        size_t count = find_loop(trial->evidence->profile, &fact->info, &loop);
        if (count != 1) {
            sd3i_find(trial, undecided,
                      count ? "several loops have the place of its loop, as in one macro"
                      : trial->evidence->profile->has_gaps ? "its loop was not watched"
                                                           : "its loop did not run");
            return false;
        }
        trial->out_of_memory |= !ARRAY_PUSH(trial->loops, loop);
    }
    if (!trial->text)
        sd3i_find(trial, undecided, "it applies to transformed loops");
    return trial->loops.count > 0;
}

static void mark_inner_loops(const struct trial *trial, bool *inside)
{
    const sd3_profile *profile = trial->evidence->profile;
    inside[trial->loops.items[0]->id] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < profile->loop_count; i++) {
            uint32_t id = profile->loops[i].id;
            const sd3_loop_evidence *ran = &profile->evidence->loops[i];
            for (size_t k = 0; k < ran->parent_count && !inside[id]; k++)
                if (inside[ran->parents[k]])
                    inside[id] = grew = true;
        }
    }
}

static void try_run(struct trial *trial)
{
    bool too_short = true;
    for (size_t i = 0; i < trial->loops.count; i++) {
        too_short &= trial->loops.items[i]->too_short;
        if (trial->loops.items[i]->coverage != SD3_WATCHED) {
            sd3i_find(trial, undecided, "its loop was only partly watched");
            return;
        }
    }
    if (!sd3_profile_is_whole(trial->evidence->profile))
        sd3i_find(trial, undecided, "the profile is incomplete");
    if (too_short) {
        sd3i_find(trial, undecided, "its loop never had two iterations");
        return;
    }
    if (trial->pragma->flags & SD3_OPENMP_OPAQUE)
        trial->doubt = "`ordered` with `depend` may allow it";
    trial->inside = calloc(loop_id_limit(trial->evidence->profile), sizeof *trial->inside);
    if (!trial->inside) {
        trial->out_of_memory = true;
        return;
    }
    mark_inner_loops(trial, trial->inside);
    sd3i_try_copies(trial);
    sd3i_try_conflicts(trial);
}

static bool conclude(const struct trial *trial, sd3_pragma *pragma)
{
    sd3_profile *profile = trial->evidence->profile;
    sd3_finding *findings = sd3_profile_allocate(profile, trial->findings.count, sizeof *findings);
    if (!findings)
        return false;
    *pragma = (sd3_pragma){.id = trial->own.begin->id,
                           .text = trial->pragma->name,
                           .file = trial->pragma->file,
                           .line = trial->pragma->line,
                           .loop = trial->loops.count ? SD3_REF(trial->loops.items[0]->id) : 0,
                           .findings = findings};
    for (sd3_outcome outcome = SD3_REFUTED; outcome > SD3_CONFIRMED; outcome--)
        for (size_t i = 0; i < trial->findings.count; i++)
            if (trial->findings.items[i].outcome == outcome)
                findings[pragma->finding_count++] = trial->findings.items[i];
    pragma->outcome = pragma->finding_count ? findings[0].outcome : SD3_CONFIRMED;
    return sd3i_profile_own_text(profile, &pragma->text) &&
           sd3i_profile_own_text(profile, &pragma->file);
}

static bool check_pragma(const struct evidence *evidence, struct facts ranges, struct facts own,
                         sd3_pragma *pragma)
{
    struct trial trial = {evidence, ranges, own, &own.begin->info};
    if (find_loops(&trial))
        try_run(&trial);
    bool done = !trial.out_of_memory && conclude(&trial, pragma);
    free((void *)trial.loops.items);
    free(trial.findings.items);
    free(trial.inside);
    return done;
}

static bool check_all(const struct evidence *evidence, struct facts all, sd3_pragma *pragmas)
{
    struct facts ranges = {all.begin, all.begin};
    while (ranges.end < all.end && stands_alone(ranges.end))
        ranges.end++;
    for (struct facts own = {ranges.end, ranges.end}; own.end < all.end; own.begin = own.end) {
        while (own.end < all.end && own.end->id == own.begin->id)
            own.end++;
        if (own.begin->info.kind == SD3_OPENMP_PRAGMA &&
            !check_pragma(evidence, ranges, own, &pragmas[evidence->profile->pragma_count++]))
            return false;
    }
    return true;
}

bool sd3i_check_pragmas(const struct evidence *evidence)
{
    sd3_profile *profile = evidence->profile;
    size_t count = profile->evidence->fact_count;
    if (count == 0)
        return true;
    const sd3_openmp_fact *facts = profile->evidence->facts;
    sd3_pragma *pragmas = sd3_profile_allocate(profile, count, sizeof *pragmas);
    profile->pragmas = pragmas;
    if (!pragmas || !check_all(evidence, (struct facts){facts, facts + count}, pragmas))
        return false;
    qsort(pragmas, profile->pragma_count, sizeof *pragmas, compare_pragmas);
    return true;
}
