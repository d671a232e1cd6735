#include "tools/saved_profile.h"

#include "tools/complain.h"

#include <sd3/report.h>

#include <errno.h>
#include <string.h>

const char *saved_profile_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

sd3_profile *saved_profile_load(const char *path)
{
    FILE *input = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!input) {
        complain("cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    sd3_profile *profile;
    sd3_problem problem;
    if (sd3_load_profile(input, saved_profile_name(path), &profile, &problem) != SD3_OK)
        complain("%s", problem.text);
    if (input != stdin)
        (void)fclose(input);
    return profile;
}
