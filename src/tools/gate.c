#include "tools/gate.h"

#include "tools/complain.h"

bool gate_require_loop(struct gate *gate, const char *place)
{
    if (gate->loop_count == MOST_REQUIRED_LOOPS)
        return complain("--require-parallel may be given %d times", MOST_REQUIRED_LOOPS);
    return loop_place_parse("--require-parallel", place, &gate->loops[gate->loop_count++]);
}

static bool is_parallel(const struct loop_place *required, const sd3_profile *profile)
{
    const char *failure = profile->has_gaps ? "no loop there was watched" : "no loop there ran";
    for (size_t i = 0; i < profile->loop_count; i++) {
        const sd3_loop *loop = &profile->loops[i];
        if (!loop_place_names(required, &loop->info))
            continue;
        if (loop->verdict != SD3_PARALLEL)
            return complain("%s: the loop must be parallel, but is %s", required->text,
                            sd3_verdict_name(loop->verdict));
        failure = NULL;
    }
    return !failure || complain("%s: %s", required->text, failure);
}

/* The report names them. A run that was cut short may have missed what would refute one. */
static bool has_no_refuted_pragma(const sd3_profile *profile)
{
    size_t refuted = 0;
    for (size_t i = 0; i < profile->pragma_count; i++)
        refuted += profile->pragmas[i].outcome == SD3_REFUTED;
    if (refuted)
        return complain("%zu of %zu OpenMP pragmas %s refuted", refuted, profile->pragma_count,
                        refuted == 1 ? "is" : "are");
    if (profile->pragma_count == 0)
        complain("warning: --fail-on-refuted found no loop pragma to check: build with -fopenmp");
    return profile->complete || complain("--fail-on-refuted needs a complete profile");
}

bool gate_passes(const struct gate *gate, const sd3_profile *profile)
{
    bool passes = !gate->fails_on_refuted || has_no_refuted_pragma(profile);
    for (size_t i = 0; i < gate->loop_count; i++)
        passes &= is_parallel(&gate->loops[i], profile);
    return passes;
}
