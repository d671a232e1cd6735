/* submit.c - the calls that feed a session. */
#include "session/bare_loops.h"
#include "session/nests.h"
#include "session/packed.h"
#include "session/quick.h"
#include "session/repeats.h"

enum {
    EVENTS_AHEAD = 96
};

static void add_to_fingerprint(sd3_session *session, const sd3_event *events, size_t count)
{
    if (session->is_shard && !sd3i_fingerprint_events(&session->fingerprint, events, count))
        sd3i_session_fail(session, SD3_E_MEMORY);
}

static sd3_status submit_events(sd3_session *session, const sd3_event *events, size_t count)
{
    size_t taken = 0;
    for (; taken < count; taken++) {
        __builtin_prefetch(&events[min_u64(taken + EVENTS_AHEAD, count)]);
        if (UNLIKELY(submit_any(session, &events[taken])))
            break;
    }
    add_to_fingerprint(session, events, taken);
    if (session->relay)
        sd3i_relay_put_all(session->relay, events, taken);
    return session_result(session);
}

/* Any single event, of any session. */
static NOINLINE sd3_status submit_fields(sd3_session *session, uint32_t id, uint32_t kind,
                                         uint64_t address, uint64_t size)
{
    if (!session)
        return SD3_E_ARGUMENT;
    WITH_ACCOUNT(&session->account);
    const sd3_event event = {kind, id, address, size};
    if (session_check(session) || submit_any(session, &event) || !session->has_listeners)
        return session->error.status;
    add_to_fingerprint(session, &event, 1);
    if (session->relay)
        relay_put(session->relay, event);
    return session_result(session);
}

/* Whether the engine and the tally are all that an event must reach. */
static ALWAYS_INLINE bool is_unfollowed(const sd3_session *session)
{
    return LIKELY(session && !session->has_listeners);
}

static NOINLINE sd3_status submit_access(sd3_session *session, uint32_t site, uint32_t kind,
                                         uint64_t address, uint64_t size)
{
    if (try_access(session, site, kind, address, size))
        return SD3_OK;
    return sd3i_submit_fields(session, site, kind, address, size);
}

static NOINLINE sd3_status refuse_access_kind(sd3_session *session)
{
    if (!session)
        return SD3_E_ARGUMENT;
    return sd3i_session_refuse(
        session, (struct refusal){SD3_E_ARGUMENT, "an access must be SD3_READ or SD3_WRITE"});
}

sd3_status sd3_access(sd3_session *session, uint32_t site, sd3_event_kind kind, uint64_t address,
                      uint64_t size)
{
    if (UNLIKELY(!session || (uint32_t)kind > SD3_WRITE))
        return refuse_access_kind(session);
    if (!is_unfollowed(session))
        return submit_fields(session, site, kind, address, size);
    /* In a stride, the call is most of the cost. This case alone needs no stack frame. */
    if (is_familiar(session, site, size) && engine_expects_stride(&session->lane->engine) &&
        !watch_may_cover(&session->lane->watch, address) &&
        try_access(session, site, kind, address, size))
        return SD3_OK;
    return submit_access(session, site, kind, address, size);
}

sd3_status sd3_iter(sd3_session *session)
{
    if (!is_unfollowed(session))
        return submit_fields(session, 0, SD3_ITER, 0, 0);
    return try_iter(session) ? SD3_OK : sd3i_submit_fields(session, 0, SD3_ITER, 0, 0);
}

__attribute__((flatten)) sd3_status sd3_begin_loop(sd3_session *session, uint32_t loop)
{
    if (!is_unfollowed(session))
        return submit_fields(session, loop, SD3_BEGIN, 0, 0);
    WITH_ACCOUNT(&session->account);
    return submit_begin(session, loop);
}

__attribute__((flatten)) sd3_status sd3_end_loop(sd3_session *session)
{
    if (!is_unfollowed(session))
        return submit_fields(session, 0, SD3_END_LOOP, 0, 0);
    WITH_ACCOUNT(&session->account);
    return submit_end(session);
}

sd3_status sd3_alloc(sd3_session *session, uint32_t site, uint64_t address, uint64_t size)
{
    return submit_fields(session, site, SD3_ALLOC, address, size);
}

sd3_status sd3_free(sd3_session *session, uint64_t address, uint64_t size)
{
    return submit_fields(session, 0, SD3_FREE, address, size);
}

sd3_status sd3_work(sd3_session *session, uint64_t units)
{
    return submit_fields(session, 0, SD3_WORK, 0, units);
}

sd3_status sd3_report_hazard(sd3_session *session, uint32_t site, sd3_hazard_kind kind)
{
    return submit_fields(session, site, SD3_HAZARD, 0, kind);
}

sd3_status sd3_index(sd3_session *session, int64_t start, int64_t step)
{
    return submit_fields(session, 0, SD3_INDEX, (uint64_t)start, (uint64_t)step);
}

sd3_status sd3_call(sd3_session *session, uint32_t site)
{
    return submit_fields(session, site, SD3_CALL, 0, 0);
}

sd3_status sd3_return(sd3_session *session, uint32_t site, bool unwound)
{
    return submit_fields(session, site, SD3_RETURN, 0, unwound);
}

sd3_status sd3_cut_short(sd3_session *session)
{
    return submit_fields(session, 0, SD3_CUT_SHORT, 0, 0);
}

sd3_status sd3_switch_thread(sd3_session *session, uint32_t thread)
{
    return submit_fields(session, thread, SD3_THREAD, 0, 0);
}

sd3_status sd3_end_thread(sd3_session *session)
{
    return submit_fields(session, 0, SD3_THREAD_END, 0, 0);
}

static sd3_status submit_packed(sd3_session *session, const uint64_t *words, size_t count,
                                size_t *taken)
{
    WITH_ACCOUNT(&session->account);
    const uint64_t *rest =
        count && !session_check(session) ? sd3i_run_packed(session, words, words + count) : words;
    if (taken)
        *taken = (size_t)(rest - words);
    else if ((size_t)(rest - words) < count && !session->error.status)
        sd3i_session_refuse(session,
                            sd3i_patterns_refusal(&session->steps.patterns, rest, words + count));
    return session_result(session);
}

static sd3_status declare_pattern(sd3_session *session, uint32_t id, const sd3_pattern *pattern)
{
    struct refusal refusal = sd3i_steps_declare(&session->steps, id, pattern);
    if (refusal.status == SD3_E_MEMORY)
        return sd3i_session_fail(session, refusal.status);
    if (refusal.status)
        return sd3i_session_refuse(session, refusal);
    if (session->is_shard &&
        !sd3i_fingerprint_declare(&session->fingerprint, &session->steps.patterns, id))
        return sd3i_session_fail(session, SD3_E_MEMORY);
    return SD3_OK;
}

static sd3_status declare(sd3_session *session, const sd3_message *message)
{
    struct tally *tally = &session->tally;
    sd3_status status;
    if (message->kind == SD3_MESSAGE_SITE)
        status =
            sd3i_tally_name_site(tally, message->id, &message->as.site) ? SD3_OK : SD3_E_MEMORY;
    else if (message->kind == SD3_MESSAGE_LOOP)
        status =
            sd3i_tally_name_loop(tally, message->id, &message->as.loop) ? SD3_OK : SD3_E_MEMORY;
    else if (message->kind == SD3_MESSAGE_OPENMP)
        status = sd3i_tally_openmp(tally, message->id, &message->as.openmp) ? SD3_OK : SD3_E_MEMORY;
    else if (message->kind == SD3_MESSAGE_SOURCE)
        status = sd3i_tally_source(tally, &message->as.source) ? SD3_OK : SD3_E_MEMORY;
    else if (message->kind == SD3_MESSAGE_CODE)
        status = sd3i_tally_code(tally, &message->as.code) ? SD3_OK : SD3_E_MEMORY;
    else
        status = sd3i_tally_variable(tally, message->id, &message->as.variable);

    if (status == SD3_E_LIMIT)
        return sd3i_session_refuse(session,
                                   (struct refusal){status, "a loop has more than 4096 variables"});
    return session_conclude(session, status);
}

sd3_status sd3_apply(sd3_session *session, const sd3_message *message)
{
    if (!session)
        return SD3_E_ARGUMENT;
    if (session_check(session))
        return session->error.status;
    WITH_ACCOUNT(&session->account);
    struct refusal refusal = message
                                 ? sd3i_validate_message(message, session->tally.thread.stack.count)
                                 : (struct refusal){SD3_E_ARGUMENT, "an argument is NULL"};
    if (!message || refusal.status)
        return sd3i_session_refuse(session, refusal);

    switch (message->kind) {
    case SD3_MESSAGE_EVENTS:
        return submit_events(session, message->as.events.items, message->as.events.count);
    case SD3_MESSAGE_STRIDED_LOOP:
        return message->as.strided_loop.loop == SD3_NO_LOOP
                   ? sd3i_submit_bare_loop(session, &message->as.strided_loop)
                   : sd3i_submit_strided_loop(session, &message->as.strided_loop);
    case SD3_MESSAGE_NEST:
        return sd3i_submit_nest(session, &message->as.nest);
    case SD3_MESSAGE_REPEAT:
        return sd3i_submit_repeat(session, &message->as.repeat);
    case SD3_MESSAGE_PATTERN:
        return declare_pattern(session, message->id, &message->as.pattern);
    case SD3_MESSAGE_PACKED:
        return submit_packed(session, message->as.packed.words, message->as.packed.count, NULL);
    default:
        return declare(session, message);
    }
}

sd3_status sd3_submit(sd3_session *session, const sd3_event *events, size_t count)
{
    return sd3_apply(session, &(sd3_message){SD3_MESSAGE_EVENTS, .as.events = {events, count}});
}

sd3_status sd3_submit_strided_loop(sd3_session *session, const sd3_strided_loop *loop)
{
    return sd3_apply(
        session, loop ? &(sd3_message){SD3_MESSAGE_STRIDED_LOOP, .as.strided_loop = *loop} : NULL);
}

sd3_status sd3_submit_nest(sd3_session *session, const sd3_nest *nest)
{
    return sd3_apply(session, nest ? &(sd3_message){SD3_MESSAGE_NEST, .as.nest = *nest} : NULL);
}

sd3_status sd3_submit_repeat(sd3_session *session, const sd3_repeat *repeat)
{
    return sd3_apply(session,
                     repeat ? &(sd3_message){SD3_MESSAGE_REPEAT, .as.repeat = *repeat} : NULL);
}

sd3_status sd3_declare_pattern(sd3_session *session, uint32_t id, const sd3_pattern *pattern)
{
    return sd3_apply(
        session, pattern ? &(sd3_message){SD3_MESSAGE_PATTERN, id, .as.pattern = *pattern} : NULL);
}

sd3_status sd3_submit_packed(sd3_session *session, const uint64_t *words, size_t count,
                             size_t *taken)
{
    if (session && words)
        return submit_packed(session, words, count, taken);
    if (taken)
        *taken = 0;
    return sd3_apply(session, &(sd3_message){SD3_MESSAGE_PACKED, .as.packed = {words, count}});
}

size_t sd3_open_loops(const sd3_session *session)
{
    return session ? session->tally.thread.stack.count : 0;
}

sd3_status sd3_name_site(sd3_session *session, uint32_t site, const sd3_site_info *info)
{
    return sd3_apply(session,
                     info ? &(sd3_message){SD3_MESSAGE_SITE, site, .as.site = *info} : NULL);
}

sd3_status sd3_name_loop(sd3_session *session, uint32_t loop, const sd3_loop_info *info)
{
    return sd3_apply(session,
                     info ? &(sd3_message){SD3_MESSAGE_LOOP, loop, .as.loop = *info} : NULL);
}

sd3_status sd3_declare_variable(sd3_session *session, uint32_t loop, const sd3_variable_info *info)
{
    return sd3_apply(
        session, info ? &(sd3_message){SD3_MESSAGE_VARIABLE, loop, .as.variable = *info} : NULL);
}

sd3_status sd3_declare_openmp(sd3_session *session, uint32_t pragma, const sd3_openmp_info *info)
{
    return sd3_apply(session,
                     info ? &(sd3_message){SD3_MESSAGE_OPENMP, pragma, .as.openmp = *info} : NULL);
}

sd3_status sd3_declare_source(sd3_session *session, const sd3_source_info *info)
{
    return sd3_apply(session, info ? &(sd3_message){SD3_MESSAGE_SOURCE, .as.source = *info} : NULL);
}

sd3_status sd3_declare_code(sd3_session *session, const sd3_code_info *info)
{
    return sd3_apply(session, info ? &(sd3_message){SD3_MESSAGE_CODE, .as.code = *info} : NULL);
}
