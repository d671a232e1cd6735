#include "exercise.h"

#include "base/compiler.h"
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

void exercise_profile(const sd3_profile *profile, uint64_t choice)
{
    static const sd3_report_format formats[] = {SD3_REPORT_JSON,  SD3_REPORT_JSON, SD3_REPORT_TEXT,
                                                SD3_REPORT_TEXT,  SD3_REPORT_HTML, SD3_REPORT_DOT,
                                                SD3_REPORT_SARIF, SD3_REPORT_PATCH};
    sd3_report_format format = formats[choice % COUNT_OF(formats)];
    char *report = report_of(profile, format);
    REQUIRE(format == SD3_REPORT_PATCH || !strchr(report, '\033'));
    if (format == SD3_REPORT_JSON)
        require_round_trip(report);
    free(report);
}
