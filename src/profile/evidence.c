/* evidence.c - what advice needs of a tally and of the links becomes the profile's evidence. */
#include "profile/profile.h"

#include <stdlib.h>

int sd3i_compare_links(const void *a, const void *b)
{
    const sd3_link *x = a, *y = b;
    ORDER_BY(x->loop, y->loop);
    ORDER_BY(y->carried, x->carried);
    ORDER_BY(x->type, y->type);
    ORDER_BY(x->source, y->source);
    ORDER_BY(x->sink, y->sink);
    ORDER_BY(x->source_object, y->source_object);
    return compare_u64(x->sink_object, y->sink_object);
}

size_t sd3i_keep_telling_links(const sd3_profile *profile, sd3_link *links, size_t count)
{
    bool is_hidden = profile->has_gaps && links->loop == SD3_NO_LOOP;
    bool starts_plain = !links->source_object && !links->sink_object;
    if (!starts_plain)
        return count;
    if (!is_hidden)
        return count > 1 ? count : 0;
    if (sd3_find_site(profile, links->source)->info.object ||
        sd3_find_site(profile, links->sink)->info.object)
        return count;
    for (size_t i = 1; i < count; i++)
        links[i - 1] = links[i];
    return count - 1;
}

const sd3_link *sd3i_copy_links(sd3_profile *profile, const sd3_link *links, size_t count)
{
    sd3_link *copy = sd3_profile_allocate(profile, count, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = links[i];
    return copy;
}

static bool add_links(const struct draft *draft, sd3_evidence *evidence)
{
    sd3_link *links = draft->links.items;
    for (size_t first = 0, end = 0; first < draft->links.count; first = end) {
        while (end < draft->links.count && are_of_one_record(&links[first], &links[end]))
            end++;
        size_t kept = sd3i_keep_telling_links(draft->profile, links + first, end - first);
        for (size_t i = 0; i < kept; i++)
            links[evidence->link_count++] = links[first + i];
    }
    evidence->links = sd3i_copy_links(draft->profile, links, evidence->link_count);
    evidence->birth_count = draft->births.count;
    evidence->births = sd3i_copy_links(draft->profile, draft->births.items, draft->births.count);
    return evidence->links && evidence->births;
}

/* A thread may use a variable that another made: a static one, or a local from before a fork. */
static bool has_unseen_birth(const struct loop_tally *loop, const struct site_tally *object)
{
    for (size_t i = 0; i < loop->threads.count && object->makers.count; i++)
        if (!sd3i_id_set_has(&object->makers, loop->threads.items[i]))
            return true;
    return false;
}

static bool add_hits(const struct draft *draft, const struct loop_tally *loop, sd3_ref object,
                     sd3_variable_evidence *evidence)
{
    const struct channel *channels = draft->tally->channels.items;
    size_t count = 0;
    for (size_t i = 0; i < loop->channels.count; i++)
        count += channels[loop->channels.items[i]].object == object;
    if (count == 0)
        return true;
    uint32_t *hits = sd3_profile_allocate(draft->profile, count, sizeof *hits);
    if (!hits)
        return false;
    for (size_t i = 0; i < loop->channels.count; i++)
        if (channels[loop->channels.items[i]].object == object)
            hits[evidence->hit_count++] = channels[loop->channels.items[i]].site;
    qsort(hits, count, sizeof *hits, sd3i_compare_ids);
    evidence->hits = hits;
    return true;
}

static bool describe_loop(const struct draft *draft, const sd3_loop *loop,
                          sd3_loop_evidence *evidence)
{
    const struct loop_tally *counts = &draft->tally->loops.items[loop->id];
    uint32_t *parents =
        sd3_profile_allocate(draft->profile, counts->parents.count, sizeof *parents);
    sd3_variable_evidence *variables =
        sd3_profile_allocate(draft->profile, loop->variable_count, sizeof *variables);
    if (!parents || !variables)
        return false;
    *evidence = (sd3_loop_evidence){.ordinal = draft->loop_ordinals[loop->id].before,
                                    .peers = draft->loop_ordinals[loop->id].peers,
                                    .around = sd3i_draft_begun_loop(draft, loop->info.parent),
                                    .parents = parents,
                                    .parent_count = counts->parents.count,
                                    .variables = variables};
    for (size_t i = 0; i < counts->parents.count; i++)
        parents[i] = counts->parents.items[i];
    for (size_t i = 0; i < loop->variable_count; i++) {
        sd3_variable *variable = (sd3_variable *)&loop->variables[i];
        variables[i] = (sd3_variable_evidence){variable->info.role, variable->info.op};
        if (!variable->info.object)
            continue;
        const struct site_tally *made = tally_site(draft->tally, SD3_REF_ID(variable->info.object));
        variable->size = variable->info.flags & SD3_VARIABLE_POINTEE ? 0 : made->largest;
        variables[i].unseen_birth = has_unseen_birth(counts, made);
        if (!add_hits(draft, counts, variable->info.object, &variables[i]))
            return false;
    }
    return true;
}

static bool add_loops(const struct draft *draft, sd3_evidence *evidence)
{
    sd3_profile *profile = draft->profile;
    sd3_loop_evidence *loops = sd3_profile_allocate(profile, profile->loop_count, sizeof *loops);
    evidence->loops = loops;
    for (size_t i = 0; loops && i < profile->loop_count; i++)
        if (!describe_loop(draft, &profile->loops[i], &loops[i]))
            return false;
    return loops;
}

/* Of places in the tally's facts, which are as declared. */
static int compare_facts(const void *a, const void *b, void *all)
{
    const sd3_openmp_fact *x = (sd3_openmp_fact *)all + *(const size_t *)a,
                          *y = (sd3_openmp_fact *)all + *(const size_t *)b;
    ORDER_BY(stands_alone(y), stands_alone(x));
    ORDER_BY(x->id, y->id);
    ORDER_BY(x->info.kind, y->info.kind);
    return (x > y) - (x < y);
}

static bool add_facts(const struct draft *draft, sd3_evidence *evidence)
{
    size_t count = evidence->fact_count = draft->tally->openmp.count;
    sd3_openmp_fact *facts = sd3_profile_allocate(draft->profile, count, sizeof *facts);
    size_t *places = calloc(count + 1, sizeof *places);
    bool done = facts && places;
    for (size_t i = 0; done && i < count; i++)
        places[i] = i;
    if (done)
        qsort_r(places, count, sizeof *places, compare_facts, draft->tally->openmp.items);
    for (size_t i = 0; done && i < count; i++) {
        facts[i] = draft->tally->openmp.items[places[i]];
        done = sd3i_profile_own_text(draft->profile, &facts[i].info.name) &&
               sd3i_profile_own_text(draft->profile, &facts[i].info.file) &&
               sd3i_profile_own_text(draft->profile, &facts[i].info.detail);
    }
    evidence->facts = facts;
    free(places);
    return done;
}

bool sd3i_profile_add_evidence(const struct draft *draft)
{
    sd3_evidence *evidence = sd3_profile_allocate(draft->profile, 1, sizeof *evidence);
    if (!evidence)
        return false;
    draft->profile->evidence = evidence;
    evidence->ran_untraced_code = draft->tally->ran_untraced_code;
    evidence->calls = draft->calls;
    return add_links(draft, evidence) && add_loops(draft, evidence) && add_facts(draft, evidence);
}
