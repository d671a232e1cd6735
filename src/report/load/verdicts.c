/* verdicts.c - checking loops against each other, and `parallel` against its evidence. */
#include "report/load/parts.h"

#include "base/parent_cycles.h"

#include <sd3/evidence.h>
#include <sd3/regions.h>

#include <stdlib.h>

static const char carries[] = "the loop carries a dependence that nothing removes";
static const char has_hazard[] = "the loop has a hazard that nothing removes";
static const char is_too_short[] = "the loop never ran two iterations";

/* Why the loop cannot be parallel in any context, or NULL. */
static const char *contradiction_anywhere(const sd3_profile *profile, const sd3_loop *loop)
{
    for (size_t i = 0; i < loop->variable_count; i++)
        if (loop->variables[i].verdict != SD3_PARALLEL &&
            !sd3_remedy_removes(loop->variables[i].remedy))
            return "a variable keeps the loop from being so";
    if (!sd3_profile_is_whole(profile))
        return "the profile is incomplete";
    if (loop->coverage != SD3_WATCHED)
        return "the loop was not always watched";
    return loop->info.flags & SD3_LOOP_IRREDUCIBLE ? "the loop is irreducible" : NULL;
}

static const char *contradiction(const sd3_profile *profile, const sd3_loop *loop)
{
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++)
        if (!sd3_remedy_removes(loop->dependences[i].remedy))
            return carries;
    for (size_t i = 0; i < loop->hazard_count; i++)
        if (!sd3_remedy_removes(loop->hazards[i].remedy))
            return has_hazard;
    if (profile->evidence && profile->evidence->loops[loop->id].at_best != SD3_PARALLEL)
        return "one of the merged runs does not allow it";
    return loop->too_short ? is_too_short : contradiction_anywhere(profile, loop);
}

static const char *contradiction_in(const sd3_profile *profile, const sd3_loop *loop,
                                    const sd3_loop_context *context)
{
    for (size_t i = 0; i < context->carried_count; i++)
        if (!sd3_remedy_removes(context->carried[i]->remedy))
            return carries;
    for (size_t i = 0; i < context->hazard_count; i++)
        if (!sd3_remedy_removes(context->hazards[i]->remedy))
            return has_hazard;
    return context->most_iterations < 2 ? is_too_short : contradiction_anywhere(profile, loop);
}

static void refuse_parallel(const struct field *record, const char *cause)
{
    if (cause)
        sd3i_demand(record, "verdict", false, "is \"parallel\", but %s", cause);
}

static void check_loop(const struct field *record, const sd3_loop *loop)
{
    const sd3_profile *profile = profile_of(record);
    if (loop->verdict == SD3_PARALLEL)
        refuse_parallel(record, contradiction(profile, loop));
    for (size_t i = 0; loop->detail && i < loop->detail->context_count; i++)
        if (loop->detail->contexts[i].verdict == SD3_PARALLEL)
            refuse_parallel(RECORD_AT(record, "contexts", i),
                            contradiction_in(profile, loop, &loop->detail->contexts[i]));
}

static void check_parents(const struct field *root)
{
    uint32_t *marks = calloc(profile_of(root)->loop_count + 1, sizeof *marks);
    const sd3_loop *cut =
        sd3i_load_got(root, marks) ? cut_parent_cycles(profile_of(root), marks) : NULL;
    if (cut)
        sd3i_demand(RECORD_AT(root, "loops", cut->id), "parent", false,
                    "leads back to the loop itself");
    free(marks);
}

void sd3i_check_verdicts(const struct field *root)
{
    const sd3_profile *profile = profile_of(root);
    check_parents(root);
    for (size_t i = 0; i < profile->loop_count; i++)
        check_loop(RECORD_AT(root, "loops", i), &profile->loops[i]);
}
