/* build.c - a tally and an engine's records become a profile, in an order that the ids decide. */
#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

/* Functions that return false have run out of memory. */
struct builder {
    const struct tally *tally;
    const struct records *records;
    sd3_profile *profile;
    sd3_loop *loops;
};

/* Replaces a borrowed text by the profile's own copy. */
static bool own_text(sd3_profile *profile, const char **text)
{
    if (!*text)
        return true;
    *text = sd3i_profile_keep(profile, strdup(*text));
    return *text;
}

static int compare_scalars(const void *a, const void *b)
{
    return strcmp(((const sd3_scalar *)a)->info.name, ((const sd3_scalar *)b)->info.name);
}

static bool add_scalars(sd3_profile *profile, const struct loop_tally *tally, sd3_loop *loop)
{
    sd3_scalar *scalars = sd3i_profile_array(profile, tally->scalars.count, sizeof *scalars);
    if (!scalars)
        return false;
    for (size_t i = 0; i < tally->scalars.count; i++) {
        scalars[i].info = tally->scalars.items[i];
        if (!own_text(profile, &scalars[i].info.name) || !own_text(profile, &scalars[i].info.step))
            return false;
    }
    qsort(scalars, tally->scalars.count, sizeof *scalars, compare_scalars);
    loop->scalars = scalars;
    loop->scalar_count = tally->scalars.count;
    return true;
}

static bool has_begun(const struct loop_tally *loop)
{
    return loop->totals.invocations || loop->open;
}

static bool add_loops(struct builder *builder)
{
    const struct tally *tally = builder->tally;
    sd3_profile *profile = builder->profile;
    size_t count = 0;
    for (size_t id = 0; id < tally->loops.capacity; id++)
        count += has_begun(&tally->loops.items[id]);
    profile->loops = builder->loops = sd3i_profile_array(profile, count, sizeof(sd3_loop));
    if (!builder->loops)
        return false;

    for (uint32_t id = 0; id < tally->loops.capacity; id++) {
        if (!has_begun(&tally->loops.items[id]))
            continue;
        sd3_loop *loop = &builder->loops[profile->loop_count++];
        *loop = tally->loops.items[id].totals;
        loop->id = id;
        if (!own_text(profile, &loop->info.name) || !own_text(profile, &loop->info.file) ||
            !own_text(profile, &loop->info.function) ||
            !add_scalars(profile, &tally->loops.items[id], loop))
            return false;
    }

    for (size_t level = 0; level < tally->stack.count; level++) {
        uint32_t id = tally->stack.items[level].loop;
        sd3_loop *loop = (sd3_loop *)sd3_find_loop(profile, id);
        bool outermost = loop->invocations == tally->loops.items[id].totals.invocations;
        tally_add_open(tally, level, outermost, loop);
    }
    return true;
}

static uint64_t narrowest_of(const struct tally *tally, uint32_t site)
{
    return site < tally->narrowest.capacity ? tally->narrowest.items[site] : 0;
}

/* Appends the records of one type, and returns the new end. */
static sd3_dependence *list_records(const struct builder *builder, unsigned type,
                                    sd3_dependence *end)
{
    const struct record_table *table = &builder->records->of[type];
    for (size_t i = 0; i < record_table_capacity(table); i++) {
        const struct record *record = &table->slots[i];
        if (record->key == RECORD_VACANT)
            continue;
        sd3_dependence *dependence = end++;
        *dependence = record_key_fields(record->key);
        if (type == LATE_FREE)
            continue;
        uint64_t unit = min_u64(narrowest_of(builder->tally, dependence->source),
                                narrowest_of(builder->tally, dependence->sink));
        dependence->type = (sd3_dependence_type)type;
        dependence->bytes = record->bytes;
        dependence->count = (record->bytes - 1) / max_u64(unit, 1) + 1;
        if (dependence->carried) {
            dependence->min_distance = record->min_distance;
            dependence->max_distance = record->max_distance;
        }
    }
    return end;
}

static bool add_dependences(struct builder *builder)
{
    sd3_profile *profile = builder->profile;
    size_t count = 0;
    for (unsigned type = SD3_RAW; type <= SD3_WAW; type++)
        count += builder->records->of[type].count;
    sd3_dependence *dependences = sd3i_profile_array(profile, count, sizeof *dependences);
    if (!dependences)
        return false;

    sd3_dependence *end = dependences;
    for (unsigned type = SD3_RAW; type <= SD3_WAW; type++)
        end = list_records(builder, type, end);
    qsort(dependences, count, sizeof *dependences, sd3i_compare_dependences);
    profile->dependences = dependences;
    profile->dependence_count = count;

    const sd3_dependence *next = dependences;
    for (size_t i = 0; i < profile->loop_count; i++) {
        sd3_loop *loop = &builder->loops[i];
        loop->dependences = next;
        for (; next < end && next->loop == loop->id; next++)
            loop->dependence_count++;
    }
    return true;
}

/* Each loop gets the hazards that were reported, then its late frees. */
static bool add_hazards(struct builder *builder)
{
    sd3_profile *profile = builder->profile;
    size_t free_count = builder->records->of[LATE_FREE].count;
    size_t count = free_count;
    for (size_t i = 0; i < profile->loop_count; i++)
        count += builder->tally->loops.items[builder->loops[i].id].hazards.count;
    sd3_dependence *frees = sd3i_profile_array(profile, free_count, sizeof *frees);
    sd3_hazard *next = sd3i_profile_array(profile, count, sizeof *next);
    if (!frees || !next)
        return false;

    const sd3_dependence *frees_end = list_records(builder, LATE_FREE, frees);
    qsort(frees, free_count, sizeof *frees, sd3i_compare_dependences);
    for (size_t i = 0; i < profile->loop_count; i++) {
        sd3_loop *loop = &builder->loops[i];
        const struct loop_tally *tally = &builder->tally->loops.items[loop->id];
        loop->hazards = next;
        for (size_t k = 0; k < tally->hazards.count; k++)
            *next++ = tally->hazards.items[k];
        for (; frees < frees_end && frees->loop == loop->id; frees++)
            *next++ = (sd3_hazard){SD3_HAZARD_LATE_FREE, frees->source};
        loop->hazard_count = (size_t)(next - loop->hazards);
    }
    return true;
}

static bool add_site(struct builder *builder, uint32_t id, sd3_site *site)
{
    sd3_profile *profile = builder->profile;
    *site = (sd3_site){.id = id, .narrowest = narrowest_of(builder->tally, id)};
    if (id < builder->tally->sites.capacity)
        site->info = builder->tally->sites.items[id].info;
    return own_text(profile, &site->info.name) && own_text(profile, &site->info.file) &&
           own_text(profile, &site->info.function) && own_text(profile, &site->info.variable);
}

static bool add_sites(struct builder *builder)
{
    sd3_profile *profile = builder->profile;
    size_t id_limit = builder->tally->narrowest.capacity;
    for (size_t i = 0; i < profile->loop_count; i++)
        for (size_t k = 0; k < profile->loops[i].hazard_count; k++)
            id_limit = max_u64(id_limit, profile->loops[i].hazards[k].site + 1);
    bool *used = sd3i_profile_array(profile, id_limit, sizeof *used);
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

    sd3_site *sites = sd3i_profile_array(profile, count, sizeof *sites);
    if (!sites)
        return false;
    profile->sites = sites;
    for (uint32_t id = 0; id < id_limit; id++)
        if (used[id] && !add_site(builder, id, &sites[profile->site_count++]))
            return false;
    return true;
}

sd3_profile *sd3i_profile_build(const struct tally *tally, const struct records *records)
{
    struct builder builder = {.tally = tally, .records = records, .profile = sd3i_profile_create()};
    if (!builder.profile)
        return NULL;
    builder.profile->complete = !tally->cut_short && tally->stack.count == 0;
    builder.profile->work = tally->work;
    builder.profile->accesses = tally->accesses;
    if (add_loops(&builder) && add_dependences(&builder) && add_hazards(&builder) &&
        add_sites(&builder))
        return builder.profile;
    sd3_profile_destroy(builder.profile);
    return NULL;
}
