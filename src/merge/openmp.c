/* openmp.c - the union of the parts' OpenMP facts. Two pragmas are one if all their facts are. */
#include "merge/merger.h"

#include <stdlib.h>

/* A fact, after those that come before it in its pragma. */
struct known_fact {
    uint32_t key[12];
    const struct part *first_user; /* Of the facts that end here. */
};

/* Returns 1 + its place in `known`, or 0 if memory ran out. */
static uint32_t follow(struct merger *merger, struct ledger *known, const struct part *part,
                       uint32_t before, const sd3_openmp_info *info)
{
    struct texts *texts = &merger->files.texts;
    const uint32_t key[12] = {before,
                              sd3i_find_file(&merger->files, part->number, info->file),
                              sd3i_number_text(texts, info->name),
                              sd3i_number_text(texts, info->detail),
                              info->line,
                              info->column,
                              info->end_line,
                              info->end_column,
                              info->kind,
                              info->value,
                              info->flags};
    struct known_fact *fact = ledger_at(known, key, sizeof key);
    return fact ? (uint32_t)(fact - (struct known_fact *)known->rows) + 1 : 0;
}

static bool copy_facts(struct merger *merger, const struct part *part, const sd3_openmp_fact *first,
                       const sd3_openmp_fact *end)
{
    sd3_evidence *evidence = merger->evidence;
    uint32_t id = evidence->fact_count ? evidence->facts[evidence->fact_count - 1].id + 1 : 0;
    for (const sd3_openmp_fact *from = first; from < end; from++) {
        sd3_openmp_fact *fact = (sd3_openmp_fact *)&evidence->facts[evidence->fact_count++];
        *fact = (sd3_openmp_fact){merger->adds_runs ? id : from->id, from->info};
        fact->info.file = sd3i_merged_file(merger, part, from->info.file);
        if (!sd3i_profile_own_text(merger->profile, &fact->info.name) ||
            !sd3i_profile_own_text(merger->profile, &fact->info.detail))
            return false;
    }
    return true;
}

/* Adds the part's facts that stand alone, or else its pragmas, unless another part has. */
static bool add_new_facts(struct merger *merger, struct ledger *known, const struct part *part,
                          bool alone)
{
    const sd3_evidence *evidence = part->profile->evidence;
    for (size_t first = 0, end = 0; evidence && first < evidence->fact_count; first = end) {
        const sd3_openmp_fact *facts = evidence->facts;
        for (end++; end < evidence->fact_count && !stands_alone(&facts[first]); end++)
            if (facts[end].id != facts[first].id || stands_alone(&facts[end]))
                break;
        if (stands_alone(&facts[first]) != alone)
            continue;
        uint32_t last = 0;
        for (size_t i = first; i < end; i++) {
            last = follow(merger, known, part, last, &facts[i].info);
            if (!last)
                return false;
        }
        struct known_fact *fact = ledger_row(known, last - 1);
        fact->first_user = fact->first_user ? fact->first_user : part;
        if (fact->first_user == part && !copy_facts(merger, part, facts + first, facts + end))
            return false;
    }
    return true;
}

/* Without OpenMP, a loop shares what its pragma would give each thread, and so would refute it. */
static bool check_builds(struct merger *merger)
{
    const struct part **marked_by =
        (const struct part **)calloc(merger->profile->loop_count + 1, sizeof *marked_by);
    if (!marked_by)
        return false;
    FOR_EACH_TALLIED (part, merger)
        for (size_t i = 0; i < part->profile->pragma_count; i++) {
            sd3_ref loop = merged_loop_ref(part, part->profile->pragmas[i].loop);
            if (loop)
                marked_by[loop_to_fill(merger, SD3_REF_ID(loop)) - merger->profile->loops] = part;
        }
    bool agree = true;
    for (size_t i = 0; agree && i < merger->loop_parts.count; i++) {
        const struct piece *piece = &merger->loop_parts.items[i];
        const struct part *other =
            marked_by[loop_to_fill(merger, (uint32_t)piece->major) - merger->profile->loops];
        if (other && !piece->part->profile->pragma_count)
            agree = sd3i_refuse_merge(merger, SD3_E_MISMATCH,
                                      "%s was built with OpenMP, and %s was not", other->name,
                                      piece->part->name);
    }
    free((void *)marked_by);
    return agree;
}

bool sd3i_merge_openmp_facts(struct merger *merger)
{
    if (!check_builds(merger))
        return false;
    size_t count = 0;
    FOR_EACH_TALLIED (part, merger) {
        size_t own = part->profile->evidence ? part->profile->evidence->fact_count : 0;
        /* Its pragmas cannot be checked again, so those of all parts are taken as they are. */
        if (part->profile->pragma_count && !own)
            return true;
        count += own;
    }
    merger->evidence->facts = NEW_ITEMS(merger, sd3_openmp_fact, count);
    struct ledger known = {sizeof(struct known_fact)};
    bool done = merger->evidence->facts;
    for (int alone = 1; alone >= 0; alone--)
        for (uint32_t i = 0; done && i < merger->tallied; i++)
            done = add_new_facts(merger, &known, &merger->parts[i], alone);
    sd3i_ledger_destroy(&known);
    return done;
}
