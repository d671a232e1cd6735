/* evidence.c - loading what a merge needs to judge again. A merge sorts it,
   so any order will do. */
#include "report/load/parts.h"

#include "report/load/words.h"

#include <sd3/evidence.h>

static void load_variable(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_variable_evidence *facts = target;
    facts->role = sd3i_need_word(item, "declared", role_word);
    facts->op = sd3i_read_word(item, "operator", operator_word);
    facts->obstacle = sd3i_read_word(item, "obstacle", obstacle_word);
    facts->unseen_birth = sd3i_read_boolean(item, "unseen_birth");
    sd3i_demand(item, "operator", facts->op || facts->role != SD3_ROLE_REDUCTION,
                "is missing, but the variable is a reduction");
    if (sd3i_has_field(item, "hits"))
        LOAD_ITEMS(item, "hits", facts->hits, facts->hit_count, sd3i_load_index,
                   &profile_of(item)->site_count);
}

static bool has_as_many(const struct field *record, const char *key, size_t count, const char *of)
{
    return sd3i_demand(record, key, sd3i_count_items(record, key, SIZE_MAX) == count,
                       "must have an item for each of the %s", of);
}

static void load_loop(const struct field *item, void *target, const void *context)
{
    (void)context;
    const sd3_profile *profile = profile_of(item);
    sd3_loop_evidence *facts = target;
    LOAD_ITEMS(item, "inside", facts->parents, facts->parent_count, sd3i_load_index,
               &profile->loop_count);
    facts->around = sd3i_read_ref(item, "around", profile->loop_count);
    facts->ordinal = sd3i_read_u32(item, "ordinal");
    facts->peers = sd3i_read_u32(item, "peers");
    facts->at_best = sd3i_read_word(item, "at_best", verdict_word);
    facts->hearsay = sd3i_read_boolean(item, "hearsay");
    size_t count = profile->loops[item->index].variable_count;
    if (has_as_many(item, "variables", count, "loop's variables"))
        LOAD_ITEMS(item, "variables", facts->variables, count, load_variable, NULL);
}

static void load_link(const struct field *item, void *target, const void *is_birth)
{
    const sd3_profile *profile = profile_of(item);
    sd3_link *link = target;
    link->type = sd3i_need_word(item, "kind", dependence_type_word);
    sd3i_need_field(item, "from");
    link->source = *(const bool *)is_birth ? SD3_REF_ID(sd3i_read_object(item, "from"))
                                           : sd3i_need_index(item, "from", profile->site_count);
    link->sink = sd3i_need_index(item, "to", profile->site_count);
    link->loop = SD3_REF_ID(sd3i_read_ref(item, "loop", profile->loop_count));
    link->source_object = sd3i_read_object(item, "from_object");
    link->sink_object = sd3i_read_object(item, "to_object");
    link->bytes = sd3i_need_u64(item, "bytes");
    link->min_distance = sd3i_read_u64(item, "min");
    link->max_distance = sd3i_read_u64(item, "max");
    link->carried = link->max_distance > 0;
    sd3i_demand(item, "min",
                link->min_distance <= link->max_distance && (link->min_distance || !link->carried),
                "must be from 1 to the max");
    sd3i_demand(item, "loop", !link->carried || link->loop != SD3_NO_LOOP,
                "is missing, but the link is carried");
}

static void load_fact(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_openmp_fact *fact = target;
    sd3_openmp_info *info = &fact->info;
    fact->id = sd3i_read_u32(item, "group");
    info->kind = sd3i_need_word(item, "kind", openmp_kind_word);
    bool is_named = info->kind != SD3_OPENMP_LOOP && info->kind < SD3_OPENMP_CRITICAL;
    info->name = is_named ? sd3i_need_text(item, "name") : sd3i_read_text(item, "name");
    info->file = sd3i_read_text(item, "file");
    info->detail = sd3i_read_text(item, "detail");
    info->line = sd3i_read_u32(item, "line");
    info->column = sd3i_read_u32(item, "column");
    info->end_line = sd3i_read_u32(item, "end_line");
    info->end_column = sd3i_read_u32(item, "end_column");
    info->value = sd3i_read_u32(item, "value");
    info->flags = sd3i_read_words(item, "flags", sd3_openmp_flag_name);
    bool has_operator = info->kind == SD3_OPENMP_REDUCTION || info->kind == SD3_OPENMP_SECTION;
    sd3i_demand(item, "value", !has_operator || info->value <= SD3_OP_OR, "is no operator");
}

static void load_call(const struct field *item, void *target, const void *context)
{
    (void)context;
    *(sd3_call_evidence *)target =
        (sd3_call_evidence){sd3i_need_u64(item, "made"), sd3i_read_boolean(item, "unfinished")};
}

void sd3i_load_evidence(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    sd3_evidence *evidence =
        sd3i_has_field(root, "evidence") ? sd3i_load_allocate(root, 1, sizeof *evidence) : NULL;
    if (!evidence || !has_as_many(root, "evidence_loops", profile->loop_count, "loops"))
        return;
    struct field record = sd3i_field(root, "evidence");
    evidence->ran_untraced_code = sd3i_need_boolean(&record, "untraced_code");
    size_t count;
    LOAD_ITEMS(root, "evidence_loops", evidence->loops, count, load_loop, NULL);
    LOAD_ITEMS(root, "evidence_links", evidence->links, evidence->link_count, load_link,
               &(bool){false});
    LOAD_ITEMS(root, "evidence_births", evidence->births, evidence->birth_count, load_link,
               &(bool){true});
    LOAD_ITEMS(root, "evidence_openmp", evidence->facts, evidence->fact_count, load_fact, NULL);
    if (profile->regions && sd3i_has_field(root, "evidence_calls") &&
        has_as_many(root, "evidence_calls", profile->regions->call_count, "calls"))
        LOAD_ITEMS(root, "evidence_calls", evidence->calls, count, load_call, NULL);
    profile->evidence = evidence;
}
