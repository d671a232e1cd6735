#include "advice/remedies.h"

#include "advice/assumptions.h"

#include <stdlib.h>

/* What one site's accesses do in the loop at hand. */
enum {
    MEETS_NON_UPDATE = 1 << 0, /* It is an end of a dependence that is not among updates. */
    CARRIES_VALUE = 1 << 1,    /* It is an end of a carried RAW. */
    IS_REWRITTEN = 1 << 2,     /* It is the sink of a carried WAW. */
    FEEDS_ITERATION = 1 << 3,  /* It is the source of a RAW within an iteration. */
    IS_READ_FIRST = 1 << 4     /* It is the sink of a carried WAR. */
};

static bool joins_updates(const sd3_profile *profile, const sd3_dependence *dependence)
{
    sd3_operator update = site_info(profile, dependence->source)->update;
    return update != SD3_OP_NONE && update == site_info(profile, dependence->sink)->update;
}

static void note_conduct(const sd3_profile *profile, const sd3_dependence *dependence,
                         uint8_t *conduct)
{
    uint8_t both = joins_updates(profile, dependence) ? 0 : MEETS_NON_UPDATE;
    if (dependence->carried && dependence->type == SD3_RAW)
        both |= CARRIES_VALUE;
    conduct[dependence->source] |= both;
    conduct[dependence->sink] |= both;
    if (dependence->carried && dependence->type != SD3_RAW)
        conduct[dependence->sink] |= dependence->type == SD3_WAW ? IS_REWRITTEN : IS_READ_FIRST;
    if (!dependence->carried && dependence->type == SD3_RAW)
        conduct[dependence->source] |= FEEDS_ITERATION;
}

static bool names_static_object(const sd3_profile *profile, uint32_t site)
{
    sd3_ref object = site_info(profile, site)->object;
    return object && (sd3_find_object(profile, object)->info.flags & SD3_SITE_STATIC);
}

/* Threads would not share it, so no remedy for sharing applies. */
static bool is_thread_local(const sd3_profile *profile, const sd3_loop *loop, uint32_t site)
{
    for (size_t i = 0; i < loop->hazard_count; i++) {
        const char *name = site_info(profile, loop->hazards[i].site)->variable;
        if (loop->hazards[i].kind == SD3_HAZARD_THREAD_LOCAL && name &&
            sd3i_starts_from(site_info(profile, site)->variable, name))
            return true;
    }
    return false;
}

static sd3_remedy suggest(const sd3_profile *profile, const sd3_dependence *dependence,
                          const uint8_t *conduct)
{
    unsigned either = conduct[dependence->source] | conduct[dependence->sink];
    if (!(either & MEETS_NON_UPDATE))
        return SD3_REMEDY_ATOMIC;
    if (either & CARRIES_VALUE)
        return SD3_REMEDY_NONE;
    if (!(conduct[dependence->sink] & IS_REWRITTEN))
        return SD3_REMEDY_COPY;
    /* Results that overwrite each other unread are not scratch: the last must win. */
    if (!(either & (FEEDS_ITERATION | IS_READ_FIRST)))
        return SD3_REMEDY_NONE;
    return names_static_object(profile, dependence->source) ||
                   names_static_object(profile, dependence->sink)
               ? SD3_REMEDY_THREADPRIVATE
               : SD3_REMEDY_BUFFER;
}

bool sd3i_suggest_remedies(const struct evidence *evidence)
{
    uint8_t *conduct = calloc(site_id_limit(evidence->profile), sizeof *conduct);
    if (!conduct)
        return false;
    for (size_t i = 0; i < evidence->profile->loop_count; i++) {
        const sd3_loop *loop = &evidence->profile->loops[i];
        sd3_dependence *first = (sd3_dependence *)loop->dependences,
                       *end = first + loop->dependence_count;
        for (const sd3_dependence *dependence = first; dependence < end; dependence++)
            if (dependence->remedy == SD3_REMEDY_NONE)
                note_conduct(evidence->profile, dependence, conduct);
        for (sd3_dependence *dependence = first; dependence < end; dependence++)
            if (dependence->carried && dependence->remedy == SD3_REMEDY_NONE &&
                !is_thread_local(evidence->profile, loop, dependence->sink))
                dependence->remedy = suggest(evidence->profile, dependence, conduct);
        for (const sd3_dependence *dependence = first; dependence < end; dependence++)
            conduct[dependence->source] = conduct[dependence->sink] = 0;
    }
    free(conduct);
    return true;
}
