/* build.c - a tally and an engine's records become a profile, in an order that the ids decide. */
#include "profile/profile.h"

#include "base/parent_cycles.h"

#include <stdlib.h>
#include <string.h>

/* Functions that return false have run out of memory. */
struct builder {
    struct draft *draft;
    const struct tally *tally;
    const struct records *records;
    sd3_profile *profile;
    sd3_loop *loops;
};

static int compare_variables(const void *a, const void *b)
{
    const sd3_variable_info *x = &((const sd3_variable *)a)->info,
                            *y = &((const sd3_variable *)b)->info;
    int order = strcmp(x->name, y->name);
    return order ? order : compare_u64(x->object, y->object);
}

static bool add_variables(sd3_profile *profile, const struct loop_tally *tally, sd3_loop *loop)
{
    sd3_variable *variables =
        sd3_profile_allocate(profile, tally->variables.count, sizeof *variables);
    if (!variables)
        return false;
    for (size_t i = 0; i < tally->variables.count; i++) {
        variables[i].info = tally->variables.items[i];
        if (!sd3i_profile_own_text(profile, &variables[i].info.name) ||
            !sd3i_profile_own_text(profile, &variables[i].info.step))
            return false;
    }
    qsort(variables, tally->variables.count, sizeof *variables, compare_variables);
    loop->variables = variables;
    loop->variable_count = tally->variables.count;
    return true;
}

static bool has_begun(const struct loop_tally *loop)
{
    return loop->threads.count > 0;
}

static bool add_loops(struct builder *builder)
{
    const struct tally *tally = builder->tally;
    sd3_profile *profile = builder->profile;
    size_t count = 0;
    for (size_t id = 0; id < tally->loops.capacity; id++)
        count += has_begun(&tally->loops.items[id]);
    profile->loops = builder->loops = sd3_profile_allocate(profile, count, sizeof(sd3_loop));
    if (!builder->loops)
        return false;

    for (uint32_t id = 0; id < tally->loops.capacity; id++) {
        if (!has_begun(&tally->loops.items[id]))
            continue;
        sd3_loop *loop = &builder->loops[profile->loop_count++];
        *loop = tally->loops.items[id].totals;
        loop->id = id;
        loop->threads = (uint32_t)tally->loops.items[id].threads.count;
        if (!sd3i_profile_own_text(profile, &loop->info.name) ||
            !sd3i_profile_own_text(profile, &loop->info.file) ||
            !sd3i_profile_own_text(profile, &loop->info.function) ||
            !add_variables(profile, &tally->loops.items[id], loop))
            return false;
    }
    uint32_t *marks = sd3_profile_allocate(profile, count, sizeof *marks);
    if (marks)
        cut_parent_cycles(profile, marks);
    return marks;
}

/* Adds a thread's totals, and those of its open loops. `seen` is all false, by loop, before and
   after. */
static void add_thread(sd3_profile *profile, const struct thread_tally *thread, bool *seen)
{
    profile->threads += thread->accesses || thread->work || thread->stack.capacity;
    profile->work = saturating_sum(profile->work, thread->work);
    profile->accesses += thread->accesses;
    profile->complete &= thread->stack.count == 0;
    for (size_t level = 0; level < thread->stack.count; level++) {
        uint32_t id = thread->stack.items[level].loop;
        tally_add_open(thread, level, !seen[id], (sd3_loop *)sd3_find_loop(profile, id));
        seen[id] = true;
    }
    for (size_t level = 0; level < thread->stack.count; level++)
        seen[thread->stack.items[level].loop] = false;
}

static bool add_threads(struct builder *builder)
{
    const struct tally *tally = builder->tally;
    bool *seen = calloc(tally->loops.capacity + 1, sizeof *seen);
    if (!seen)
        return false;
    builder->profile->complete = !tally->cut_short;
    builder->profile->has_gaps = tally->has_gaps;
    add_thread(builder->profile, &tally->thread, seen);
    for (size_t id = 0; id < tally->threads.capacity; id++)
        add_thread(builder->profile, &tally->threads.items[id], seen);
    free(seen);
    return true;
}

static bool add_assumptions(struct builder *builder)
{
    size_t count = builder->tally->assumptions.count;
    sd3_assumption *assumptions =
        sd3_profile_allocate(builder->profile, count, sizeof *assumptions);
    builder->profile->assumptions = assumptions;
    builder->profile->assumption_count = count;
    for (size_t i = 0; assumptions && i < count; i++) {
        assumptions[i] = builder->tally->assumptions.items[i];
        if (!sd3i_profile_own_text(builder->profile, &assumptions[i].name))
            return false;
    }
    return assumptions;
}

static uint64_t narrowest_of(const struct tally *tally, uint32_t site)
{
    return site < tally->uses.capacity ? tally->uses.items[site].narrowest : 0;
}

/* A birth starts a past and depends on none. */
static bool list_links(const struct builder *builder, sd3_dependence_type type)
{
    struct draft *draft = builder->draft;
    const struct record_table *table = &builder->records->of[type];
    const struct channel *channels = builder->tally->channels.items;
    for (size_t i = 0; i < record_table_capacity(table); i++) {
        const struct record *record = &table->slots[i];
        if (record->key == RECORD_VACANT)
            continue;
        sd3_dependence found = record_key_fields(record->key);
        const struct channel *source = &channels[found.source], *sink = &channels[found.sink];
        if (sink->is_birth)
            continue;
        sd3_link link = {type,          source->site,   sink->site,   found.loop,
                         found.carried, source->object, sink->object, record->bytes};
        if (link.carried) {
            link.min_distance = record->min_distance;
            link.max_distance = record->max_distance;
        }
        if (!(source->is_birth ? ARRAY_PUSH(draft->births, link) : ARRAY_PUSH(draft->links, link)))
            return false;
    }
    return true;
}

static void sort_links(sd3_link *links, size_t count)
{
    if (count)
        qsort(links, count, sizeof *links, sd3i_compare_links);
}

static bool add_dependences(struct builder *builder)
{
    sd3_profile *profile = builder->profile;
    struct draft *draft = builder->draft;
    if (!list_links(builder, SD3_RAW) || !list_links(builder, SD3_WAR) ||
        !list_links(builder, SD3_WAW))
        return false;
    sort_links(draft->links.items, draft->links.count);
    sort_links(draft->births.items, draft->births.count);
    sd3_dependence *records = sd3_profile_allocate(profile, draft->links.count, sizeof *records),
                   *end = records;
    if (!records)
        return false;

    for (size_t i = 0; i < draft->links.count; end++) {
        sd3_link sum = draft->links.items[i++];
        while (i < draft->links.count && are_of_one_record(&sum, &draft->links.items[i]))
            add_to_link(&sum, &draft->links.items[i++]);
        *end = record_of_link(&sum);
        end->count = count_of_bytes(sum.bytes, narrowest_of(builder->tally, sum.source),
                                    narrowest_of(builder->tally, sum.sink));
    }
    profile->dependences = records;
    profile->dependence_count = (size_t)(end - records);

    for (sd3_loop *loop = builder->loops; loop < builder->loops + profile->loop_count; loop++)
        for (loop->dependences = records; records < end && records->loop == loop->id; records++)
            loop->dependence_count++;
    /* What lies outside every loop may span a gap, and so be no dependence at all. */
    if (profile->has_gaps)
        profile->dependence_count = (size_t)(records - profile->dependences);
    return true;
}

/* Returns the end of the list. A birth is no use that a free could come too late for. */
static sd3_link *list_late_frees(const struct builder *builder, sd3_link *end)
{
    const struct record_table *table = &builder->records->of[LATE_FREE];
    for (size_t i = 0; i < record_table_capacity(table); i++) {
        if (table->slots[i].key == RECORD_VACANT)
            continue;
        sd3_dependence found = record_key_fields(table->slots[i].key);
        const struct channel *source = &builder->tally->channels.items[found.source];
        if (!source->is_birth)
            *end++ = (sd3_link){.source = source->site, .loop = found.loop};
    }
    return end;
}

/* Each loop gets the hazards that were reported, then its late frees. */
static bool add_hazards(struct builder *builder)
{
    sd3_profile *profile = builder->profile;
    size_t free_count = builder->records->of[LATE_FREE].count;
    size_t count = free_count;
    for (size_t i = 0; i < profile->loop_count; i++)
        count += builder->tally->loops.items[builder->loops[i].id].hazards.count;
    sd3_link *frees = sd3_profile_allocate(profile, free_count, sizeof *frees);
    sd3_hazard *next = sd3_profile_allocate(profile, count, sizeof *next);
    if (!frees || !next)
        return false;

    const sd3_link *frees_end = list_late_frees(builder, frees);
    sort_links(frees, (size_t)(frees_end - frees));
    for (size_t i = 0; i < profile->loop_count; i++) {
        sd3_loop *loop = &builder->loops[i];
        const struct loop_tally *tally = &builder->tally->loops.items[loop->id];
        loop->hazards = next;
        for (size_t k = 0; k < tally->hazards.count; k++)
            *next++ = hazard_of_key(tally->hazards.items[k]);
        for (const sd3_link *first = frees; frees < frees_end && frees->loop == loop->id; frees++)
            if (frees == first || frees->source != frees[-1].source)
                *next++ = (sd3_hazard){.kind = SD3_HAZARD_LATE_FREE, .site = frees->source};
        loop->hazard_count = (size_t)(next - loop->hazards);
    }
    return true;
}

static bool is_unbegun(const struct tally *tally, sd3_ref loop)
{
    return loop && loop <= tally->loops.capacity &&
           !has_begun(&tally->loops.items[SD3_REF_ID(loop)]);
}

/* A walk stops at any loop that has been passed before, and then tells those on its way the answer.
   If it meets its own trail, the parents form a cycle, and the answer is still none. */
sd3_ref sd3i_draft_begun_loop(const struct draft *draft, sd3_ref loop)
{
    const struct tally *tally = draft->tally;
    struct way_out *ways_out = draft->ways_out;
    size_t steps = 0;
    sd3_ref end = loop;
    for (; is_unbegun(tally, end) && !ways_out[end].is_passed; steps++) {
        ways_out[end].is_passed = true;
        end = tally->loops.items[SD3_REF_ID(end)].totals.info.parent;
    }
    if (end > tally->loops.capacity)
        end = 0;
    sd3_ref begun = is_unbegun(tally, end) ? ways_out[end].begun : end;
    for (; steps > 0; steps--, loop = tally->loops.items[SD3_REF_ID(loop)].totals.info.parent)
        ways_out[loop].begun = begun;
    return begun;
}

bool sd3i_profile_describe_site(const struct draft *draft, uint32_t id, sd3_site *site)
{
    sd3_profile *profile = draft->profile;
    *site = (sd3_site){id, tally_site(draft->tally, id)->info, narrowest_of(draft->tally, id)};
    site->info.loop = sd3i_draft_begun_loop(draft, site->info.loop);
    site->ordinal = id < draft->tally->sites.capacity ? draft->site_ordinals[id].before : 0;
    return sd3i_profile_own_text(profile, &site->info.name) &&
           sd3i_profile_own_text(profile, &site->info.file) &&
           sd3i_profile_own_text(profile, &site->info.function) &&
           sd3i_profile_own_text(profile, &site->info.variable);
}

static bool add_sites(struct builder *builder)
{
    sd3_profile *profile = builder->profile;
    size_t id_limit = builder->tally->uses.capacity;
    for (size_t i = 0; i < profile->loop_count; i++)
        for (size_t k = 0; k < profile->loops[i].hazard_count; k++)
            id_limit = max_u64(id_limit, profile->loops[i].hazards[k].site + 1);
    bool *used = sd3_profile_allocate(profile, id_limit, sizeof *used);
    if (!used)
        return false;

    for (size_t i = 0; i < profile->loop_count; i++)
        for (size_t k = 0; k < profile->loops[i].hazard_count; k++)
            used[profile->loops[i].hazards[k].site] = true;
    size_t count = 0;
    for (uint32_t id = 0; id < id_limit; id++) {
        used[id] = used[id] || narrowest_of(builder->tally, id);
        count += used[id];
    }

    sd3_site *sites = sd3_profile_allocate(profile, count, sizeof *sites);
    if (!sites)
        return false;
    profile->sites = sites;
    for (uint32_t id = 0; id < id_limit; id++)
        if (used[id] &&
            !sd3i_profile_describe_site(builder->draft, id, &sites[profile->site_count++]))
            return false;
    return true;
}

bool sd3i_profile_build(struct draft *draft, const struct records *records)
{
    draft->profile = sd3_profile_create();
    struct builder builder = {draft, draft->tally, records, draft->profile, NULL};
    draft->ways_out = calloc(draft->tally->loops.capacity + 1, sizeof *draft->ways_out);
    return builder.profile && draft->ways_out && sd3i_draft_ordinals(draft) &&
           add_loops(&builder) && add_threads(&builder) && add_assumptions(&builder) &&
           add_dependences(&builder) && add_hazards(&builder) && add_sites(&builder) &&
           sd3i_profile_add_tree(draft);
}

void sd3i_draft_end(struct draft *draft)
{
    free(draft->links.items);
    free(draft->births.items);
    free(draft->site_ordinals);
    free(draft->loop_ordinals);
    free(draft->ways_out);
}
