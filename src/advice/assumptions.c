#include "advice/assumptions.h"

#include <string.h>

bool sd3i_starts_from(const char *expression, const char *name)
{
    if (!expression)
        return false;
    size_t length = strlen(name);
    const char *start = expression + (*name == '*' ? 0 : strspn(expression, "*"));
    return strncmp(start, name, length) == 0 && (!start[length] || strchr("[(.-%", start[length]));
}

/* The first assumption that matches, or none. All that match count as used. */
static sd3_ref find_assumption(sd3_profile *profile, sd3_assumption_kind kind,
                               const char *expression)
{
    sd3_ref first = 0;
    for (size_t i = profile->assumption_count; i--;) {
        sd3_assumption *assumption = (sd3_assumption *)&profile->assumptions[i];
        if (assumption->kind == kind && sd3i_starts_from(expression, assumption->name)) {
            assumption->used = true;
            first = SD3_REF(i);
        }
    }
    return first;
}

static const char *variable_at(const struct evidence *evidence, uint32_t site)
{
    return site_info(evidence->profile, site)->variable;
}

/* Gives the two fields of a dependence, variable or hazard their values,
   if an assumption matches. */
static bool assume(const struct evidence *evidence, sd3_assumption_kind kind,
                   const char *expression, sd3_remedy *remedy, sd3_ref *assumption)
{
    *assumption = find_assumption(evidence->profile, kind, expression);
    if (*assumption)
        *remedy = SD3_REMEDY_ASSUMED;
    return *assumption;
}

static void leave_out_dependence(const struct evidence *evidence, sd3_dependence *dependence)
{
    const uint32_t ends[] = {dependence->source, dependence->sink};
    for (size_t i = 0; i < COUNT_OF(ends) && !sd3_remedy_removes(dependence->remedy); i++)
        assume(evidence, SD3_ASSUME_ABSENT, variable_at(evidence, ends[i]), &dependence->remedy,
               &dependence->assumption);
}

static void leave_out_hazard(const struct evidence *evidence, sd3_hazard *hazard)
{
    const char *name = variable_at(evidence, hazard->site);
    bool is_pure = hazard->kind == SD3_HAZARD_UNTRACED &&
                   assume(evidence, SD3_ASSUME_PURE, name, &hazard->remedy, &hazard->assumption);
    if (!is_pure && hazard->kind != SD3_HAZARD_EARLY_EXIT)
        assume(evidence, SD3_ASSUME_ABSENT, name, &hazard->remedy, &hazard->assumption);
}

void sd3i_apply_assumptions(const struct evidence *evidence, sd3_loop *loop)
{
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++)
        leave_out_dependence(evidence, (sd3_dependence *)&loop->dependences[i]);
    for (size_t i = 0; i < loop->variable_count; i++) {
        sd3_variable *variable = (sd3_variable *)&loop->variables[i];
        if (variable->verdict != SD3_PARALLEL)
            assume(evidence, SD3_ASSUME_ABSENT, variable->info.name, &variable->remedy,
                   &variable->assumption);
    }
    for (size_t i = 0; i < loop->hazard_count; i++)
        leave_out_hazard(evidence, (sd3_hazard *)&loop->hazards[i]);
}
