#include "advice/evidence.h"

#include "base/dependence_order.h"

#include <stdlib.h>

static int compare_with_record(const sd3_link *link, const sd3_dependence *record)
{
    sd3_dependence key = {link->type, link->source, link->sink, link->loop, link->carried};
    return sd3i_compare_dependences(&key, record);
}

bool sd3i_gather_evidence(struct evidence *evidence)
{
    const sd3_profile *profile = evidence->profile;
    const sd3_evidence *kept = profile->evidence;
    struct link *end = evidence->links =
        calloc(profile->dependence_count + kept->link_count + kept->birth_count + 1, sizeof *end);
    if (!end)
        return false;
    size_t next = 0;
    for (size_t i = 0; i < profile->dependence_count; i++) {
        sd3_dependence *record = (sd3_dependence *)&profile->dependences[i];
        size_t first = next;
        while (next < kept->link_count && compare_with_record(&kept->links[next], record) == 0)
            *end++ = (struct link){kept->links[next++], .record = record};
        if (next == first)
            *end++ = (struct link){link_of_record(record), .record = record};
    }
    while (next < kept->link_count)
        *end++ = (struct link){.is = kept->links[next++]};
    for (size_t i = 0; i < kept->birth_count; i++)
        *end++ = (struct link){kept->births[i], .is_birth = true};
    evidence->link_count = (size_t)(end - evidence->links);
    return true;
}
