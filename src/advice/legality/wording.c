#include "advice/legality/wording.h"

#include "advice/legality/variables.h"
#include "profile/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool is_constant(const sd3_component *component)
{
    return component->least == component->greatest;
}

static bool counts_down(const sd3_component *component)
{
    return is_constant(component) && component->least &&
           (component->least < 0) == (component->directions == SD3_DIRECTION_LATER);
}

static char *append_vector(char *end, const sd3_vector *vector, size_t zeros, bool with_distances)
{
    end = stpcpy(end, "(");
    for (size_t i = 0; i < zeros + vector->depth; i++) {
        sd3_component component = {.directions = SD3_DIRECTION_SAME};
        if (i >= zeros)
            component = vector->components[i - zeros];
        end = stpcpy(end, i ? ", " : "");
        if (with_distances && is_constant(&component))
            end += snprintf(end, sizeof "-9223372036854775808", "%" PRId64, component.least);
        else
            end = stpcpy(end, sd3_direction_name(component.directions));
    }
    return stpcpy(end, ")");
}

sd3_vector_text sd3_write_vector(const sd3_vector *vector, size_t zeros)
{
    sd3_vector_text written = {""};
    _Static_assert(sizeof written.text >
                       sizeof "0, =," * SD3_MAX_OUTER_LEVELS +
                           SD3_MAX_NEST_DEPTH * sizeof "-9223372036854775808, <=," +
                           sizeof "() = ()",
                   "the longest vector fits");
    sd3_vector shown = vector ? *vector : (sd3_vector){0};
    shown.depth = min_u64(shown.depth, SD3_MAX_NEST_DEPTH);
    zeros = min_u64(zeros, SD3_MAX_OUTER_LEVELS);
    char *end = append_vector(written.text, &shown, zeros, true);
    for (size_t i = 0; i < shown.depth; i++) {
        if (counts_down(&shown.components[i])) {
            append_vector(stpcpy(end, " = "), &shown, zeros, false);
            break;
        }
    }
    return written;
}

static bool is_known(const char *text)
{
    return text && *text;
}

const char *sd3i_write_label(sd3_profile *profile, const sd3_loop *loop)
{
    const sd3_variable *counter = sd3i_counter_of(loop);
    if (counter && !(counter->info.flags & SD3_VARIABLE_UNNAMEABLE))
        return counter->info.name;
    if (is_known(loop->info.name))
        return loop->info.name;
    return loop->info.line ? sd3i_profile_format(profile, "@%" PRIu32, loop->info.line)
                           : sd3i_profile_format(profile, "loop%" PRIu32, loop->id);
}

static const char *word_hazard(sd3_profile *profile, const sd3_hazard *hazard, const char *label)
{
    static const char *const phrases[] = {
        [SD3_HAZARD_EARLY_EXIT] = "stopped on a condition",
        [SD3_HAZARD_ORDERED_IO] = "does input or output",
        [SD3_HAZARD_HIDDEN_STATE] = "calls a function that keeps state",
        [SD3_HAZARD_UNTRACED] = "runs code that was not traced",
        [SD3_HAZARD_SYNCHRONIZES] = "synchronizes with another thread",
        [SD3_HAZARD_THREAD_LOCAL] = "uses a thread-local variable",
        [SD3_HAZARD_LATE_FREE] = "frees memory that an earlier iteration used",
    };
    const char *name = sd3_find_site(profile, hazard->site)->info.variable;
    return sd3i_profile_format(profile, "loop %s %s%s%s", label, phrases[hazard->kind],
                               is_known(name) ? ": " : "", is_known(name) ? name : "");
}

static size_t count_outer_loops(const sd3_profile *profile, uint32_t loop)
{
    size_t count = 0;
    for (sd3_ref outer = SD3_REF(loop); count < SD3_MAX_OUTER_LEVELS; count++) {
        outer = sd3_find_loop(profile, SD3_REF_ID(outer))->detail->legality->outer;
        if (!outer)
            break;
    }
    return count;
}

static const char *word_dependence(sd3_profile *profile, const sd3_refusal *refusal,
                                   const char *label)
{
    const sd3_dependence *dependence = refusal->dependence;
    const char *name =
        sd3_find_site(profile, dependence->type == SD3_RAW ? dependence->source : dependence->sink)
            ->info.variable;
    return sd3i_profile_format(
        profile, "the %s%s%s that loop %s carries, %s, %s",
        sd3_dependence_type_name(dependence->type), is_known(name) ? " on " : "",
        is_known(name) ? name : "", label,
        sd3_write_vector(refusal->vector, count_outer_loops(profile, refusal->loop)).text,
        refusal->reason);
}

bool sd3i_word_refusal(sd3_profile *profile, sd3_refusal *refusal)
{
    if (!refusal->kind)
        return true;
    const char *label = sd3_find_loop(profile, refusal->loop)->detail->legality->label;
    if (refusal->hazard)
        refusal->reason = word_hazard(profile, refusal->hazard, label);
    else if (refusal->dependence)
        refusal->reason = word_dependence(profile, refusal, label);
    else if (refusal->variable)
        refusal->reason =
            sd3i_profile_format(profile, "%s %s", refusal->variable->info.name, refusal->reason);
    else
        refusal->reason = sd3i_profile_format(
            profile, "loop %s %s%s", label,
            refusal->kind == SD3_REFUSAL_PRAGMA ? "takes no pragma: " : "", refusal->reason);
    return refusal->reason;
}
