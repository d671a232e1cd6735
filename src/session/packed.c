#include "session/packed.h"

#include "session/quick.h"

enum {
    /* Binding costs as much as a few lookups. A step that roams tries it more rarely still. */
    PATIENCE = 8,
    ROAMING_PATIENCE = 64
};

static ALWAYS_INLINE uint64_t size_in(const struct step *step, const uint64_t *record)
{
    return step->size + record[step->size_operand];
}

/* The step has just made this access. It is bound if it was in this page, or one next to it, the
   last time too. */
static void consider_binding(sd3_session *session, struct step *step, uint64_t address,
                             uint64_t size)
{
    struct lane *lane = session->lane;
    bool stays = address / PAGE_BYTES - step->first / PAGE_BYTES + 1 <= 2;
    sd3i_steps_unbind(&session->steps, step);
    step->first = address;
    step->patience = stays ? PATIENCE : ROAMING_PATIENCE;
    struct range held, stretch = {address, UINT64_MAX};
    uint32_t channel;
    if (!stays || engine_expects_stride(&lane->engine) ||
        !sd3i_points_held_around(&lane->engine.router.points, address, &held) ||
        session_conclude(session,
                         sd3i_channel_around(session, step->id, address, &stretch, &channel)))
        return;
    step->shortcut =
        points_shortcut(&lane->engine.router.points, step->kind, channel, address, size);
    stretch = (struct range){max_u64(held.first, stretch.first), min_u64(held.last, stretch.last)};
    sd3i_steps_bind(&session->steps, step, stretch, address, session->tally.thread.context);
}

static NOINLINE sd3_status run_generally(sd3_session *session, struct step *step,
                                         const uint64_t *record)
{
    sd3_event event = {step->kind, step->id, step->address + record[step->address_operand],
                       size_in(step, record)};
    if (event.kind > SD3_WRITE)
        return sd3i_submit_event(session, &event);
    if (!try_access(session, event.id, event.kind, event.address, event.size) &&
        sd3i_submit_event(session, &event))
        return session->error.status;

    if (step->action == ACTION_ACCESS && step->patience == 0) {
        consider_binding(session, step, event.address, event.size);
    } else if (step->action == ACTION_OTHER && !step->size_operand && event.size - 1 < LINE_BYTES) {
        step->action = ACTION_ACCESS;
        step->channel = session->tally.uses.items[event.id].channel;
        step->first = event.address;
        step->patience = PATIENCE;
        step->shortcut.op.size = (uint8_t)event.size;
    }
    return session->error.status;
}

static ALWAYS_INLINE bool try_step(sd3_session *session, struct lane *lane, struct step *step,
                                   uint64_t address)
{
    uint32_t channel = step->channel;
    if (LIKELY(!engine_expects_stride(&lane->engine))) {
        if (step->context == session->tally.thread.context && address - step->first <= step->span &&
            !(address & step->unaligned))
            return points_try_shortcut(&lane->engine.router.points, &step->shortcut, address);
        if (UNLIKELY(--step->patience == 0))
            return false;
    }
    uint64_t size = step->shortcut.op.size;
    if (UNLIKELY(watch_may_cover(&lane->watch, address)) &&
        !recall_channel(session, lane, step->id, range_of(address, size), &channel))
        return false;
    return engine_try_access(&lane->engine, channel, step->kind, address, size);
}

static ALWAYS_INLINE struct step *borrow_site(sd3_session *session, const uint64_t *record,
                                              uint64_t lender)
{
    struct variant *variant = *steps_recent_variant(&session->steps, record[0], lender);
    return LIKELY(variant && variant->pattern == record[0] && variant->lender == lender)
               ? variant->steps
               : sd3i_steps_borrow(&session->steps, record, lender);
}

/* Runs a step that is neither an access nor an iteration. */
static ALWAYS_INLINE sd3_status run_rarer_step(sd3_session *session, struct step *step,
                                               const uint64_t *record)
{
    if (step->action == ACTION_WORK) {
        tally_work(&session->tally, size_in(step, record));
        return SD3_OK;
    }
    if (step->action == ACTION_BEGIN)
        return submit_begin(session, step->id);
    if (step->action == ACTION_END)
        return submit_end(session);
    if (step->action == ACTION_EXIT) {
        if (step->noted_loop == innermost_loop(&session->tally.thread))
            return SD3_OK;
        step->noted_loop = innermost_loop(&session->tally.thread);
    }
    return run_generally(session, step, record);
}

static ALWAYS_INLINE sd3_status run_steps(sd3_session *session, struct lane *lane,
                                          struct step *step, const uint64_t *record)
{
    for (;;) {
        sd3_status status = SD3_OK;
        if (step->action == ACTION_ACCESS) {
            if (LIKELY(
                    try_step(session, lane, step, step->address + record[step->address_operand])))
                session->tally.thread.accesses++;
            else
                status = run_generally(session, step, record);
        } else if (step->action == ACTION_ITER) {
            if (UNLIKELY(!try_iter(session)))
                status = run_generally(session, step, record);
        } else if (step->action == ACTION_BORROW) {
            step = borrow_site(session, record, record[step->address_operand]);
            if (!step)
                return sd3i_session_fail(session, SD3_E_MEMORY);
            continue;
        } else {
            status = run_rarer_step(session, step, record);
        }
        if (UNLIKELY(status) || (++step)->action == ACTION_DONE)
            return status;
    }
}

static NOINLINE const uint64_t *run_quickly(sd3_session *session, const uint64_t *record,
                                            const uint64_t *end)
{
    struct lane *lane = session->lane;
    while (record < end) {
        const struct pattern *pattern = patterns_accept(&session->steps.patterns, record, end,
                                                        session->tally.thread.stack.count);
        if (!pattern)
            break;
        const uint64_t *next = record + pattern->words;
        struct step *first = session->steps.by_pattern.items[record[0]];
        if (UNLIKELY(!first) && !(first = sd3i_steps_prepare(&session->steps, record))) {
            sd3i_session_fail(session, SD3_E_MEMORY);
            break;
        }
        if (UNLIKELY(run_steps(session, lane, first, record)))
            break;
        record = next;
    }
    return record;
}

const uint64_t *sd3i_run_packed(sd3_session *session, const uint64_t *record, const uint64_t *end)
{
    const struct patterns *patterns = &session->steps.patterns;
    bool passes_over = session_passes_over(session);
    while (record < end && !session->error.status) {
        if (session->quick_sites)
            return run_quickly(session, record, end);
        const struct pattern *pattern = patterns_accept(
            patterns, record, end, passes_over ? SIZE_MAX : session->tally.thread.stack.count);
        if (!pattern)
            break;
        sd3_event events[SD3_MAX_PATTERN_EVENTS];
        size_t count = passes_over ? 0 : sd3i_patterns_expand(patterns, record, events);
        for (size_t i = 0; i < count; i++)
            sd3i_submit_event(session, &events[i]);
        record += pattern->words;
    }
    return record;
}
