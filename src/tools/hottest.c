/* hottest.c - choosing the loops with the most work, from a survey. */
#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/focus.h"
#include "tools/saved_json.h"

#include <stdlib.h>

/* A profile of a trace that has no work still has accesses. */
static int by_work(const void *first, const void *second)
{
    const json_object *a = *(json_object *const *)first, *b = *(json_object *const *)second;
    int order = compare_u64(number_of(b, "work"), number_of(a, "work"));
    if (!order)
        order = compare_u64(number_of(b, "accesses"), number_of(a, "accesses"));
    return order ? order : compare_u64(number_of(a, "id"), number_of(b, "id"));
}

static bool choose(struct focus *focus, json_object *loops)
{
    size_t count = min_u64(json_object_array_length(loops), focus->options->hottest);
    if (!ARRAY_RESERVE(focus->hottest, count))
        return complain("%s", sd3_status_text(SD3_E_MEMORY));
    json_object_array_sort(loops, by_work);
    for (size_t i = 0; i < count; i++) {
        const json_object *loop = json_object_array_get_idx(loops, i);
        sd3_loop_info info = {.name = text_of(loop, "name"),
                              .file = text_of(loop, "file"),
                              .line = (uint32_t)number_of(loop, "line"),
                              .column = (uint32_t)number_of(loop, "column")};
        if (!known_loop_set(&focus->hottest.items[focus->hottest.count++], info))
            return false;
    }
    return true;
}

static const struct saved_kind a_survey = {"survey", "--survey --format json", "loops"};

/* Frees the survey, which is NULL after a complaint. */
static bool choose_from(struct focus *focus, json_object *survey)
{
    bool chose = survey && choose(focus, member(survey, "loops", json_type_array));
    json_object_put(survey);
    return chose;
}

bool focus_read_hottest(struct focus *focus, const char *path)
{
    return choose_from(focus, saved_json_read(path, &a_survey));
}

bool focus_take_hottest(struct focus *focus, const sd3_survey *survey)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    bool written = stream && sd3_write_survey(survey, SD3_REPORT_JSON, stream) == SD3_OK;
    if (stream)
        written &= fclose(stream) == 0;
    bool chose = written ? choose_from(focus, saved_json_parse(text, size, "the survey", &a_survey))
                         : complain("%s", sd3_status_text(SD3_E_MEMORY));
    free(text);
    return chose;
}
