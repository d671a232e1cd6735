/* verdicts.c - checking loops against each other, and `parallel` against its evidence. */
#include "report/load/parts.h"

#include <stdlib.h>

/* Why the loop cannot be parallel, or NULL. */
static const char *contradiction(const sd3_profile *profile, const sd3_loop *loop)
{
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++)
        if (!sd3_remedy_removes(loop->dependences[i].remedy))
            return "the loop carries a dependence that nothing removes";
    for (size_t i = 0; i < loop->hazard_count; i++)
        if (!sd3_remedy_removes(loop->hazards[i].remedy))
            return "the loop has a hazard that nothing removes";
    for (size_t i = 0; i < loop->variable_count; i++)
        if (loop->variables[i].verdict != SD3_PARALLEL &&
            !sd3_remedy_removes(loop->variables[i].remedy))
            return "a variable keeps the loop from being so";
    if (!sd3_profile_is_whole(profile))
        return "the profile is incomplete";
    if (loop->too_short)
        return "the loop never ran two iterations";
    if (loop->coverage != SD3_WATCHED)
        return "the loop was not always watched";
    return loop->info.flags & SD3_LOOP_IRREDUCIBLE ? "the loop is irreducible" : NULL;
}

/* Each walk marks its loops with its own number, and stops at the first that has a mark. */
static void check_parents(const struct field *root)
{
    const sd3_profile *profile = profile_of(root);
    sd3_ref *marks = calloc(profile->loop_count + 1, sizeof *marks);
    for (sd3_ref walk = 1; sd3i_load_got(root, marks) && walk <= profile->loop_count; walk++) {
        sd3_ref at = walk;
        for (; at && !marks[at]; at = profile->loops[SD3_REF_ID(at)].info.parent)
            marks[at] = walk;
        sd3i_demand(RECORD_AT(root, "loops", SD3_REF_ID(at)), "parent", !at || marks[at] != walk,
                    "leads back to the loop itself");
    }
    free(marks);
}

void sd3i_check_verdicts(const struct field *root)
{
    const sd3_profile *profile = profile_of(root);
    check_parents(root);
    for (size_t i = 0; i < profile->loop_count; i++) {
        const sd3_loop *loop = &profile->loops[i];
        const char *cause = loop->verdict == SD3_PARALLEL ? contradiction(profile, loop) : NULL;
        if (cause)
            sd3i_demand(RECORD_AT(root, "loops", i), "verdict", false, "is \"parallel\", but %s",
                        cause);
    }
}
