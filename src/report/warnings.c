#include "report/warnings.h"

#include "report/diagnosis.h"

struct warnings sd3i_find_warnings(const sd3_profile *profile, struct phrases *phrases)
{
    struct warnings found = {0};
    if (!profile->complete)
        found.items[found.count++] = (struct warning){
            "INCOMPLETE:", "the run or its trace was cut short, so no loop is called parallel."};
    if (profile->shards)
        found.items[found.count++] = (struct warning){
            "PARTIAL:", sd3i_phrase(phrases, "%s, so no loop is called parallel.",
                                    sd3i_phrase_missing_shards(phrases, profile->shards))};
    if (profile->has_gaps)
        found.items[found.count++] = (struct warning){
            "FOCUSED:", "counts, shares and verdicts are of the watched part of the run."};
    return found;
}
