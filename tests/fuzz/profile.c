/* Whatever loads must be fit for every report, and for merging. */
#include "exercise.h"

#include <sd3/report.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *input = stream_of(data, size);
    sd3_profile *profile;
    sd3_problem problem = {""};
    sd3_status status = sd3_load_profile(input, "p", &profile, &problem);
    fclose(input);
    REQUIRE(status ? !profile && *problem.text : profile != NULL);
    if (status)
        return 0;
    exercise_profile(profile, choice_of(data, size));
    sd3_profile_destroy(profile);
    return 0;
}
