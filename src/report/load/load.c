/* load.c - a saved profile's totals, and the order of its parts. */
#include <sd3/report.h>

#include "report/load/document.h"
#include "report/load/parts.h"
#include "report/load/words.h"

#include <sd3/ranking.h>

static bool is_profile(const struct field *root)
{
    if (sd3i_read_boolean(root, "diff"))
        sd3i_refuse_file(root->loader, SD3_E_CORRUPT, " is a diff, not a profile");
    else if (sd3i_read_boolean(root, "survey"))
        sd3i_refuse_file(root->loader, SD3_E_CORRUPT,
                         " is a survey, not a profile: make one without --survey");
    return sd3i_need_field(root, "sites") && sd3i_need_field(root, "loops") &&
           sd3i_need_field(root, "dependences");
}

static void load_assumption(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_assumption *assumption = target;
    assumption->kind = sd3i_need_word(item, "kind", assumption_word);
    assumption->name = sd3i_need_text(item, "name");
    assumption->used = sd3i_read_boolean(item, "used");
}

static void load_totals(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    profile->complete = sd3i_need_boolean(root, "complete");
    profile->work = sd3i_read_u64(root, "work");
    profile->accesses = sd3i_read_u64(root, "accesses");
    profile->threads = sd3i_has_field(root, "threads") ? sd3i_read_u32(root, "threads") : 1;
    profile->has_gaps = sd3i_read_boolean(root, "gaps");
    profile->has_states = sd3i_read_boolean(root, "states");
    profile->site_count = sd3i_count_items(root, "sites", SD3_MAX_SITES);
    profile->object_count = sd3i_count_items(root, "objects", SD3_MAX_SITES);
    profile->loop_count = sd3i_count_items(root, "loops", SD3_MAX_LOOPS);
    LOAD_ITEMS(root, "assumptions", profile->assumptions, profile->assumption_count,
               load_assumption, NULL);

    struct field ranking = sd3i_field(root, "ranking");
    profile->cores = sd3i_read_u32(&ranking, "cores");
    sd3i_demand(&ranking, "cores", profile->cores <= SD3_MAX_CORES, "must be at most %u",
                SD3_MAX_CORES);
}

static void load_parts(const struct field *root)
{
    static void (*const parts[])(const struct field *) = {
        load_totals,         sd3i_load_inputs,      sd3i_load_sites, sd3i_load_calls,
        sd3i_load_code,      sd3i_load_dependences, sd3i_load_loops, sd3i_load_nests,
        sd3i_load_locality,  sd3i_load_pragmas,     sd3i_load_tree,  sd3i_load_evidence,
        sd3i_check_verdicts,
    };
    if (!is_profile(root))
        return;
    for (size_t i = 0; i < sizeof parts / sizeof *parts && !failed(root); i++)
        parts[i](root);
}

sd3_status sd3_load_profile(FILE *input, const char *name, sd3_profile **profile,
                            sd3_problem *problem)
{
    static const struct document_kind a_profile = {"profile", "--format json", load_parts};
    return sd3i_load_document(input, name, &a_profile, profile, problem);
}
