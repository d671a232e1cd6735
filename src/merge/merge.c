/* merge.c - sorting the parts into runs, and the order of a merge's stages. */
#include "advice/advice.h"
#include "merge/hearsay.h"
#include "merge/merger.h"
#include "resources/account.h"

#include <inttypes.h>
#include <stdlib.h>

static bool add_totals(struct merger *merger)
{
    sd3_profile *profile = merger->profile;
    profile->cores = merger->parts->profile->cores;
    profile->complete = profile->has_states = merger->keeps_nests = true;
    FOR_EACH_PART (part, merger) {
        profile->complete &= part->profile->complete;
    }
    FOR_EACH_TALLIED (part, merger) {
        const sd3_profile *from = part->profile;
        add_up(&profile->work, from->work);
        add_up(&profile->accesses, from->accesses);
        profile->threads = (uint32_t)max_u64(profile->threads, from->threads);
        profile->has_gaps |= from->has_gaps;
        profile->has_states &= from->has_states;
        merger->keeps_nests &= from->regions && from->locality && from->evidence;
        merger->evidence->ran_untraced_code |= from->evidence && from->evidence->ran_untraced_code;
    }

    const sd3_profile *first = merger->parts->profile;
    sd3_assumption *assumptions = NEW_ITEMS(merger, sd3_assumption, first->assumption_count);
    profile->assumptions = assumptions;
    profile->assumption_count = first->assumption_count;
    for (size_t i = 0; assumptions && i < first->assumption_count; i++) {
        assumptions[i] = (sd3_assumption){first->assumptions[i].kind, first->assumptions[i].name};
        if (!sd3i_profile_own_text(profile, &assumptions[i].name))
            return false;
    }
    return assumptions;
}

static bool add_inputs(struct merger *merger)
{
    size_t count = 0;
    FOR_EACH_TALLIED (part, merger) {
        part->first_input = (uint32_t)count;
        count += max_u64(part->profile->input_count, merger->adds_runs);
    }
    if (count > SD3_MAX_INPUTS)
        return sd3i_refuse_merge(merger, SD3_E_LIMIT, "there are more than %u inputs",
                                 SD3_MAX_INPUTS);
    sd3_input *inputs = NEW_ITEMS(merger, sd3_input, count);
    if (!inputs)
        return false;
    FOR_EACH_TALLIED (part, merger) {
        const sd3_profile *from = part->profile;
        if (merger->adds_runs)
            inputs[part->first_input] =
                (sd3_input){part->name, from->complete, from->work, from->accesses};
        for (size_t i = 0; i < from->input_count; i++)
            inputs[part->first_input + i] = from->inputs[i];
    }
    merger->profile->inputs = count ? inputs : NULL;
    merger->profile->input_count = count;
    for (size_t i = 0; i < count; i++)
        if (!sd3i_profile_own_text(merger->profile, &inputs[i].name))
            return false;
    return true;
}

static bool run_stages(struct merger *merger)
{
    merger->profile->evidence = merger->evidence = NEW_ITEMS(merger, sd3_evidence, 1);
    return merger->evidence && sd3i_admit_parts(merger) && add_totals(merger) &&
           add_inputs(merger) && sd3i_match_places(merger) && sd3i_merge_loops(merger) &&
           sd3i_merge_variables(merger) && sd3i_merge_dependences(merger) &&
           sd3i_merge_tree(merger) && sd3i_merge_openmp_facts(merger) &&
           sd3i_merge_regions(merger) &&
           (!merger->keeps_nests || (sd3i_merge_calls(merger) && sd3i_merge_locality(merger))) &&
           !merger->files.texts.out_of_memory && sd3i_advise(merger->profile) &&
           sd3i_repeat_hearsay(merger) && sd3i_merge_unexecuted(merger) &&
           !merger->files.texts.out_of_memory;
}

static sd3_status combine(const sd3_named_profile *named, size_t count, bool adds_runs,
                          sd3_profile **merged, sd3_problem *problem)
{
    struct merger merger = {.parts = calloc(count + 1, sizeof(struct part)),
                            .tallied = adds_runs ? (uint32_t)count : 1,
                            .adds_runs = adds_runs,
                            .profile = sd3_profile_create(),
                            .problem = problem};
    for (uint32_t i = 0; merger.parts && i < count; i++)
        merger.parts[merger.part_count++] = (struct part){named[i].profile, named[i].name, i};
    bool done = merger.parts && merger.profile && run_stages(&merger);

    for (uint32_t i = 0; i < merger.part_count; i++)
        for (size_t kind = 0; kind < PLACE_KINDS; kind++)
            free(merger.parts[i].ids[kind]);
    free(merger.parts);
    free(merger.pieces.items);
    free(merger.loop_parts.items);
    sd3i_files_destroy(&merger.files);
    if (done) {
        *merged = merger.profile;
        return SD3_OK;
    }
    sd3_profile_destroy(merger.profile);
    return merger.status ? merger.status : SD3_E_MEMORY;
}

/* The parts as they are sorted into runs. */
struct sorting {
    const sd3_named_profile *parts;
    size_t count;
    sd3_named_profile *by_run; /* Those of the run at hand, its lowest shard first. */
    sd3_named_profile *runs;
    sd3_profile **joined; /* Of the runs that came as shards. */
    size_t run_count;
    sd3_problem *problem;
};

/* The runs keep the order in which they first come. Keys are (that place, lowest shard). */
static bool sort_by_run(struct sorting *sorting, pieces *order)
{
    struct seen {
        uint64_t fingerprint;
        sd3_ref first;
    };
    struct ledger runs = {sizeof(struct seen)};
    bool done = true;
    for (uint32_t i = 0; done && i < sorting->count; i++) {
        const sd3_shards *shards = sorting->parts[i].profile->shards;
        struct seen alone = {0},
                    *seen =
                        shards ? ledger_at(&runs, &shards->fingerprint, sizeof(uint64_t)) : &alone;
        if (seen && !seen->first)
            seen->first = SD3_REF(i);
        done = seen && ARRAY_PUSH(*order, (struct piece){seen->first, .item = &sorting->parts[i],
                                                         .tag = shards && shards->present_count
                                                                    ? shards->present[0]
                                                                    : 0});
    }
    sd3i_ledger_destroy(&runs);
    sorting->run_count = sd3i_sort_pieces(order);
    return done;
}

static sd3_status refuse_partial_run(const struct sorting *sorting, size_t run)
{
    const sd3_named_profile *partial = &sorting->runs[run];
    const sd3_named_profile *other = &sorting->runs[run ? 0 : 1];
    const sd3_shards *shards = partial->profile->shards;
    struct merger refusing = {.problem = sorting->problem};
    if (sorting->joined[other - sorting->runs])
        sd3i_refuse_merge(&refusing, SD3_E_MISMATCH,
                          "%s and %s are shards of different runs: they saw different events, or "
                          "differ in --thread, --nests or --states",
                          partial->name, other->name);
    else
        sd3i_refuse_merge(&refusing, SD3_E_MISMATCH,
                          "%s is a whole run, but the run of %s has only %zu of its %" PRIu32
                          " shards",
                          other->name, partial->name, shards->present_count, shards->count);
    return refusing.status;
}

static sd3_status merge_sorted(struct sorting *sorting, const pieces *order, sd3_profile **merged)
{
    size_t run = 0;
    FOR_EACH_GROUP (group, order) {
        const sd3_named_profile *first = group.first->item;
        size_t count = (size_t)(group.end - group.first);
        for (size_t i = 0; i < count; i++)
            sorting->by_run[i] = *(const sd3_named_profile *)group.first[i].item;
        if (sorting->run_count == 1)
            return combine(sorting->by_run, count, false, merged, sorting->problem);
        sorting->runs[run] = *first;
        if (first->profile->shards) {
            sd3_status status =
                combine(sorting->by_run, count, false, &sorting->joined[run], sorting->problem);
            if (status)
                return status;
            sorting->runs[run].profile = sorting->joined[run];
        }
        run++;
    }
    for (size_t i = 0; i < run; i++)
        if (sorting->runs[i].profile->shards)
            return refuse_partial_run(sorting, i);
    return combine(sorting->runs, sorting->run_count, true, merged, sorting->problem);
}

static sd3_status merge_parts(const sd3_named_profile *parts, size_t count, sd3_profile **merged,
                              sd3_problem *problem)
{
    struct sorting sorting = {parts,
                              count,
                              calloc(count, sizeof *parts),
                              calloc(count, sizeof *parts),
                              (sd3_profile **)calloc(count, sizeof(sd3_profile *)),
                              .problem = problem};
    pieces order = {0};
    sd3_status status =
        sorting.by_run && sorting.runs && sorting.joined && sort_by_run(&sorting, &order)
            ? merge_sorted(&sorting, &order, merged)
            : SD3_E_MEMORY;
    for (size_t i = 0; sorting.joined && i < count; i++)
        sd3_profile_destroy(sorting.joined[i]);
    free((void *)sorting.joined);
    free(sorting.runs);
    free(sorting.by_run);
    free(order.items);
    return status;
}

sd3_status sd3_merge_profiles(const sd3_named_profile *parts, size_t count, sd3_profile **merged,
                              sd3_problem *problem)
{
    WITH_ACCOUNT(NULL);
    struct merger refusing = {.problem = problem};
    if (merged)
        *merged = NULL;
    if (problem)
        problem->text[0] = '\0';
    bool is_given = parts && count && merged;
    for (size_t i = 0; is_given && i < count; i++)
        is_given = parts[i].profile && parts[i].name;
    if (!is_given)
        sd3i_refuse_merge(&refusing, SD3_E_ARGUMENT,
                          "a merge needs profiles, their names, and a place for the result");
    else if (count > SD3_MAX_INPUTS)
        sd3i_refuse_merge(&refusing, SD3_E_LIMIT, "there are more than %u profiles",
                          SD3_MAX_INPUTS);
    else if ((refusing.status = merge_parts(parts, count, merged, problem)) == SD3_E_MEMORY)
        sd3i_refuse_merge(&refusing, SD3_E_MEMORY, "%s", sd3_status_text(SD3_E_MEMORY));
    return refusing.status;
}
