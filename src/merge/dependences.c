/* dependences.c - the union of the parts' dependences, and of the links that they consist of. */
#include "merge/hearsay.h"
#include "merge/merger.h"

#include <stdlib.h>

/* What a piece's item is. */
enum {
    RECORD,
    LINK
};

typedef ARRAY_OF(sd3_link) link_list;

/* With the merged ids. */
static sd3_link merged_link(const struct part *part, sd3_link link, bool is_birth)
{
    link.source = is_birth ? SD3_REF_ID(merged_object(part, SD3_REF(link.source)))
                           : merged_site(part, link.source);
    link.sink = merged_site(part, link.sink);
    link.loop = merged_loop(part, link.loop);
    link.source_object = merged_object(part, link.source_object);
    link.sink_object = merged_object(part, link.sink_object);
    return link;
}

static sd3_link link_of(const struct piece *piece)
{
    sd3_link link =
        piece->tag == LINK ? *(const sd3_link *)piece->item : link_of_record(piece->item);
    link.loop = high_of(piece->major);
    link.source = high_of(piece->minor);
    link.sink = (uint32_t)piece->minor;
    link.source_object = merged_object(piece->part, link.source_object);
    link.sink_object = merged_object(piece->part, link.sink_object);
    return link;
}

/* Its key is in the order of a profile's dependences. */
static struct piece piece_for(const struct part *part, sd3_link link, const void *item,
                              uint32_t tag)
{
    link = merged_link(part, link, false);
    return (struct piece){pair_of(link.loop, (link.carried ? 0U : SD3_WAW + 1U) + link.type),
                          pair_of(link.source, link.sink),
                          part,
                          item,
                          NULL,
                          tag};
}

static bool list_pieces(struct merger *merger)
{
    size_t count = 1;
    FOR_EACH_PART (part, merger) {
        const sd3_evidence *evidence = part->profile->evidence;
        count += part->profile->dependence_count + (evidence ? evidence->link_count : 0);
    }
    if (!ARRAY_RESERVE(merger->pieces, count))
        return false;
    struct piece *end = merger->pieces.items;
    FOR_EACH_PART (part, merger) {
        const sd3_profile *from = part->profile;
        for (size_t i = 0; i < from->dependence_count; i++)
            *end++ = piece_for(part, link_of_record(&from->dependences[i]), &from->dependences[i],
                               RECORD);
        for (size_t i = 0; from->evidence && i < from->evidence->link_count; i++)
            *end++ = piece_for(part, from->evidence->links[i], &from->evidence->links[i], LINK);
    }
    merger->pieces.count = count - 1;
    return true;
}

/* Sorts links, and adds up those that are alike. Returns how many are left. */
static size_t unite_links(sd3_link *links, size_t count)
{
    if (count < 2)
        return count;
    qsort(links, count, sizeof *links, sd3i_compare_links);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (sd3i_compare_links(&links[kept - 1], &links[i]) == 0)
            add_to_link(&links[kept - 1], &links[i]);
        else
            links[kept++] = links[i];
    return kept;
}

/* A record that has no links in its part is one itself. */
static bool add_links(const struct merger *merger, struct group group, link_list *links)
{
    size_t first = links->count;
    if (!ARRAY_RESERVE(*links, first + (size_t)(group.end - group.first)) || !links->items)
        return false;
    FOR_EACH_PIECE (piece, group) {
        bool has_links = piece + 1 < group.end && piece[1].part == piece->part;
        if (piece->tag == LINK || !has_links)
            links->items[links->count++] = link_of(piece);
    }
    size_t count = unite_links(links->items + first, links->count - first);
    links->count = first + sd3i_keep_telling_links(merger->profile, links->items + first, count);
    return true;
}

/* Returns whether the group has a record. */
static bool add_record(const struct merger *merger, struct group group, sd3_dependence *record,
                       bool keeps_clauses)
{
    sd3_link sum = link_of(group.first);
    sum.bytes = 0;
    uint64_t inputs = 0;
    sd3_ref input = 0;
    bool is_found = false;
    FOR_EACH_PIECE (piece, group) {
        const sd3_dependence *from = piece->item;
        if (piece->tag != RECORD)
            continue;
        sd3_link more = link_of_record(from);
        add_to_link(&sum, &more);
        inputs += max_u64(from->input_count, merger->adds_runs);
        input = is_found ? input : merged_input(merger, piece->part, from->input);
        keeps_clauses &= from->remedy == SD3_REMEDY_CLAUSE;
        is_found = true;
    }
    *record = record_of_link(&sum);
    record->count = count_of_bytes(sum.bytes, sd3_find_site(merger->profile, sum.source)->narrowest,
                                   sd3_find_site(merger->profile, sum.sink)->narrowest);
    record->input = input;
    record->input_count = (uint32_t)min_u64(inputs, merger->profile->input_count);
    record->remedy = keeps_clauses ? SD3_REMEDY_CLAUSE : SD3_REMEDY_NONE;
    return is_found;
}

static bool add_records(struct merger *merger, link_list *links)
{
    sd3_profile *profile = merger->profile;
    sd3_dependence *records = NEW_ITEMS(merger, sd3_dependence, sd3i_sort_pieces(&merger->pieces));
    if (!records)
        return false;
    sd3_loop *loop = NULL;
    bool keeps_clauses = false;
    FOR_EACH_GROUP (group, &merger->pieces) {
        uint32_t id = high_of(group.first->major);
        if (!loop || loop->id != id) {
            loop = loop_to_fill(merger, id);
            keeps_clauses = loop && sd3i_has_agreed_clauses(merger, loop);
        }
        bool is_hidden = profile->has_gaps && !loop;
        if (!is_hidden &&
            !add_record(merger, group, &records[profile->dependence_count], keeps_clauses))
            continue;
        profile->dependence_count += !is_hidden;
        if (loop)
            loop->dependence_count++;
        if (!add_links(merger, group, links))
            return false;
    }
    profile->dependences = records;
    for (size_t i = 0; i < profile->loop_count; records += profile->loops[i++].dependence_count)
        ((sd3_loop *)profile->loops)[i].dependences = records;
    return true;
}

static bool list_births(const struct merger *merger, link_list *births)
{
    FOR_EACH_PART (part, merger) {
        const sd3_evidence *evidence = part->profile->evidence;
        for (size_t i = 0; evidence && i < evidence->birth_count; i++)
            if (!ARRAY_PUSH(*births, merged_link(part, evidence->births[i], true)))
                return false;
    }
    births->count = unite_links(births->items, births->count);
    return true;
}

bool sd3i_merge_dependences(struct merger *merger)
{
    sd3_evidence *evidence = merger->evidence;
    link_list links = {0}, births = {0};
    bool done = list_pieces(merger) && add_records(merger, &links) &&
                list_births(merger, &births) &&
                (evidence->links = sd3i_copy_links(merger->profile, links.items, links.count)) &&
                (evidence->births = sd3i_copy_links(merger->profile, births.items, births.count));
    evidence->link_count = links.count;
    evidence->birth_count = births.count;
    free(links.items);
    free(births.items);
    return done;
}
