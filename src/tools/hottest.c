/* hottest.c - choosing the loops with the most work, from a survey. */
#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/focus.h"

#include <errno.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

static json_object *member(const json_object *object, const char *key, json_type type)
{
    json_object *found = NULL;
    json_object_object_get_ex(object, key, &found);
    return json_object_is_type(found, type) ? found : NULL;
}

static uint64_t number_of(const json_object *object, const char *key)
{
    return json_object_get_uint64(member(object, key, json_type_int));
}

static const char *text_of(const json_object *object, const char *key)
{
    return json_object_get_string(member(object, key, json_type_string));
}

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

/* Frees the survey, which may be NULL. */
static bool choose_from(struct focus *focus, json_object *survey, const char *name)
{
    json_object *loops = member(survey, "loops", json_type_array);
    bool chose = loops && number_of(survey, "format") == 1
                     ? choose(focus, loops)
                     : complain("%s is no survey: make one with --survey --format json", name);
    json_object_put(survey);
    return chose;
}

bool focus_read_hottest(struct focus *focus, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return complain("cannot read %s: %s", path, strerror(errno));
    json_object *survey = json_object_from_fd(fileno(file));
    (void)fclose(file);
    return choose_from(focus, survey, path);
}

bool focus_take_hottest(struct focus *focus, const sd3_survey *survey)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    bool written = stream && sd3_write_survey(survey, SD3_REPORT_JSON, stream) == SD3_OK;
    if (stream)
        written &= fclose(stream) == 0;
    bool chose = written ? choose_from(focus, json_tokener_parse(text), "the survey")
                         : complain("%s", sd3_status_text(SD3_E_MEMORY));
    free(text);
    return chose;
}
