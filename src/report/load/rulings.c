/* rulings.c - loading what is legal, or the refusal that says why not. */
#include "report/load/parts.h"

#include "report/load/words.h"

#include <string.h>

static const sd3_vector *read_vector(const struct field *record, const sd3_dependence *dependence)
{
    static const sd3_vector unknown = {0};
    const sd3_dependence_detail *detail = dependence->detail;
    sd3_ref vector = sd3i_read_ref(record, "vector", detail ? detail->vector_count : 0);
    return vector && detail ? &detail->vectors[SD3_REF_ID(vector)] : &unknown;
}

/* `skip` counts the earlier ones with the same name, or of the same kind. */
static const sd3_variable *read_variable(const struct field *record, const sd3_loop *loop)
{
    const char *name = sd3i_read_text(record, "variable");
    uint32_t skip = sd3i_read_u32(record, "skip");
    for (size_t i = 0; name && i < loop->variable_count; i++)
        if (strcmp(loop->variables[i].info.name, name) == 0 && skip-- == 0)
            return &loop->variables[i];
    sd3i_demand(record, "variable", !name, "is none of the loop's");
    return NULL;
}

static const sd3_hazard *read_hazard(const struct field *record, const sd3_loop *loop)
{
    if (!sd3i_has_field(record, "hazard"))
        return NULL;
    sd3_hazard_kind kind = sd3i_need_word(record, "hazard", hazard_word);
    uint32_t skip = sd3i_read_u32(record, "skip");
    for (size_t i = 0; i < loop->hazard_count; i++)
        if (loop->hazards[i].kind == kind && skip-- == 0)
            return &loop->hazards[i];
    sd3i_demand(record, "hazard", false, "is none of the loop's");
    return NULL;
}

sd3_refusal sd3i_read_refusal(const struct field *record)
{
    const sd3_profile *profile = profile_of(record);
    struct field field = sd3i_field(record, "refusal");
    sd3_refusal refusal = {0};
    if (!field.node)
        return refusal;
    refusal.kind = sd3i_need_word(&field, "kind", refusal_word);
    refusal.loop = sd3i_need_index(&field, "loop", profile->loop_count);
    refusal.reason = sd3i_need_text(&field, "reason");
    refusal.dependence = sd3i_read_dependence(&field, "dependence");
    if (!sd3i_demand(&field, "kind", refusal.kind != SD3_REFUSAL_NONE, "cannot be \"none\""))
        return refusal;
    refusal.vector = refusal.dependence ? read_vector(&field, refusal.dependence) : NULL;
    refusal.variable = read_variable(&field, &profile->loops[refusal.loop]);
    refusal.hazard = read_hazard(&field, &profile->loops[refusal.loop]);
    return refusal;
}

sd3_ruling sd3i_read_ruling(const struct field *record)
{
    sd3_ruling ruling = {sd3i_need_boolean(record, "legal")};
    ruling.notes = sd3i_read_words(record, "notes", sd3_note_name);
    ruling.refusal = sd3i_read_refusal(record);
    sd3i_demand(record, "refusal", ruling.legal == !ruling.refusal.kind,
                "must be given if it is not legal, and only then");
    return ruling;
}
