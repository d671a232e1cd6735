/* Whatever loads must be fit for every report, and for merging. */
#include "exercise.h"

#include <sd3/merge.h>
#include <sd3/report.h>

static void merge_with_itself(const sd3_profile *profile, uint64_t choice)
{
    sd3_profile *merged;
    sd3_problem problem = {""};
    sd3_status status = sd3_merge_profiles((sd3_named_profile[]){{profile, "a"}, {profile, "b"}}, 2,
                                           &merged, &problem);
    REQUIRE(status ? !merged && *problem.text : merged != NULL);
    if (merged)
        exercise_profile(merged, choice);
    sd3_profile_destroy(merged);
}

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
    uint64_t choice = choice_of(data, size);
    if (choice % 3 == 0)
        merge_with_itself(profile, choice / 3);
    else
        exercise_profile(profile, choice / 3);
    sd3_profile_destroy(profile);
    return 0;
}
