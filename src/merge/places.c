/*
 * places.c - which sites and loops of the parts are the same, and their merged ids.
 *
 * All that advice reads of a site is in its key, so that sites which differ in it stay apart. A
 * loop's key has as little as will do, as a loop that was kept apart from itself could be called
 * parallel. No two places of one part become one.
 */
#include "merge/keys.h"
#include "merge/merger.h"

#include <inttypes.h>
#include <stdlib.h>

struct known_place {
    struct place_key key;
    const struct part *first_user;
    const struct part *last_user;
    uint32_t first_index; /* In the first user's array. */
    uint32_t spare;       /* The last user has taken the ordinals from the key's up to this. */
};

struct matching {
    struct merger *merger;
    enum place_kind kind;
    struct ledger known; /* In the merged order. */
    uint32_t *next_id;
    bool *has_kin; /* By part: another has one of its places. */
};

static sd3_site place_at(const struct part *part, enum place_kind kind, size_t index)
{
    const sd3_profile *profile = part->profile;
    if (kind == CALLS)
        return profile->regions->calls[index];
    if (kind == LOOPS)
        return sd3i_place_of_loop_in(profile, index);
    return kind == SITES ? profile->sites[index] : profile->objects[index];
}

static size_t count_places(const struct matching *matching, const struct part *part)
{
    const sd3_profile *profile = part->profile;
    bool is_tallied = part->number < matching->merger->tallied;
    const size_t counts[] = {
        [OBJECTS] = profile->object_count,
        [LOOPS] = profile->loop_count,
        [SITES] = profile->site_count,
        [CALLS] = is_tallied && matching->merger->keeps_nests ? profile->regions->call_count : 0};
    return counts[matching->kind];
}

static const char *word_for(enum place_kind kind)
{
    return word_for_place(kind == LOOPS);
}

static struct place_key key_of(const struct matching *matching, const struct part *part,
                               const sd3_site *place)
{
    const sd3_site_info *info = &place->info;
    struct place_key key =
        sd3i_key_of_place(&matching->merger->files, part->number, place, matching->kind == LOOPS);
    if (matching->kind == SITES) {
        key.object = merged_object(part, info->object);
        key.loop = merged_loop_ref(part, info->loop);
    }
    return key;
}

/* Places of one part that have the same key, as they do without ordinals, take the next ones. */
static struct known_place *claim_place(struct matching *matching, const struct part *part,
                                       struct place_key key)
{
    struct known_place *place = ledger_at(&matching->known, &key, sizeof key);
    if (place && place->last_user == part) {
        size_t wanted = (size_t)(place - (struct known_place *)matching->known.rows);
        for (key.ordinal = place->spare; place && place->last_user == part; key.ordinal++)
            place = ledger_at(&matching->known, &key, sizeof key);
        ((struct known_place *)ledger_row(&matching->known, wanted))->spare = key.ordinal;
    }
    if (place) {
        place->last_user = part;
        place->spare = place->key.ordinal + 1;
    }
    return place;
}

/* Gives each place of the part its place in `known`. */
static bool match_part(struct matching *matching, struct part *part)
{
    struct merger *merger = matching->merger;
    size_t count = count_places(matching, part);
    uint32_t *ids = part->ids[matching->kind] = calloc(count + 1, sizeof *ids);
    if (!ids)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        sd3_site described = place_at(part, matching->kind, i);
        struct known_place *place = claim_place(matching, part, key_of(matching, part, &described));
        if (!place || merger->files.texts.out_of_memory)
            return false;
        ids[i] = (uint32_t)(place - (struct known_place *)matching->known.rows);
        /* A fingerprint covers ids and not names, so shards must list the names in one order. */
        bool is_in_order = merger->adds_runs || i == 0 || ids[i] > ids[i - 1];
        if (place->first_user && is_in_order) {
            matching->has_kin[part->number] = matching->has_kin[place->first_user->number] = true;
        } else if (part->number < merger->tallied) {
            place->first_user = part;
            place->first_index = i;
        } else {
            return sd3i_refuse_merge(merger, SD3_E_MISMATCH,
                                     "the shards %s and %s have different %ss", merger->parts->name,
                                     part->name, word_for(matching->kind));
        }
    }
    return true;
}

/* The merged place, with the first description of it. */
static bool describe(const struct matching *matching, size_t index, sd3_site *site)
{
    struct merger *merger = matching->merger;
    const struct known_place *known = ledger_row(&matching->known, index);
    const struct part *part = known->first_user;
    *site = place_at(part, matching->kind, known->first_index);
    sd3_site_info *info = &site->info;
    if (merger->adds_runs) {
        site->id = (*matching->next_id)++;
        site->ordinal = known->key.ordinal;
        info->name = known->key.name ? info->name : NULL;
    }
    info->file = sd3i_merged_file(merger, part, info->file);
    if (matching->kind == OBJECTS) {
        info->object = info->loop = 0;
    } else {
        info->object = merged_object(part, info->object);
        info->loop = matching->kind == LOOPS ? 0 : merged_loop_ref(part, info->loop);
    }
    if (!sd3i_profile_own_text(merger->profile, &info->name) ||
        !sd3i_profile_own_text(merger->profile, &info->function) ||
        !sd3i_profile_own_text(merger->profile, &info->variable))
        return false;
    if (!merger->adds_runs || !known->key.unnamed_id)
        return true;
    info->name = sd3i_profile_format(merger->profile, "%s%" PRIu32, word_for(matching->kind),
                                     known->key.unnamed_id - 1);
    return info->name;
}

/* Of numbers in which 0 is none. */
static uint64_t least_known(uint64_t a, uint64_t b)
{
    return min_u64(a - 1, b - 1) + 1;
}

static void add_descriptions(const struct matching *matching, sd3_site *sites)
{
    FOR_EACH_PART (part, matching->merger) {
        uint32_t *ids = part->ids[matching->kind];
        for (size_t i = 0, count = count_places(matching, part); i < count; i++) {
            sd3_site *site = &sites[ids[i]], more = place_at(part, matching->kind, i);
            site->narrowest = least_known(site->narrowest, more.narrowest);
            site->info.needed_by = (uint32_t)least_known(site->info.needed_by, more.info.needed_by);
            site->info.flags |= more.info.flags;
            ids[i] = site->id;
        }
    }
}

static bool start_loops(struct merger *merger, const sd3_site *places, size_t count)
{
    sd3_loop *loops = NEW_ITEMS(merger, sd3_loop, count);
    sd3_loop_evidence *evidence = NEW_ITEMS(merger, sd3_loop_evidence, count);
    if (!loops || !evidence)
        return false;
    for (size_t i = 0; i < count; i++) {
        const sd3_site_info *info = &places[i].info;
        loops[i] = (sd3_loop){places[i].id,
                              {info->name, info->file, info->function, info->line, info->column}};
        evidence[i].ordinal = places[i].ordinal;
    }
    merger->profile->loops = loops;
    merger->profile->loop_count = count;
    merger->evidence->loops = evidence;
    return true;
}

static bool publish(const struct matching *matching, sd3_site *sites, size_t count)
{
    struct merger *merger = matching->merger;
    sd3_profile *profile = merger->profile;
    switch (matching->kind) {
    case OBJECTS:
        profile->objects = sites;
        profile->object_count = count;
        return true;
    case SITES:
        profile->sites = sites;
        profile->site_count = count;
        return true;
    case CALLS:
        merger->calls = sites;
        merger->call_count = count;
        return true;
    default:
        return start_loops(merger, sites, count);
    }
}

/*
 * A loop's ordinal says which it is only if all runs count the same loops at its place. If not, it
 * may have been matched with a peer, and none of them can be trusted to be parallel.
 */
static bool count_peers(const struct matching *matching)
{
    struct merger *merger = matching->merger;
    struct ledger places = {sizeof(struct place_key)};
    bool done = true;
    merger->pieces.count = 0;
    for (struct part *part = merger->parts; done && part < merger->parts + merger->tallied; part++)
        for (size_t i = 0; done && i < part->profile->loop_count; i++) {
            const sd3_loop *loop = loop_to_fill(merger, part->ids[LOOPS][i]);
            struct known_place *known =
                ledger_row(&matching->known, (size_t)(loop - merger->profile->loops));
            struct place_key key = known->key;
            key.ordinal = 0;
            struct place_key *place = ledger_at(&places, &key, sizeof key);
            done = place &&
                   ARRAY_PUSH(merger->pieces,
                              (struct piece){(uint64_t)(place - (struct place_key *)places.rows),
                                             .part = part, .item = loop, .tag = (uint32_t)i});
        }
    sd3i_ledger_destroy(&places);
    sd3i_sort_pieces(&merger->pieces);
    FOR_EACH_GROUP (group, &merger->pieces) {
        uint32_t agreed = 0;
        for (const struct piece *first = group.first, *end = first; first < group.end;
             first = end) {
            while (end < group.end && end->part == first->part)
                end++;
            const sd3_evidence *evidence = first->part->profile->evidence;
            uint32_t peers =
                evidence ? evidence->loops[first->tag].peers : (uint32_t)(end - first) - 1;
            agreed = first == group.first || peers == agreed ? peers : SD3_DISPUTED_PEERS;
        }
        FOR_EACH_PIECE (piece, group) {
            evidence_to_fill(merger, ((const sd3_loop *)piece->item)->id)->peers = agreed;
        }
    }
    return done;
}

static bool match_kind(struct matching *matching)
{
    struct merger *merger = matching->merger;
    FOR_EACH_PART (part, merger) {
        if (!match_part(matching, part))
            return false;
    }
    size_t count = matching->known.count;
    size_t limit = matching->kind == LOOPS ? SD3_MAX_LOOPS : SD3_MAX_SITES;
    if (merger->adds_runs && *matching->next_id + count > limit)
        return sd3i_refuse_merge(merger, SD3_E_LIMIT, "the runs have more than %zu %ss", limit,
                                 word_for(matching->kind));
    sd3_site *sites = NEW_ITEMS(merger, sd3_site, count);
    if (!sites)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!describe(matching, i, &sites[i]))
            return false;
    add_descriptions(matching, sites);
    return publish(matching, sites, count) && (matching->kind != LOOPS || count_peers(matching));
}

/* Bare traces have no files, and are added up whatever they hold. */
static bool check_kinship(struct merger *merger, const bool *has_kin)
{
    const struct part *stranger = NULL, *other = NULL;
    FOR_EACH_TALLIED (part, merger) {
        const sd3_profile *profile = part->profile;
        bool is_akin = has_kin[part->number];
        for (size_t i = 0; !is_akin && i < profile->site_count; i++) {
            sd3_ref file =
                sd3i_find_file(&merger->files, part->number, profile->sites[i].info.file);
            is_akin = file && merger->files.all.items[SD3_REF_ID(file)].users > 1;
        }
        if (!profile->site_count && !profile->loop_count)
            continue;
        if (!is_akin && !stranger)
            stranger = part;
        else if (!other)
            other = part;
    }
    return !stranger || !other || !merger->files.all.count ||
           sd3i_refuse_merge(merger, SD3_E_MISMATCH,
                             "%s has no file, loop or site in common with %s: they are profiles of "
                             "different programs",
                             stranger->name, other->name);
}

bool sd3i_match_places(struct merger *merger)
{
    uint32_t next_site = 0, next_loop = 0;
    bool *has_kin = calloc(merger->part_count, sizeof *has_kin);
    bool done = has_kin;
    for (enum place_kind kind = 0; done && kind < PLACE_KINDS; kind++) {
        struct matching matching = {merger,
                                    kind,
                                    {sizeof(struct known_place)},
                                    kind == LOOPS ? &next_loop : &next_site,
                                    has_kin};
        done = match_kind(&matching);
        sd3i_ledger_destroy(&matching.known);
    }
    done = done && check_kinship(merger, has_kin);
    free(has_kin);
    return done;
}
