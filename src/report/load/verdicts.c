/* verdicts.c - checking loops against each other, and `parallel` against its evidence. */
#include "report/load/parts.h"

#include "base/parent_cycles.h"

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
    for (size_t i = 0; i < profile->loop_count; i++) {
        const sd3_loop *loop = &profile->loops[i];
        const char *cause = loop->verdict == SD3_PARALLEL ? contradiction(profile, loop) : NULL;
        if (cause)
            sd3i_demand(RECORD_AT(root, "loops", i), "verdict", false, "is \"parallel\", but %s",
                        cause);
    }
}
