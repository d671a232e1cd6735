/* evidence.h - all that advice may draw on: a profile, and its dependences link by link. */
#ifndef SD3_ADVICE_EVIDENCE_H
#define SD3_ADVICE_EVIDENCE_H

#include "profile/profile.h"

#include <sd3/evidence.h>

/* An sd3_link, a birth, or a dependence that has no parts. */
struct link {
    sd3_link is;
    bool is_birth;
    sd3_dependence *record; /* NULL for a birth, and outside loops if the profile has gaps. */
};

struct evidence {
    sd3_profile *profile;
    struct link *links; /* In the order of the profile's dependences; then the births. */
    size_t link_count;
};

/* False if memory ran out. Either way, the caller frees the links. */
bool sd3i_gather_evidence(struct evidence *evidence);

static inline const sd3_loop_evidence *evidence_of_loop(const sd3_profile *profile,
                                                        const sd3_loop *loop)
{
    return &profile->evidence->loops[loop - profile->loops];
}

static inline const sd3_site_info *site_info(const sd3_profile *profile, uint32_t site)
{
    return &sd3_find_site(profile, site)->info;
}

static inline uint64_t narrowest_at(const sd3_profile *profile, uint32_t site)
{
    return sd3_find_site(profile, site)->narrowest;
}

/* The sizes of tables that ids index. */
static inline size_t site_id_limit(const sd3_profile *profile)
{
    return profile->site_count ? (size_t)profile->sites[profile->site_count - 1].id + 1 : 1;
}

static inline size_t loop_id_limit(const sd3_profile *profile)
{
    return profile->loop_count ? (size_t)profile->loops[profile->loop_count - 1].id + 1 : 1;
}

#endif
