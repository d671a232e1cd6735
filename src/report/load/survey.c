/* survey.c - the loops of a saved survey, and their work. */
#include <sd3/survey.h>

#include "report/load/document.h"

static void load_loop(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_loop *loop = target;
    loop->id = (uint32_t)item->index;
    loop->info.name = sd3i_read_text(item, "name");
    loop->info.file = sd3i_read_text(item, "file");
    loop->info.line = sd3i_read_u32(item, "line");
    loop->info.column = sd3i_read_u32(item, "column");
    loop->work = sd3i_read_u64(item, "work");
    loop->accesses = sd3i_read_u64(item, "accesses");
}

/* Surveys and profiles have these fields in common. */
static void load_loops(const struct field *root)
{
    sd3_profile *survey = profile_of(root);
    if (sd3i_need_field(root, "loops"))
        LOAD_ITEMS(root, "loops", survey->loops, survey->loop_count, load_loop, NULL);
}

sd3_status sd3_load_survey_loops(FILE *input, const char *name, sd3_profile **loops,
                                 sd3_problem *problem)
{
    static const struct document_kind a_survey = {"survey", "--survey --format json", load_loops};
    return sd3i_load_document(input, name, &a_survey, loops, problem);
}
