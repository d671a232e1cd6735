/* diff.c - what changed in each loop from one profile to another. */
#include <sd3/compare.h>

#include "merge/diff_loops.h"
#include "resources/account.h"

#include <sd3/ranking.h>

#include <stdlib.h>

struct owning_diff {
    sd3_diff diff;
    sd3_loop_change *loops;
    const sd3_dependence **dependences;
    const char **edited_files;
};

/* A carried dependence of a pair of loops. */
struct carried {
    uint32_t key[4]; /* The later loop, the type, and the numbers of the sites. */
    bool is_in[SIDES];
};

struct differ {
    struct comparison comparison;
    struct owning_diff *owner;
    sd3_ranking *rankings[SIDES];
    uint32_t *site_numbers[SIDES];
    struct ledger carried;
    const sd3_dependence **next_dependence;
};

static bool prepare_side(struct differ *differ, uint32_t side)
{
    const sd3_profile *profile = differ->comparison.profiles[side];
    uint32_t *numbers = differ->site_numbers[side] =
        calloc(profile->site_count + 1, sizeof *numbers);
    for (size_t i = 0; numbers && i < profile->site_count; i++)
        numbers[i] = sd3i_number_place(&differ->comparison, side, &profile->sites[i], false);
    return numbers && sd3_rank_loops(profile, SD3_DEFAULT_CORES, &differ->rankings[side]) == SD3_OK;
}

static struct carried *find_carried(struct differ *differ, const sd3_loop_change *change,
                                    uint32_t side, const sd3_dependence *dependence)
{
    const sd3_profile *profile = differ->comparison.profiles[side];
    const uint32_t *numbers = differ->site_numbers[side];
    const uint32_t key[4] = {change->after->id, dependence->type,
                             numbers[sd3_find_site(profile, dependence->source) - profile->sites],
                             numbers[sd3_find_site(profile, dependence->sink) - profile->sites]};
    return ledger_at(&differ->carried, key, sizeof key);
}

static bool note_carried(struct differ *differ, const sd3_loop_change *change, uint32_t side)
{
    const sd3_loop *loop = side == BEFORE ? change->before : change->after;
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++) {
        struct carried *carried = find_carried(differ, change, side, &loop->dependences[i]);
        if (!carried)
            return false;
        carried->is_in[side] = true;
    }
    return true;
}

/* Lists those that the other side lacks, and returns their number. All have been noted. */
static size_t list_own(struct differ *differ, const sd3_loop_change *change, uint32_t side)
{
    const sd3_loop *loop = side == BEFORE ? change->before : change->after;
    const sd3_dependence **first = differ->next_dependence;
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++)
        if (!find_carried(differ, change, side, &loop->dependences[i])->is_in[AFTER - side])
            *differ->next_dependence++ = &loop->dependences[i];
    return (size_t)(differ->next_dependence - first);
}

static bool have_same_clauses(const sd3_loop *a, const sd3_loop *b)
{
    bool same = a->clause_count == b->clause_count && are_same_texts(a->pragma, b->pragma);
    for (size_t i = 0; same && i < a->clause_count; i++)
        same = strcmp(a->clauses[i], b->clauses[i]) == 0;
    return same;
}

static bool compare_pair(struct differ *differ, sd3_loop_change *change)
{
    if (!note_carried(differ, change, BEFORE) || !note_carried(differ, change, AFTER))
        return false;
    change->appeared = differ->next_dependence;
    change->appeared_count = list_own(differ, change, AFTER);
    change->vanished = differ->next_dependence;
    change->vanished_count = list_own(differ, change, BEFORE);
    if (change->appeared_count || change->vanished_count)
        change->changes |= SD3_CHANGE_DEPENDENCES;
    if (change->before->verdict != change->after->verdict)
        change->changes |= SD3_CHANGE_VERDICT;
    else if (!have_same_clauses(change->before, change->after))
        change->changes |= SD3_CHANGE_CLAUSES;
    double growth = change->share_after - change->share_before;
    if (growth >= SD3_NOTABLE_SHARE || -growth >= SD3_NOTABLE_SHARE)
        change->changes |= SD3_CHANGE_SHARE;
    return true;
}

static double share_of(const struct differ *differ, uint32_t side, const sd3_loop *loop)
{
    return loop ? differ->rankings[side]
                      ->loops[loop - differ->comparison.profiles[side]->loops]
                      .share
                : 0;
}

static bool add_change(struct differ *differ, const sd3_loop *before, const sd3_loop *after)
{
    sd3_diff *diff = &differ->owner->diff;
    sd3_loop_change change = {
        before, after, (before ? 0U : SD3_CHANGE_APPEARED) | (after ? 0U : SD3_CHANGE_VANISHED),
        share_of(differ, BEFORE, before), share_of(differ, AFTER, after)};
    if (before && after && !compare_pair(differ, &change))
        return false;
    if (change.changes)
        differ->owner->loops[diff->loop_count++] = change;
    else
        diff->unchanged_count++;
    return true;
}

static double larger_share(const sd3_loop_change *change)
{
    return change->share_after > change->share_before ? change->share_after : change->share_before;
}

static int by_share(const void *first, const void *second)
{
    const sd3_loop_change *a = first, *b = second;
    ORDER_BY(larger_share(b), larger_share(a));
    ORDER_BY(!a->after, !b->after);
    return a->after && b->after ? compare_u64(a->after->id, b->after->id)
                                : compare_u64(a->before->id, b->before->id);
}

static bool add_changes(struct differ *differ)
{
    sd3_diff *diff = &differ->owner->diff;
    const sd3_loop **earlier =
        (const sd3_loop **)calloc(diff->after->loop_count + 1, sizeof *earlier);
    bool *lives_on = calloc(diff->before->loop_count + 1, sizeof *lives_on);
    bool done = earlier && lives_on && sd3i_pair_loops(&differ->comparison, earlier);
    for (size_t i = 0; done && i < diff->after->loop_count; i++) {
        done = add_change(differ, earlier[i], &diff->after->loops[i]);
        if (earlier[i])
            lives_on[earlier[i] - diff->before->loops] = true;
    }
    for (size_t i = 0; done && i < diff->before->loop_count; i++)
        done = lives_on[i] || add_change(differ, &diff->before->loops[i], NULL);
    qsort(differ->owner->loops, diff->loop_count, sizeof *diff->loops, by_share);
    free((void *)earlier);
    free(lives_on);
    return done;
}

static bool fill_diff(struct differ *differ)
{
    struct owning_diff *owner = differ->owner;
    sd3_diff *diff = &owner->diff;
    struct files *files = &differ->comparison.files;
    if (!sd3i_files_add(files, diff->before) || !sd3i_files_add(files, diff->after))
        return false;
    diff->loops = owner->loops =
        calloc(diff->before->loop_count + diff->after->loop_count + 1, sizeof *owner->loops);
    differ->next_dependence = owner->dependences = (const sd3_dependence **)calloc(
        diff->before->dependence_count + diff->after->dependence_count + 1, sizeof(void *));
    diff->edited_files = owner->edited_files =
        (const char **)calloc(files->all.count + 1, sizeof(void *));
    if (!owner->loops || !owner->dependences || !owner->edited_files)
        return false;
    for (size_t i = 0; i < files->all.count; i++)
        if (files->all.items[i].changed_in)
            owner->edited_files[diff->edited_file_count++] = files->all.items[i].source.file;
    return prepare_side(differ, BEFORE) && prepare_side(differ, AFTER) && add_changes(differ) &&
           !files->texts.out_of_memory;
}

sd3_status sd3_diff_profiles(const sd3_profile *before, const sd3_profile *after, sd3_diff **diff)
{
    WITH_ACCOUNT(NULL);
    if (diff)
        *diff = NULL;
    if (!before || !after || !diff || !before->tree || !after->tree)
        return SD3_E_ARGUMENT;
    struct owning_diff *owner = calloc(1, sizeof *owner);
    if (!owner)
        return SD3_E_MEMORY;
    owner->diff = (sd3_diff){before, after};
    struct differ differ = {{{before, after}}, owner, .carried = {sizeof(struct carried)}};
    if (fill_diff(&differ))
        *diff = &owner->diff;
    else
        sd3_diff_destroy(&owner->diff);
    for (size_t side = 0; side < SIDES; side++) {
        sd3_ranking_destroy(differ.rankings[side]);
        free(differ.site_numbers[side]);
    }
    sd3i_ledger_destroy(&differ.carried);
    sd3i_ledger_destroy(&differ.comparison.keys);
    sd3i_files_destroy(&differ.comparison.files);
    return *diff ? SD3_OK : SD3_E_MEMORY;
}

void sd3_diff_destroy(sd3_diff *diff)
{
    struct owning_diff *owner = (struct owning_diff *)diff;
    if (!owner)
        return;
    free(owner->loops);
    free((void *)owner->dependences);
    free((void *)owner->edited_files);
    free(owner);
}

const char *sd3_change_name(unsigned bit)
{
    static const char *const words[] = {"appeared", "vanished", "verdict",
                                        "clauses",  "share",    "dependences"};
    return bit < COUNT_OF(words) ? words[bit] : NULL;
}
