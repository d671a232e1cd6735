#include "tools/shards.h"

#include "base/compiler.h"
#include "tools/complain.h"

#include <sd3/merge.h>

bool add_shards(sd3_profile **sum, const char *sum_name, sd3_profile *part, const char *name)
{
    sd3_profile *earlier = *sum;
    *sum = part;
    if (!earlier)
        return true;
    const sd3_named_profile parts[] = {{earlier, sum_name}, {part, name}};
    sd3_problem problem;
    sd3_status status = sd3_merge_profiles(parts, COUNT_OF(parts), sum, &problem);
    sd3_profile_destroy(earlier);
    sd3_profile_destroy(part);
    return status == SD3_OK || complain("%s", problem.text);
}
