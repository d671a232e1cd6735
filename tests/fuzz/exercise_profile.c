#include "exercise.h"

#include "base/compiler.h"
#include "support/profile_text.h"

#include <sd3/compare.h>
#include <sd3/merge.h>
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

uint64_t choice_of(const uint8_t *data, size_t size)
{
    uint64_t sum = size;
    for (size_t i = 0; i < size; i++)
        sum = 31 * sum + data[i];
    return hash_u64(sum) >> 32;
}

static void require_json(const char *expected, const sd3_profile *profile)
{
    char *actual = report_of(profile, SD3_REPORT_JSON);
    if (strcmp(expected, actual) != 0)
        print_first_difference(stderr, expected, actual);
    REQUIRE(strcmp(expected, actual) == 0);
    free(actual);
}

void require_same_profile(const sd3_profile *expected, const sd3_profile *actual)
{
    char *json = report_of(expected, SD3_REPORT_JSON);
    require_json(json, actual);
    free(json);
}

static void require_round_trip(const char *saved)
{
    FILE *stream = stream_of(saved, strlen(saved));
    sd3_profile *loaded;
    sd3_problem problem;
    if (sd3_load_profile(stream, "saved", &loaded, &problem) != SD3_OK)
        fprintf(stderr, "%s\n%s\n", saved, problem.text);
    REQUIRE(loaded != NULL);
    require_json(saved, loaded);
    sd3_profile_destroy(loaded);
    fclose(stream);
}

static void report(const sd3_profile *profile, uint64_t choice)
{
    static const sd3_report_format formats[] = {SD3_REPORT_JSON,  SD3_REPORT_JSON, SD3_REPORT_TEXT,
                                                SD3_REPORT_TEXT,  SD3_REPORT_HTML, SD3_REPORT_DOT,
                                                SD3_REPORT_SARIF, SD3_REPORT_PATCH};
    sd3_report_format format = formats[choice % COUNT_OF(formats)];
    char *text = report_of(profile, format);
    REQUIRE(format == SD3_REPORT_PATCH || !strchr(text, '\033'));
    if (format == SD3_REPORT_JSON)
        require_round_trip(text);
    free(text);
}

static void compare(const sd3_profile *before, const sd3_profile *after, sd3_report_format format)
{
    sd3_diff *diff = NULL;
    FILE *nowhere = fopen("/dev/null", "we");
    REQUIRE(nowhere && sd3_diff_profiles(before, after, &diff) == SD3_OK);
    REQUIRE(sd3_write_diff(diff, &(sd3_report_options){.format = format}, nowhere) == SD3_OK);
    sd3_diff_destroy(diff);
    fclose(nowhere);
}

static void merge_with_itself(const sd3_profile *profile, uint64_t choice)
{
    sd3_profile *merged;
    sd3_problem problem = {""};
    sd3_status status = sd3_merge_profiles((sd3_named_profile[]){{profile, "a"}, {profile, "b"}}, 2,
                                           &merged, &problem);
    REQUIRE(status ? !merged && *problem.text : merged != NULL);
    if (merged && choice % 5 == 0)
        compare(profile, merged, choice % 2 ? SD3_REPORT_TEXT : SD3_REPORT_JSON);
    else if (merged)
        report(merged, choice);
    sd3_profile_destroy(merged);
}

void exercise_profile(const sd3_profile *profile, uint64_t choice)
{
    if (choice % 3 == 0)
        merge_with_itself(profile, choice / 3);
    else
        report(profile, choice / 3);
}
