#include "advice/assumptions.h"

#include <string.h>

/* Whether an expression is the name, or leads from it: `*seed`, `counts[]` or `rng->state`. */
static bool starts_from(const char *expression, const char *name)
{
    if (!expression)
        return false;
    size_t length = strlen(name);
    const char *start = expression + (*name == '*' ? 0 : strspn(expression, "*"));
    return strncmp(start, name, length) == 0 && (!start[length] || strchr("[(.-%", start[length]));
}

static bool is_assumed(sd3_profile *profile, sd3_assumption_kind kind, const char *expression)
{
    bool assumed = false;
    for (size_t i = 0; i < profile->assumption_count; i++) {
        sd3_assumption *assumption = (sd3_assumption *)&profile->assumptions[i];
        if (assumption->kind == kind && starts_from(expression, assumption->name))
            assumption->used = assumed = true;
    }
    return assumed;
}

static const char *variable_at(const struct evidence *evidence, uint32_t site)
{
    return tally_site(evidence->tally, site)->info.variable;
}

static bool is_absent(const struct evidence *evidence, const char *expression)
{
    return is_assumed(evidence->profile, SD3_ASSUME_ABSENT, expression);
}

bool sd3i_apply_assumptions(const struct evidence *evidence, sd3_loop *loop)
{
    bool unchanged = true;
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++) {
        sd3_dependence *dependence = (sd3_dependence *)&loop->dependences[i];
        if (dependence->remedy != SD3_REMEDY_CLAUSE &&
            (is_absent(evidence, variable_at(evidence, dependence->source)) ||
             is_absent(evidence, variable_at(evidence, dependence->sink)))) {
            dependence->remedy = SD3_REMEDY_ASSUMED;
            unchanged = false;
        }
    }
    for (size_t i = 0; i < loop->variable_count; i++) {
        sd3_variable *variable = (sd3_variable *)&loop->variables[i];
        if (variable->verdict != SD3_PARALLEL && is_absent(evidence, variable->info.name)) {
            variable->remedy = SD3_REMEDY_ASSUMED;
            unchanged = false;
        }
    }
    for (size_t i = 0; i < loop->hazard_count; i++) {
        sd3_hazard *hazard = (sd3_hazard *)&loop->hazards[i];
        const char *name = variable_at(evidence, hazard->site);
        if (hazard->kind == SD3_HAZARD_UNTRACED &&
            is_assumed(evidence->profile, SD3_ASSUME_PURE, name)) {
            hazard->remedy = SD3_REMEDY_ASSUMED;
        } else if (hazard->kind != SD3_HAZARD_EARLY_EXIT && is_absent(evidence, name)) {
            hazard->remedy = SD3_REMEDY_ASSUMED;
            unchanged = false;
        }
    }
    return unchanged;
}
