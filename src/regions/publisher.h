/* publisher.h - what the two halves of publishing share. False means that memory ran out. */
#ifndef SD3_REGIONS_PUBLISHER_H
#define SD3_REGIONS_PUBLISHER_H

#include "regions/findings.h"
#include "regions/regions.h"

struct publisher {
    const struct findings *findings;
    sd3_profile *profile;
    sd3_regions *regions;
    uint32_t *context_numbers;   /* By the findings' numbers. */
    sd3_loop_context **by_place; /* Likewise. */
    struct entry *entries;
    size_t entry_count;
};

#define NEW_ARRAY(publisher, type, count) \
    ((type *)sd3_profile_allocate((publisher)->profile, count, sizeof(type)))

static inline const sd3_loop *loop_of_place(const struct publisher *publisher, uint32_t place)
{
    const struct place *places = publisher->findings->places.rows;
    return sd3_find_loop(publisher->profile, places[place].key.loop);
}

/* Gives carried dependences their details. The loops must have their contexts. */
bool sd3i_publish_dependences(struct publisher *publisher);

#endif
