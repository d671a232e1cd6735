/* hottest.c - choosing the loops with the most work, from a survey. */
#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/focus.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A profile of a trace that has no work still has accesses. */
static int by_work(const void *first, const void *second)
{
    const sd3_loop *a = first, *b = second;
    int order = compare_u64(b->work, a->work);
    order = order ? order : compare_u64(b->accesses, a->accesses);
    return order ? order : compare_u64(a->id, b->id);
}

static bool choose(struct focus *focus, sd3_profile *survey)
{
    size_t count = min_u64(survey->loop_count, focus->options->hottest);
    if (!ARRAY_RESERVE(focus->hottest, count))
        return complain("%s", sd3_status_text(SD3_E_MEMORY));
    qsort((void *)survey->loops, survey->loop_count, sizeof *survey->loops, by_work);
    for (size_t i = 0; i < count; i++)
        if (!known_loop_set(&focus->hottest.items[focus->hottest.count++], survey->loops[i].info))
            return false;
    return true;
}

/* Closes the input, which is NULL if it could not be opened. */
static bool choose_from(struct focus *focus, FILE *input, const char *name)
{
    if (!input)
        return complain("cannot read %s: %s", name, strerror(errno));
    sd3_profile *survey;
    sd3_problem problem;
    sd3_status status = sd3_load_survey_loops(input, name, &survey, &problem);
    (void)fclose(input);
    bool chose = status ? complain("%s", problem.text) : choose(focus, survey);
    sd3_profile_destroy(survey);
    return chose;
}

bool focus_read_hottest(struct focus *focus, const char *path)
{
    return choose_from(focus, fopen(path, "re"), path);
}

bool focus_take_hottest(struct focus *focus, const sd3_survey *survey)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    bool written = stream && sd3_write_survey(survey, SD3_REPORT_JSON, stream) == SD3_OK;
    if (stream)
        written &= fclose(stream) == 0;
    bool chose = written ? choose_from(focus, fmemopen(text, size, "r"), "the survey")
                         : complain("%s", sd3_status_text(SD3_E_MEMORY));
    free(text);
    return chose;
}
