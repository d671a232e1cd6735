#include "session/packed.h"

#include "followers/expand.h"
#include "session/binding.h"
#include "session/quick.h"
#include "session/steady.h"

enum {
    WORDS_AHEAD = 64
};

static ALWAYS_INLINE uint64_t size_in(const struct step *step, const uint64_t *record)
{
    return step->size + record[step->size_operand];
}

static NOINLINE sd3_status run_generally(sd3_session *session, struct step *step,
                                         const uint64_t *record)
{
    sd3_event event = {step->kind, step->id, step->address + record[step->address_operand],
                       size_in(step, record)};
    if (step->action == ACTION_REREAD && !engine_expects_stride(&session->lane->engine))
        sd3i_review_rereading(session, step, event.address);
    if (event.kind == SD3_ALLOC || event.kind == SD3_FREE)
        sd3i_submit_lifetime(session, &event);
    else if (event.kind > SD3_WRITE)
        return sd3i_submit_event(session, &event);
    else if (!try_access(session, event.id, event.kind, event.address, event.size))
        sd3i_submit_event(session, &event);
    if (session->error.status)
        return session->error.status;

    if (step->action != ACTION_OTHER && step->patience == 0)
        sd3i_consider_binding(session, step, event.address);
    else if (step->action == ACTION_OTHER && !step->size_operand && event.size - 1 < LINE_BYTES)
        sd3i_promote_step(session, step, &event);
    return session->error.status;
}

static ALWAYS_INLINE bool makes_variable(const sd3_session *session, const struct step *step)
{
    return step->kind == SD3_ALLOC &&
           (tally_site(&session->tally, step->id)->info.flags & SD3_SITE_VARIABLE);
}

/* While the detector rests. */
static ALWAYS_INLINE bool try_point(const sd3_session *session, struct lane *lane,
                                    struct step *step, uint64_t address)
{
    struct points *points = &lane->engine.router.points;
    if (LIKELY(address - step->first <= step->span &&
               step->context == session->tally.thread.context &&
               address % LINE_BYTES <= step->last_offset))
        return points_try_shortcut(points, &step->shortcut, address);
    return LIKELY(--step->patience > 0 && !watch_may_cover(&lane->watch, address)) &&
           points_try_fields(points, step->fields, address, step->width, step->changed);
}

static ALWAYS_INLINE bool try_reread(const sd3_session *session, const struct lane *lane,
                                     struct step *step, uint64_t address)
{
    if (!has_its_slot(session, step, address) ||
        !reread_try_count(step->reread.slot, &lane->engine.router.runs.nest))
        return false;
    step->reread.counted++;
    return true;
}

/* While it does not. */
static ALWAYS_INLINE bool try_prediction(const sd3_session *session, struct lane *lane,
                                         const struct step *step, uint64_t address)
{
    uint32_t channel = step->channel;
    return (!watch_may_cover(&lane->watch, address) ||
            recall_channel(session, lane, step->id, range_of(address, step->width), &channel)) &&
           detector_try_access(&lane->engine.detector, channel, step->kind, address, step->width);
}

/* A place in the records. Between two, `step` is NULL and `record` is the next. */
struct cursor {
    const uint64_t *record;
    const uint64_t *next;
    const uint64_t *end;
    struct step *step;
    const uint64_t *hashed; /* In a shard, the fingerprint has the records before this. */
};

/* The first step of a record that is whole, balanced, and of a pattern that has run before. */
static ALWAYS_INLINE struct step *enter(const sd3_session *session, const uint64_t *record,
                                        const uint64_t *end, const uint64_t **next)
{
    if (UNLIKELY(record == end || record[0] >= session->steps.openings.capacity))
        return NULL;
    const struct opening *opening = &session->steps.openings.items[record[0]];
    uintptr_t after = (uintptr_t)record + opening->words * sizeof *record;
    if (UNLIKELY(after > (uintptr_t)end ||
                 opening->loops_needed > session->tally.thread.stack.count))
        return NULL;
    *next = record + opening->words;
    return opening->steps;
}

/* Goes on until a record or a step needs a call. Making none leaves every register for the loop,
   and the detector neither starts nor ends a rest without one. */
static ALWAYS_INLINE void run_without_calls(sd3_session *session, struct cursor *cursor, bool rests,
                                            bool hashes)
{
    struct lane *lane = session->lane;
    const uint64_t *record = cursor->record, *next = cursor->next;
    uint64_t accesses = session->tally.thread.accesses;
    struct step *step = cursor->step;
    for (;;) {
        if (step->action == ACTION_ACCESS) {
            uint64_t address = step->address + record[step->address_operand];
            if (UNLIKELY(!(rests ? try_point(session, lane, step, address)
                                 : try_prediction(session, lane, step, address))))
                break;
            accesses++;
            step++;
            if (step->action != ACTION_DONE)
                continue;
        }
        if (step->action == ACTION_DONE) {
            record = next;
            __builtin_prefetch(record + WORDS_AHEAD);
            step = !rests && UNLIKELY(may_be_steady(&lane->engine.detector))
                       ? NULL
                       : enter(session, record, cursor->end, &next);
            if (UNLIKELY(!step))
                break;
            if (hashes && LIKELY(record == cursor->hashed) &&
                fingerprint_try_record(&session->fingerprint, record))
                cursor->hashed = next;
            continue;
        }
        if (step->action == ACTION_REREAD) {
            uint64_t address = step->address + record[step->address_operand];
            if (UNLIKELY(!(rests ? try_reread(session, lane, step, address)
                                 : try_prediction(session, lane, step, address))))
                break;
            accesses++;
            step++;
            continue;
        }
        unsigned action = 1U << step->action;
        OPAQUE(action); /* Tests are quicker here than the jump table that they would become. */
        if (action & 1U << ACTION_ITER) {
            if (UNLIKELY(!try_iter(session)))
                break;
        } else if (action & 1U << ACTION_WORK) {
            tally_work(&session->tally, size_in(step, record));
        } else if (action & 1U << ACTION_BORROW) {
            uint64_t lender = record[step->address_operand];
            struct variant *variant = *steps_recent_variant(&session->steps, record[0], lender);
            if (UNLIKELY(!variant || variant->pattern != record[0] || variant->lender != lender))
                break;
            step = variant->steps;
            continue;
        } else if (rests && action & 1U << ACTION_LIFETIME) {
            if (makes_variable(session, step) ||
                !try_point(session, lane, step, step->address + record[step->address_operand]))
                break;
        } else if (!(action & 1U << ACTION_EXIT) ||
                   step->noted_loop != innermost_loop(&session->tally.thread)) {
            break;
        }
        step++;
    }
    session->tally.thread.accesses = accesses;
    cursor->record = record;
    cursor->next = next;
    cursor->step = step;
}

static NOINLINE void run_points(sd3_session *session, struct cursor *cursor)
{
    run_without_calls(session, cursor, true, false);
}

/* Hashing each record on the way is cheaper than a second walk through them. */
static NOINLINE void run_points_of_shard(sd3_session *session, struct cursor *cursor)
{
    sd3i_fingerprint_packed(&session->fingerprint, &session->steps.patterns, cursor->hashed,
                            cursor->next);
    cursor->hashed = cursor->next;
    run_without_calls(session, cursor, true, true);
}

static NOINLINE void run_predictions(sd3_session *session, struct cursor *cursor)
{
    run_without_calls(session, cursor, false, false);
}

/* Returns the step to go on with, or NULL after an error. */
static struct step *run_with_calls(sd3_session *session, struct step *step, const uint64_t *record)
{
    if (step->action == ACTION_BEGIN)
        return submit_begin(session, step->id) ? NULL : step + 1;
    if (step->action == ACTION_END)
        return submit_end(session) ? NULL : step + 1;
    if (step->action == ACTION_EXIT)
        step->noted_loop = innermost_loop(&session->tally.thread);
    if (step->action != ACTION_BORROW)
        return run_generally(session, step, record) ? NULL : step + 1;
    step = sd3i_steps_borrow(&session->steps, record, record[step->address_operand]);
    if (!step)
        sd3i_session_fail(session, SD3_E_MEMORY);
    return step;
}

static void unbind_released(sd3_session *session)
{
    struct points *points = &session->lane->engine.router.points;
    if (UNLIKELY(points->has_released))
        sd3i_steps_unbind_range(&session->steps, points->released);
    points->has_released = false;
}

/* Where a run of records stopped. */
struct stop {
    const uint64_t *record;
    size_t refused; /* Of that record's events, counting no annotations, if one was in error. */
    const uint64_t *hashed;
};

static size_t steps_left(const struct step *step)
{
    size_t count = 0;
    while (step->action != ACTION_BORROW && step[count].action != ACTION_DONE)
        count++;
    return count;
}

static struct stop run_quickly(sd3_session *session, struct cursor cursor)
{
    const uint64_t *end = cursor.end;
    while (cursor.record < end && patterns_accept(&session->steps.patterns, cursor.record, end,
                                                  session->tally.thread.stack.count)) {
        cursor.step = enter(session, cursor.record, end, &cursor.next);
        if (!cursor.step && !sd3i_steps_prepare(&session->steps, cursor.record[0]))
            sd3i_session_fail(session, SD3_E_MEMORY);
        while (cursor.step) {
            unbind_released(session);
            if (engine_expects_stride(&session->lane->engine))
                run_predictions(session, &cursor);
            else if (session->is_shard)
                run_points_of_shard(session, &cursor);
            else
                run_points(session, &cursor);
            struct step *step = cursor.step;
            if (step && !(cursor.step = run_with_calls(session, step, cursor.record)))
                return (struct stop){cursor.record, steps_left(step), cursor.hashed};
        }
        if (session->error.status)
            break;
        const struct engine *engine = &session->lane->engine;
        if (engine_expects_stride(engine) && may_be_steady(&engine->detector))
            cursor.record = sd3i_run_steady(session, cursor.record, end);
    }
    return (struct stop){cursor.record, 0, cursor.hashed};
}

static struct stop run(sd3_session *session, const uint64_t *record, const uint64_t *end)
{
    const struct patterns *patterns = &session->steps.patterns;
    const uint64_t *first = record;
    bool passes_over = session_passes_over(session);
    while (record < end && !session->error.status) {
        if (session->quick_sites)
            return run_quickly(session, (struct cursor){record, .end = end, .hashed = first});
        const struct pattern *pattern = patterns_accept(
            patterns, record, end, passes_over ? SIZE_MAX : session->tally.thread.stack.count);
        if (!pattern)
            break;
        sd3_event events[SD3_MAX_PATTERN_EVENTS];
        size_t count = passes_over ? 0 : sd3i_patterns_expand(patterns, record, events);
        size_t refused = 0;
        for (size_t i = 0; i < count; i++)
            refused += sd3i_submit_event(session, &events[i]) && !is_annotation(events[i].kind);
        if (refused)
            return (struct stop){record, refused, first};
        record += pattern->words;
    }
    return (struct stop){record, 0, first};
}

/* A refused record may have been hashed already, so it always is. */
static void finish_hashing(sd3_session *session, struct stop stop)
{
    const struct patterns *patterns = &session->steps.patterns;
    size_t refused_words = stop.refused ? patterns->by_id.items[*stop.record].words : 0;
    sd3i_fingerprint_packed(&session->fingerprint, patterns, stop.hashed,
                            stop.record + refused_words);
}

const uint64_t *sd3i_run_packed(sd3_session *session, const uint64_t *record, const uint64_t *end)
{
    struct stop stop = run(session, record, end);
    if (session->is_shard && !session_passes_over(session))
        finish_hashing(session, stop);
    if (session->relay && !session_passes_over(session)) {
        sd3i_relay_packed(session->relay, &session->steps.patterns, record, stop.record);
        if (stop.refused)
            sd3i_relay_part_of_record(session->relay, &session->steps.patterns, stop.record,
                                      stop.refused);
    }
    return stop.record;
}
