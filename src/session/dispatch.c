#include "session/dispatch.h"

#include "session/gaps.h"

const struct refusal sd3i_too_many_iterations = {
    SD3_E_LIMIT, "the open loops have run more than 2^40 iterations"};

static sd3_status unless_out_of_memory(bool done)
{
    return done ? SD3_OK : SD3_E_MEMORY;
}

sd3_status sd3i_channel_around(sd3_session *session, uint32_t site, uint64_t address,
                               struct range *stretch, uint32_t *channel)
{
    struct lane *lane = session->lane;
    struct recent_channel found = {.changes = lane->watch.changes,
                                   .context = session->tally.thread.context,
                                   .channel = session->tally.uses.items[site].channel};
    sd3_ref object = watch_around(&lane->watch, address, &found.stretch);
    sd3_status status =
        object ? sd3i_tally_watched(&session->tally, site, object, &found.channel) : SD3_OK;
    *stretch = found.stretch;
    *channel = found.channel;
    if (status || !lane->watch.variables)
        return status;
    if (!ARRAY_RESERVE(lane->recent, (size_t)site + 1))
        return SD3_E_MEMORY;
    lane->recent.items[site] = found;
    return SD3_OK;
}

sd3_status sd3i_leading_channel(sd3_session *session, uint32_t site, struct range *range,
                                uint32_t *channel)
{
    struct range stretch;
    sd3_status status = sd3i_channel_around(session, site, range->first, &stretch, channel);
    range->last = min_u64(range->last, stretch.last);
    return status;
}

/* A byte always has the same channel from one site, so summing channels gives
   the site's records. */
static sd3_status apply_access(sd3_session *session, const sd3_event *access)
{
    struct lane *lane = session->lane;
    sd3_status status = sd3i_tally_accesses(&session->tally, access->id, access->size, 1);
    for (sd3_event part = *access; !status && part.size > 0;) {
        struct range range = range_of(part.address, part.size);
        uint64_t left = part.size;
        status = sd3i_leading_channel(session, access->id, &range, &part.id);
        part.size = range.last - range.first + 1;
        if (!status)
            status = lane_apply(lane, &part);
        part.address += part.size;
        part.size = left - part.size;
    }
    return status;
}

/* A variable's birth is a write, so that reads of its first value leave a trace. */
static sd3_status apply_lifetime(sd3_session *session, const sd3_event *event)
{
    uint32_t flags = event->kind == SD3_ALLOC && event->size <= SD3_MAX_ACCESS_SIZE
                         ? tally_site(&session->tally, event->id)->info.flags
                         : 0;
    /* Advice counts on thread 0 alone having seen a static's birth. */
    bool is_variable =
        (flags & SD3_SITE_VARIABLE) && !((flags & SD3_SITE_STATIC) && session->tally.thread.id);
    struct range range = range_of(event->address, event->size);
    uint64_t changes = session->lane->watch.changes;
    if (!sd3i_watch_assign(&session->lane->watch, range,
                           is_variable && (flags & SD3_SITE_WATCHED) ? SD3_REF(event->id) : 0))
        return SD3_E_MEMORY;
    if (session->lane->watch.changes != changes)
        sd3i_steps_unbind_range(&session->steps, range);
    if (!is_variable)
        return lane_apply(session->lane, event);

    sd3_event birth = {SD3_WRITE, 0, event->address, event->size};
    sd3_status status = sd3i_tally_birth(&session->tally, event->id, event->size, &birth.id);
    return status ? status : lane_apply(session->lane, &birth);
}

static sd3_status apply_to_lane(sd3_session *session, const sd3_event *event)
{
    struct tally *tally = &session->tally;
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
        return event->size ? apply_access(session, event) : SD3_OK;
    case SD3_ALLOC:
    case SD3_FREE:
        return event->size ? apply_lifetime(session, event) : SD3_OK;
    case SD3_ITER:
        tally->thread.open_iterations++;
        return lane_apply(session->lane, event);
    case SD3_BEGIN:
        return sd3i_tally_begin(tally, event->id) ? lane_apply(session->lane, event) : SD3_E_MEMORY;
    case SD3_END_LOOP:
        tally_end(tally);
        return lane_apply(session->lane, event);
    case SD3_WORK:
        tally_work(tally, event->size);
        return SD3_OK;
    case SD3_GAP:
    case SD3_ACCESS_GAP:
        return sd3i_apply_gap(session, event->kind);
    case SD3_UNWATCHED:
        return unless_out_of_memory(sd3i_tally_unwatched(tally, event->id));
    default:
        return unless_out_of_memory(
            sd3i_tally_hazard(tally, (sd3_hazard_kind)event->size, event->id));
    }
}

static sd3_status apply_event(sd3_session *session, const sd3_event *event)
{
    struct tally *tally = &session->tally;
    switch (event->kind) {
    case SD3_CUT_SHORT:
        tally->cut_short = true;
        return SD3_OK;
    case SD3_THREAD:
        steps_unbind_all(&session->steps);
        session->lane =
            event->id < session->lanes.capacity ? session->lanes.items[event->id] : NULL;
        return unless_out_of_memory(sd3i_tally_switch_thread(tally, event->id));
    case SD3_THREAD_END:
        steps_unbind_all(&session->steps);
        for (; tally->thread.stack.count > 0; tally_end(tally))
            tally->cut_short = true;
        sd3i_free(tally->thread.stack.items);
        tally->thread.stack.items = NULL;
        tally->thread.stack.capacity = 0;
        return sd3i_session_close_lane(session);
    default: {
        sd3_status status = session->lane ? SD3_OK : sd3i_session_open_lane(session);
        return status ? status : apply_to_lane(session, event);
    }
    }
}

sd3_status sd3i_submit_event(sd3_session *session, const sd3_event *event)
{
    if (!session)
        return SD3_E_ARGUMENT;
    if (session->error.status)
        return session->error.status;
    if (session_passes_over(session) && event->kind != SD3_THREAD && event->kind != SD3_CUT_SHORT)
        return SD3_OK;
    struct refusal refusal = sd3i_validate_event(event, session->tally.thread.stack.count);
    if (refusal.status)
        return sd3i_session_refuse(session, refusal);
    if (is_annotation(event->kind))
        return SD3_OK;
    if (event->kind == SD3_ITER && session->tally.thread.open_iterations == SD3_MAX_ITERATIONS)
        return sd3i_session_refuse(session, sd3i_too_many_iterations);
    return session_conclude(session, apply_event(session, event));
}

sd3_status sd3i_submit_lifetime(sd3_session *session, const sd3_event *event)
{
    if (!session->quick_sites || !event->size || event->size - 1 > ~event->address ||
        event->id >= SD3_MAX_SITES)
        return sd3i_submit_event(session, event);
    return session_conclude(session, apply_lifetime(session, event));
}

sd3_status sd3i_submit_fields(sd3_session *session, uint32_t id, uint32_t kind, uint64_t address,
                              uint64_t size)
{
    WITH_ACCOUNT(&session->account);
    return sd3i_submit_event(session, &(sd3_event){kind, id, address, size});
}
