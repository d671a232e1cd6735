/* dependences.c - loading dependences, and the pragmas whose findings point at them. */
#include "report/load/parts.h"

#include "base/compiler.h"
#include "base/dependence_order.h"
#include "report/load/words.h"

#include <stdlib.h>

void sd3i_load_index(const struct field *item, void *target, const void *context)
{
    *(uint32_t *)target = sd3i_need_index(item, ITSELF, *(const size_t *)context);
}

const sd3_dependence *sd3i_read_dependence(const struct field *record, const char *key)
{
    const sd3_profile *profile = profile_of(record);
    sd3_ref found = sd3i_read_ref(record, key, profile->dependence_count);
    return found ? &profile->dependences[SD3_REF_ID(found)] : NULL;
}

sd3_remedy sd3i_read_remedy(const struct field *record, sd3_ref *assumption)
{
    sd3_remedy remedy = sd3i_read_word(record, "remedy", remedy_word);
    *assumption = sd3i_read_ref(record, "assumption", profile_of(record)->assumption_count);
    sd3i_demand(record, "assumption", (remedy == SD3_REMEDY_ASSUMED) == (*assumption != 0),
                "must be given if the remedy is \"assumed\", and only then");
    return remedy;
}

static void read_distance(const struct field *record, sd3_dependence *dependence)
{
    struct field distance = sd3i_field(record, "distance");
    dependence->min_distance = sd3i_need_u64(&distance, "min");
    dependence->max_distance = sd3i_need_u64(&distance, "max");
    sd3i_demand(&distance, ITSELF, dependence->min_distance <= dependence->max_distance,
                "has a min above its max");
    sd3i_demand(&distance, ITSELF,
                dependence->carried ? dependence->min_distance : !dependence->max_distance,
                "must be 0 if the dependence is not carried, and only then");
}

static void load_dependence(const struct field *item, void *target, const void *context)
{
    (void)context;
    const sd3_profile *profile = profile_of(item);
    sd3_dependence *dependence = target;
    dependence->type = sd3i_need_word(item, "type", dependence_type_word);
    dependence->source = sd3i_need_index(item, "source", profile->site_count);
    dependence->sink = sd3i_need_index(item, "sink", profile->site_count);
    dependence->loop = SD3_REF_ID(sd3i_read_ref(item, "loop", profile->loop_count));
    dependence->carried = sd3i_need_boolean(item, "carried");
    sd3i_demand(item, "loop", !dependence->carried || dependence->loop != SD3_NO_LOOP,
                "is missing, but the dependence is carried");
    dependence->bytes = sd3i_need_u64(item, "bytes");
    dependence->count = sd3i_need_u64(item, "count");
    read_distance(item, dependence);
    dependence->remedy = sd3i_read_remedy(item, &dependence->assumption);
    if (profile->input_count) {
        dependence->input = sd3i_read_ref(item, "input", profile->input_count);
        dependence->input_count = sd3i_read_u32(item, "input_count");
    }
    if (profile->regions && dependence->carried)
        dependence->detail = sd3i_read_dependence_detail(item, dependence);
}

/* Gives each site that has no `narrowest` the least that would explain its counts. */
static void infer_narrowest(const struct field *root)
{
    const sd3_profile *profile = profile_of(root);
    uint64_t *least = calloc(profile->site_count + 1, sizeof *least);
    if (sd3i_load_got(root, least)) {
        for (size_t i = 0; i < profile->dependence_count; i++) {
            const sd3_dependence *dependence = &profile->dependences[i];
            uint64_t width =
                (max_u64(dependence->bytes, 1) - 1) / max_u64(dependence->count, 1) + 1;
            least[dependence->source] = max_u64(least[dependence->source], width);
            least[dependence->sink] = max_u64(least[dependence->sink], width);
        }
        for (size_t i = 0; i < profile->site_count; i++)
            if (!profile->sites[i].narrowest)
                ((sd3_site *)profile->sites)[i].narrowest = least[i];
    }
    free(least);
}

void sd3i_load_dependences(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    sd3_dependence *all;
    LOAD_ITEMS(root, "dependences", all, profile->dependence_count, load_dependence, NULL);
    profile->dependences = all;
    /* Another tool's profile, with just the basic fields, has nothing that relies
       on their order. */
    if (all && !sd3i_has_field(root, "threads") && !profile->regions &&
        !sd3i_has_field(root, "pragmas"))
        qsort(all, profile->dependence_count, sizeof *all, sd3i_compare_dependences);
    for (size_t i = 1; i < profile->dependence_count; i++) {
        int order = sd3i_compare_dependences(&all[i - 1], &all[i]);
        if (order >= 0)
            sd3i_demand(RECORD_AT(root, "dependences", i), ITSELF, false, "%s",
                        order ? "is out of order: they go by loop, carried first, then by type, "
                                "source and sink"
                              : "repeats another");
    }
    infer_narrowest(root);
}

static const char *read_text_or_empty(const struct field *record, const char *key)
{
    const char *text = sd3i_read_text(record, key);
    return text ? text : "";
}

static void load_finding(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_finding *finding = target;
    finding->outcome = sd3i_need_word(item, "outcome", outcome_word);
    sd3i_demand(item, "outcome", finding->outcome != SD3_CONFIRMED, "cannot confirm a pragma");
    finding->reason = sd3i_need_text(item, "reason");
    finding->variable = sd3i_read_text(item, "variable");
    finding->clause = sd3i_read_text(item, "clause");
    finding->dependence = sd3i_read_dependence(item, "dependence");
}

static void load_pragma(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_pragma *pragma = target;
    pragma->id = (uint32_t)item->index;
    pragma->outcome = sd3i_need_word(item, "outcome", outcome_word);
    pragma->text = read_text_or_empty(item, "text");
    pragma->file = sd3i_read_text(item, "file");
    pragma->line = sd3i_read_u32(item, "line");
    pragma->loop = sd3i_read_ref(item, "loop", profile_of(item)->loop_count);
    LOAD_ITEMS(item, "findings", pragma->findings, pragma->finding_count, load_finding, NULL);
    for (size_t i = 0; i < pragma->finding_count; i++)
        sd3i_demand(item, "outcome", pragma->outcome >= pragma->findings[i].outcome,
                    "is better than that of finding %zu", i);
}

void sd3i_load_pragmas(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    LOAD_ITEMS(root, "pragmas", profile->pragmas, profile->pragma_count, load_pragma, NULL);
}
