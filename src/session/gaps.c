/*
 * A gap leaves the past in the engine, since a dependence inside an invocation does not depend on
 * what came before it. A stale past only yields dependences outside every loop. The profile leaves
 * those out, and advice takes them for what they still show: that a value is older than the loop.
 */
#include "session/gaps.h"

/* No dependence of a loop may span the gap, so the engine takes what follows as new invocations. */
static sd3_status reopen_loops(struct tally *tally, struct lane *lane)
{
    const struct thread_tally *thread = &tally->thread;
    sd3_status status = SD3_OK;
    for (size_t level = 0; level < thread->stack.count && !status; level++)
        status = lane_apply(lane, &(sd3_event){.kind = SD3_END_LOOP});
    for (size_t level = 0; level < thread->stack.count && !status; level++) {
        uint32_t loop = thread->stack.items[level].loop;
        tally->loops.items[loop].totals.coverage = SD3_WATCHED_IN_PART;
        status = lane_apply(lane, &(sd3_event){.kind = SD3_BEGIN, .id = loop});
    }
    return status;
}

/* A watched local may have died, and other accesses to its bytes must not count as its own. */
static bool forget_locals(sd3_session *session)
{
    struct watch *watch = &session->lane->watch;
    if (watch->changes == watch->changes_at_gap)
        return true;
    struct range stretch = {.last = UINT64_MAX};
    do {
        sd3_ref object = watch_around(watch, stretch.last + 1, &stretch);
        if (!object ||
            (tally_site(&session->tally, SD3_REF_ID(object))->info.flags & SD3_SITE_STATIC))
            continue;
        if (!sd3i_watch_assign(watch, stretch, 0))
            return false;
        sd3i_steps_unbind_range(&session->steps, stretch);
    } while (stretch.last != UINT64_MAX);
    watch->changes_at_gap = watch->changes;
    return true;
}

sd3_status sd3i_apply_gap(sd3_session *session, sd3_event_kind kind)
{
    struct lane *lane = session->lane;
    session->tally.has_gaps = true;
    if (kind == SD3_GAP && !forget_locals(session))
        return SD3_E_MEMORY;
    return reopen_loops(&session->tally, lane);
}
