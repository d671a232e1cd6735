#include "tools/gate.h"

#include "tools/complain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool gate_require_loop(struct gate *gate, const char *place)
{
    while (strncmp(place, "./", 2) == 0)
        place += 2;
    const char *colon = strrchr(place, ':');
    char *end = NULL;
    unsigned long line = colon && colon > place && isdigit((unsigned char)colon[1])
                             ? strtoul(colon + 1, &end, 10)
                             : 0;
    if (line == 0 || line > UINT32_MAX || *end)
        return complain("--require-parallel takes FILE:LINE, not '%s'", place);
    if (gate->loop_count == MOST_REQUIRED_LOOPS)
        return complain("--require-parallel may be given %d times", MOST_REQUIRED_LOOPS);
    gate->loops[gate->loop_count++] =
        (struct required_loop){place, (int)(colon - place), (uint32_t)line};
    return true;
}

/* The name may leave out leading directories. */
static bool is_named(const struct required_loop *required, const sd3_loop_info *loop)
{
    size_t length = loop->file ? strlen(loop->file) : 0, wanted = (size_t)required->file_length;
    if (!loop->file || loop->line != required->line || length < wanted)
        return false;
    const char *tail = loop->file + length - wanted;
    return strncmp(tail, required->file, wanted) == 0 && (length == wanted || tail[-1] == '/');
}

static bool is_parallel(const struct required_loop *required, const sd3_profile *profile)
{
    const char *failure = "no loop there ran";
    for (size_t i = 0; i < profile->loop_count; i++) {
        const sd3_loop *loop = &profile->loops[i];
        if (!is_named(required, &loop->info))
            continue;
        if (loop->verdict != SD3_PARALLEL)
            return complain("%.*s:%u: the loop must be parallel, but is %s", required->file_length,
                            required->file, required->line, sd3_verdict_name(loop->verdict));
        failure = NULL;
    }
    return !failure ||
           complain("%.*s:%u: %s", required->file_length, required->file, required->line, failure);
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
