/* profile.h - making a profile, and the memory that it owns. */
#ifndef SD3_PROFILE_PROFILE_H
#define SD3_PROFILE_PROFILE_H

#include "base/dependence_order.h"
#include "engine/records.h"
#include "profile/tally.h"

/* A dependence between two channels. A profile's record sums those between its two sites. */
struct link {
    sd3_dependence dependence; /* Between the channels' sites; it has no count. */
    uint32_t source_channel;
    uint32_t sink_channel;
    sd3_dependence *record; /* NULL if the source is a birth. */
};

/* All that advice may draw on. */
struct evidence {
    const struct tally *tally;
    sd3_profile *profile; /* It has no verdicts yet. */
    struct link *links;   /* In the order of the profile's dependences. */
    size_t link_count;
};

/* False if memory ran out. Either way, the caller frees the links and destroys the profile. */
bool sd3i_profile_build(struct evidence *evidence, const struct records *records);

/* Both are false if memory ran out. Objects are added last, once all that refers to them is there.
 */
bool sd3i_profile_describe_site(const struct evidence *evidence, uint32_t id, sd3_site *site);
bool sd3i_profile_add_objects(const struct evidence *evidence);

/* Needs the profile's totals. False if memory ran out, now or while the tree grew. */
bool sd3i_profile_add_tree(const struct evidence *evidence);

/* Gives the profile a block from malloc to free. Returns it, or NULL, which it also takes, if
   memory ran out. */
void *sd3i_profile_keep(sd3_profile *profile, void *block);

/* Replaces a borrowed text by the profile's own copy. False if memory ran out. */
bool sd3i_profile_own_text(sd3_profile *profile, const char **text);

/* A text that the profile owns, or NULL. */
__attribute__((format(printf, 2, 3))) const char *sd3i_profile_format(sd3_profile *profile,
                                                                      const char *pattern, ...);

#endif
