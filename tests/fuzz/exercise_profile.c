#include "exercise.h"

#include "support/profile_text.h"

#include <sd3/report.h>

#include <string.h>

FILE *stream_of(const void *data, size_t size)
{
    FILE *stream = fmemopen((void *)data, size, "r");
    REQUIRE(stream != NULL);
    return stream;
}

static char *report_of(const sd3_profile *profile, sd3_report_format format)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    REQUIRE(stream && sd3_write_report(profile, format, stream) == SD3_OK);
    fclose(stream);
    return text;
}

char *json_of(const sd3_profile *profile)
{
    return report_of(profile, SD3_REPORT_JSON);
}

void exercise_profile(const sd3_profile *profile)
{
    for (sd3_report_format format = SD3_REPORT_TEXT; format <= SD3_REPORT_PATCH; format++) {
        if (format == SD3_REPORT_JSON)
            continue;
        char *report = report_of(profile, format);
        REQUIRE(format == SD3_REPORT_PATCH || !strchr(report, '\033'));
        free(report);
    }

    char *saved = json_of(profile);
    FILE *stream = stream_of(saved, strlen(saved));
    sd3_profile *loaded;
    sd3_problem problem;
    if (sd3_load_profile(stream, "saved", &loaded, &problem) != SD3_OK)
        fprintf(stderr, "%s\n%s\n", saved, problem.text);
    REQUIRE(loaded != NULL);
    char *again = json_of(loaded);
    if (strcmp(saved, again) != 0)
        print_first_difference(stderr, saved, again);
    REQUIRE(strcmp(saved, again) == 0);
    free(again);
    sd3_profile_destroy(loaded);
    fclose(stream);
    free(saved);
}
