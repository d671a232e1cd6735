/* profile.h - making a profile, and the memory that it owns. */
#ifndef SD3_PROFILE_PROFILE_H
#define SD3_PROFILE_PROFILE_H

#include "base/dependence_order.h"
#include "engine/common/records.h"
#include "profile/tally.h"

/* Among the sites, or the loops, that are described alike. */
struct ordinal {
    uint32_t before;
    uint32_t peers;
};

/* From a loop that never began to the innermost around it that did. */
struct way_out {
    sd3_ref begun;
    bool is_passed;
};

/* A profile while it is made from a tally. It starts as all zero but for the tally. */
struct draft {
    const struct tally *tally;
    sd3_profile *profile;
    ARRAY_OF(sd3_link) links; /* All the parts of all dependences, in order. */
    ARRAY_OF(sd3_link) births;
    struct ordinal *site_ordinals; /* By id, as far as the tally's sites go. */
    struct ordinal *loop_ordinals;
    struct way_out *ways_out; /* By sd3_ref. They are found as they are needed. */
    const sd3_call_evidence *calls;
};

/* False if memory ran out. Either way, the caller ends the draft and destroys the profile. */
bool sd3i_profile_build(struct draft *draft, const struct records *records);
void sd3i_draft_end(struct draft *draft);

/* Both are false if memory ran out. The second uses up the links. */
bool sd3i_draft_ordinals(struct draft *draft);
bool sd3i_profile_add_evidence(const struct draft *draft);

/* The innermost loop that began, of this one and those whose text holds it. */
sd3_ref sd3i_draft_begun_loop(const struct draft *draft, sd3_ref loop);

/* Both are false if memory ran out. Objects are added last, once all that refers to
   them is there. */
bool sd3i_profile_describe_site(const struct draft *draft, uint32_t id, sd3_site *site);
bool sd3i_profile_add_objects(const struct draft *draft);

/* Needs the profile's totals. False if memory ran out, now or while the tree grew. */
bool sd3i_profile_add_tree(const struct draft *draft);

/* Gives the profile a block from malloc to free. Returns it, or NULL, which it also takes, if
   memory ran out. */
void *sd3i_profile_keep(sd3_profile *profile, void *block);

/* Replaces a borrowed text by the profile's own copy. False if memory ran out. */
bool sd3i_profile_own_text(sd3_profile *profile, const char **text);

/* A text that the profile owns, or NULL. */
__attribute__((format(printf, 2, 3))) const char *sd3i_profile_format(sd3_profile *profile,
                                                                      const char *pattern, ...);

/* The order of sd3_evidence.links. */
int sd3i_compare_links(const void *a, const void *b);

/* The profile's own copy, or NULL if memory ran out. */
const sd3_link *sd3i_copy_links(sd3_profile *profile, const sd3_link *links, size_t count);

/* Of all the parts of one dependence, in order, moves those that the evidence needs to the front.
   Returns their number. */
size_t sd3i_keep_telling_links(const sd3_profile *profile, sd3_link *links, size_t count);

/* A dependence's `count`, given its sites' narrowest accesses. */
static inline uint64_t count_of_bytes(uint64_t bytes, uint64_t source_width, uint64_t sink_width)
{
    return bytes ? (bytes - 1) / max_u64(min_u64(source_width, sink_width), 1) + 1 : 0;
}

static inline bool are_of_one_record(const sd3_link *a, const sd3_link *b)
{
    return a->sink == b->sink && a->source == b->source && a->loop == b->loop &&
           a->type == b->type && a->carried == b->carried;
}

static inline void add_to_link(sd3_link *sum, const sd3_link *part)
{
    sum->bytes = saturating_sum(sum->bytes, part->bytes);
    sum->min_distance = min_u64(sum->min_distance, part->min_distance);
    sum->max_distance = max_u64(sum->max_distance, part->max_distance);
}

static inline sd3_link link_of_record(const sd3_dependence *record)
{
    return (sd3_link){record->type,
                      record->source,
                      record->sink,
                      record->loop,
                      record->carried,
                      .bytes = record->bytes,
                      .min_distance = record->min_distance,
                      .max_distance = record->max_distance};
}

/* It has no count. */
static inline sd3_dependence record_of_link(const sd3_link *link)
{
    return (sd3_dependence){link->type,
                            link->source,
                            link->sink,
                            link->loop,
                            link->carried,
                            .bytes = link->bytes,
                            .min_distance = link->min_distance,
                            .max_distance = link->max_distance};
}

static inline bool stands_alone(const sd3_openmp_fact *fact)
{
    return fact->info.kind >= SD3_OPENMP_THREADPRIVATE;
}

#endif
