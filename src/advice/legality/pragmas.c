#include "advice/legality/pragmas.h"

#include "advice/clauses.h"
#include "advice/legality/variables.h"
#include "profile/profile.h"

#include <inttypes.h>

enum {
    USUAL_LANES = 8
};

const char *sd3i_sentinel(const sd3_loop *loop)
{
    return loop->info.form == SD3_FORM_FORTRAN_DO ? "!$omp" : "#pragma omp";
}

static sd3_refusal refuse_pragma(const sd3_loop *loop, sd3_no_pragma cause)
{
    return cause ? refuse_loop(SD3_REFUSAL_PRAGMA, loop, sd3_no_pragma_reason(cause))
                 : (sd3_refusal){0};
}

/* OpenMP takes some triangles too, but only in a spelling that no declaration vouches for. */
sd3_refusal sd3i_check_forms(const struct band *band)
{
    for (uint32_t place = 0; place < band->depth; place++)
        if (band->loops[place]->info.form == SD3_FORM_OTHER)
            return refuse_pragma(band->loops[place], SD3_NO_PRAGMA_FORM);
    for (uint32_t place = 1; place < band->depth; place++)
        if (band->loops[place]->info.flags & SD3_LOOP_DECLARED_APART)
            return refuse_loop(SD3_REFUSAL_IMPERFECT, band->loops[place],
                               "has its counter declared between the loops, which gcc 12 rejects");
    return sd3i_check_rectangular(band);
}

static bool takes_out(const sd3_profile *profile, sd3_ref assumption)
{
    return assumption && profile->assumptions[SD3_REF_ID(assumption)].kind == SD3_ASSUME_ABSENT;
}

static bool is_as_written(const sd3_profile *profile, const sd3_loop *loop)
{
    bool changed = false;
    for (size_t i = 0; i < loop->dependence_count; i++)
        changed |= takes_out(profile, loop->dependences[i].assumption);
    for (size_t i = 0; i < loop->variable_count; i++)
        changed |= takes_out(profile, loop->variables[i].assumption);
    for (size_t i = 0; i < loop->hazard_count; i++)
        changed |= takes_out(profile, loop->hazards[i].assumption);
    return !changed;
}

static uint32_t notes_for_clauses(const sd3_loop *loop)
{
    for (size_t i = 0; i < loop->variable_count; i++)
        if (loop->variables[i].cautions & SD3_CAUTION_ROUNDING)
            return SD3_NOTE_ROUNDING;
    return 0;
}

bool sd3i_write_with_clauses(sd3_profile *profile, const sd3_loop *loop, const char *start,
                             sd3_ruling *ruling, const char **pragma)
{
    sd3_loop copy = *loop;
    copy.clause_count = 0;
    copy.no_pragma = SD3_NO_PRAGMA_NONE;
    if (!start || !sd3i_write_clauses(profile, &copy, is_as_written(profile, loop)))
        return false;
    *ruling = rule(refuse_pragma(loop, copy.no_pragma), ruling->notes | notes_for_clauses(loop));
    *pragma = ruling->legal ? sd3i_write_directive(profile, &copy, start) : NULL;
    return !ruling->legal || *pragma;
}

/* Refuses a loop with any hazard, variable or dependence nearer than `distance` that stands. */
static sd3_ruling check_independent(const struct band *band, uint32_t place, uint64_t distance)
{
    struct band one = sd3i_part_of_band(band, place, 1);
    sd3_ruling ruling = sd3i_check_evidence(band->profile, one.loops[0]);
    if (ruling.legal)
        ruling = rule(sd3i_check_covered(one.loops[0]), ruling.notes);
    for (struct carried carried = {0}; ruling.legal && sd3i_next_carried(&one, &carried);)
        if (!sd3_remedy_removes(carried.dependence->remedy) &&
            carried.dependence->min_distance < distance)
            ruling = rule(refuse_vector(SD3_REFUSAL_DEPENDENCE, &carried,
                                        distance == 2 ? "joins one iteration to the next"
                                                      : "orders its iterations"),
                          0);
    return ruling;
}

sd3_ruling sd3i_judge_collapse(const struct band *band)
{
    uint32_t notes = notes_for_clauses(band->loops[0]);
    for (uint32_t place = 0; place < band->depth; place++) {
        sd3_ruling ruling = check_independent(band, place, UINT64_MAX);
        if (!ruling.legal)
            return ruling;
        notes |= ruling.notes | (band->loops[place]->conditional ? SD3_NOTE_ASSUMED : 0);
    }
    sd3_refusal refusal = {0};
    for (uint32_t place = 0; band->depth > 1 && place < band->depth && !refusal.kind; place++)
        refusal = refuse_pragma(band->loops[place], band->loops[place]->no_pragma);
    if (band->depth > 1 && !refusal.kind)
        refusal = sd3i_check_forms(band);
    if (band->depth > 1 && !refusal.kind)
        refusal = sd3i_check_shared_clauses(band);
    return rule(refusal, notes);
}

bool sd3i_write_collapse(const struct band *nest, sd3_band *collapse)
{
    if (collapse->depth < 2)
        return true;
    const sd3_loop *loop = nest->loops[0];
    const char *start =
        sd3i_profile_format(nest->profile, "%s collapse(%" PRIu32 ")",
                            sd3i_parallel_directive(loop->info.form), collapse->depth);
    collapse->pragma = start ? sd3i_write_directive(nest->profile, loop, start) : NULL;
    return collapse->pragma;
}

/* `simd` has no `firstprivate`. And clang gives all lanes one copy of what stays in memory. */
static sd3_refusal check_lane_copies(const sd3_loop *loop)
{
    for (const sd3_variable *variable = loop->variables;
         variable < loop->variables + loop->variable_count; variable++) {
        if (variable->clauses & SD3_CLAUSE_FIRSTPRIVATE)
            return refuse_variable(loop, variable, "would have to be firstprivate");
        if (variable->clauses && variable->info.object)
            return refuse_variable(loop, variable, "is in memory, and each lane would need a copy");
    }
    return (sd3_refusal){0};
}

/* Without a `safelen`, clang also gives all lanes one copy of an array that the body declares. */
static bool may_have_local_arrays(const sd3_loop *loop)
{
    for (size_t i = 0; i < loop->dependence_count; i++)
        if (!loop->dependences[i].carried && loop->dependences[i].type == SD3_RAW)
            return true;
    return loop->detail->inner || (loop->detail->ran & SD3_RAN_OWN_CALLS);
}

/* With safelen(n), iterations that are n or more apart never run at once. */
bool sd3i_judge_simd(const struct band *nest, sd3_simd *simd)
{
    const sd3_loop *loop = nest->loops[0];
    simd->ruling = check_independent(nest, 0, 2);
    if (simd->ruling.legal)
        simd->ruling = rule(check_lane_copies(loop), simd->ruling.notes);
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++)
        if (!sd3_remedy_removes(loop->dependences[i].remedy) &&
            (!simd->safelen || loop->dependences[i].min_distance < simd->safelen))
            simd->safelen = loop->dependences[i].min_distance;
    if (!simd->ruling.legal)
        return true;

    uint64_t length = min_u64(simd->safelen, INT32_MAX);
    if (!length && may_have_local_arrays(loop))
        length = USUAL_LANES;
    const char *start = length ? sd3i_profile_format(nest->profile, "%s simd safelen(%" PRIu64 ")",
                                                     sd3i_sentinel(loop), length)
                               : sd3i_profile_format(nest->profile, "%s simd", sd3i_sentinel(loop));
    /* The length is safe whether or not OpenMP can be told so. */
    sd3_ruling written = simd->ruling;
    if (!sd3i_write_with_clauses(nest->profile, loop, start, &written, &simd->pragma))
        return false;
    simd->ruling.notes |=
        notes_for_clauses(loop) | (is_as_written(nest->profile, loop) ? 0 : SD3_NOTE_ASSUMED);
    return true;
}
