#include "advice/advice.h"

#include "advice/calls.h"
#include "advice/legality.h"
#include "advice/openmp.h"
#include "advice/reorderings.h"
#include "advice/verdict.h"

#include <stdlib.h>

bool sd3i_advise(sd3_profile *profile)
{
    struct evidence evidence = {profile};
    bool done = sd3i_gather_evidence(&evidence) && sd3i_judge_loops(&evidence) &&
                (!profile->regions || (sd3i_judge_calls(profile) && sd3i_judge_nests(profile) &&
                                       sd3i_advise_reorderings(profile))) &&
                sd3i_check_pragmas(&evidence);
    free(evidence.links);
    return done;
}
