/*
 * Of N like blocks of whole iterations, the first meets what came before and each of the others
 * meets a block like itself. So the engine skips the iterations of N - 2 blocks and runs two:
 *
 * - One finds the first block's dependences. Those that the loop carries from before the repeat
 *   are too far by the skip, and are the only ones longer than it.
 * - The other finds the last block's, which count N - 1 times. A value from before the repeat is
 *   nearest in the first block and furthest in the last, so the two have the extreme distances.
 *
 * The past is then exact: a skipped access was overwritten, freed, or read again by its site.
 */
#include "session/repeats.h"

#include "resources/account.h"
#include "session/dispatch.h"
#include "vocabulary/outline.h"

#include <stdlib.h>

enum {
    /* With more, a distance inside the first block could exceed one from before it, and a record's
       two extremes would not tell. */
    MOST_BLOCK_ITERATIONS = 2,
    PLAYS = 2
};

static sd3_status receive(void *session, const sd3_message *message)
{
    return sd3_apply(session, message);
}

static sd3_status refuse_failed_play(sd3_session *session, sd3_status status)
{
    if (is_interruption(status))
        return sd3i_session_fail(session, status);
    return status
               ? sd3i_session_refuse(session, (struct refusal){status, "a repeat's block failed"})
               : session_check(session);
}

static sd3_status play(sd3_session *session, const sd3_repeat *repeat)
{
    WITH_ACCOUNT(NULL);
    return refuse_failed_play(session, repeat->play(repeat->context, receive, session));
}

/* A record names a loop and not an invocation, so the loop must have only this one. */
static bool can_skip(const sd3_session *session, const struct outline *outline)
{
    const struct thread_tally *thread = &session->tally.thread;
    uint32_t loop = SD3_REF_ID(innermost_loop(thread));
    if (!lane_is_quick(session->lane) || outline->has_gaps)
        return false;
    return outline->iterations == 0 ||
           (loop != SD3_NO_LOOP && !outline->has_prologue &&
            outline->iterations <= MOST_BLOCK_ITERATIONS &&
            session->tally.loops.items[loop].open == 1 && !sd3i_id_set_has(&outline->loops, loop));
}

/* Plays a block that its outline shows to be closed, with so many iterations. */
static sd3_status play_closed(sd3_session *session, const sd3_repeat *repeat, uint64_t iterations)
{
    const struct thread_tally *thread = &session->tally.thread;
    const struct lane *lane = session->lane;
    size_t depth = thread->stack.count;
    uint64_t due = thread->open_iterations + iterations;
    if (play(session, repeat) ||
        (session->lane == lane && thread->stack.count == depth && thread->open_iterations == due))
        return session->error.status;
    return sd3i_session_refuse(
        session, (struct refusal){SD3_E_ARGUMENT, "a repeat's block is not always the same"});
}

static sd3_status play_reckoned(sd3_session *session, const sd3_repeat *repeat, uint64_t iterations,
                                struct reckoning reckoning)
{
    if (session_conclude(session, sd3i_engine_start_reckoning(&session->lane->engine)) ||
        play_closed(session, repeat, iterations))
        return session->error.status;
    return session_conclude(session, sd3i_engine_end_reckoning(&session->lane->engine, reckoning));
}

/* It stops at the greatest number. */
static uint64_t scaled_up(uint64_t now, uint64_t before, uint64_t times)
{
    __uint128_t sum = (__uint128_t)(now - before) * times + now;
    return sum > UINT64_MAX ? UINT64_MAX : (uint64_t)sum;
}

static void count_again(sd3_loop *totals, const sd3_loop *before, uint64_t times)
{
    totals->invocations += (totals->invocations - before->invocations) * times;
    totals->empty_invocations += (totals->empty_invocations - before->empty_invocations) * times;
    totals->iterations += (totals->iterations - before->iterations) * times;
    totals->accesses += (totals->accesses - before->accesses) * times;
    totals->work = scaled_up(totals->work, before->work, times);
}

static sd3_status play_last(sd3_session *session, const sd3_repeat *repeat,
                            const struct outline *outline)
{
    struct tally *tally = &session->tally;
    const id_set *loops = &outline->loops;
    sd3_loop *before = sd3i_malloc((loops->count + 1) * sizeof *before);
    if (!before ||
        (loops->count && !ARRAY_RESERVE(tally->loops, loops->items[loops->count - 1] + 1))) {
        sd3i_free(before);
        return sd3i_session_fail(session, SD3_E_MEMORY);
    }
    for (size_t i = 0; i < loops->count; i++)
        before[i] = tally->loops.items[loops->items[i]].totals;
    uint64_t work = tally->thread.work, accesses = tally->thread.accesses;
    uint64_t unplayed = repeat->times - PLAYS, outer_unplayed = tally->unplayed;
    struct digest digest = session->fingerprint.current;

    tally->unplayed += unplayed * (outer_unplayed + 1);
    sd3_status status =
        play_reckoned(session, repeat, outline->iterations, (struct reckoning){repeat->times - 1});
    tally->unplayed = outer_unplayed;

    uint64_t events = outline->iterations + (tally->thread.accesses - accesses);
    for (size_t i = 0; i < loops->count; i++) {
        sd3_loop *totals = &tally->loops.items[loops->items[i]].totals;
        events += (totals->iterations - before[i].iterations) +
                  2 * (totals->invocations - before[i].invocations);
        count_again(totals, &before[i], unplayed);
    }
    if (!status && count_bulk_events(session, scaled_up(events, 0, unplayed - 1)))
        status = sd3i_session_fail(session, SD3_E_LIMIT);
    tally->thread.accesses += (tally->thread.accesses - accesses) * unplayed;
    tally->thread.work = scaled_up(tally->thread.work, work, unplayed);
    if (session_fingerprint(session))
        sd3i_fingerprint_repeat(&session->fingerprint, digest, unplayed);
    sd3i_free(before);
    return status;
}

static void skip_and_play(sd3_session *session, const sd3_repeat *repeat,
                          const struct outline *outline)
{
    struct thread_tally *thread = &session->tally.thread;
    struct reckoning first = {1, (repeat->times - PLAYS) * outline->iterations,
                              SD3_REF_ID(innermost_loop(thread))};
    thread->open_iterations += first.skipped;
    session->lost |=
        session_conclude(session, sd3i_engine_skip(&session->lane->engine, first.skipped)) ||
        play_reckoned(session, repeat, outline->iterations, first) ||
        play_last(session, repeat, outline);
}

static void play_every_time(sd3_session *session, const sd3_repeat *repeat)
{
    for (uint64_t i = 0; i < repeat->times && !session->error.status; i++)
        play(session, repeat);
}

/* Followers need every block. They get the first as it is played, and the rest from a tape of it,
   which the engine has accepted. False, with nothing done, if the tape is busy or of no use. */
static bool skip_with_followers(sd3_session *session, const sd3_repeat *repeat,
                                const struct outline *outline)
{
    struct relay *relay = session->relay;
    const sd3_repeat rest = {repeat->times - 1, repeat->play, repeat->context};
    if (rest.times <= PLAYS || !sd3i_relay_start_tape(relay))
        return false;
    sd3_status status = play_closed(session, repeat, outline->iterations);
    if (!sd3i_relay_stop_tape(relay) || status) {
        play_every_time(session, &rest);
        return true;
    }
    session->relay = NULL;
    skip_and_play(session, &rest, outline);
    session->relay = relay;
    if (!session->error.status)
        sd3i_relay_play_tape(relay, rest.times);
    return true;
}

/* False, with nothing done, if the block must be played every time. */
static bool take_closed_block(sd3_session *session, const sd3_repeat *repeat,
                              const struct outline *outline)
{
    const struct thread_tally *thread = &session->tally.thread;
    if (session_passes_over(session))
        play(session, repeat); /* It may cut the run short. */
    else if (thread->stack.count &&
             outline->iterations > (SD3_MAX_ITERATIONS - thread->open_iterations) / repeat->times)
        sd3i_session_refuse(session, sd3i_too_many_iterations);
    else if (session_need_lane(session) || !can_skip(session, outline))
        return false;
    else if (session->relay)
        return skip_with_followers(session, repeat, outline);
    else
        skip_and_play(session, repeat, outline);
    return true;
}

/* The outline lasts for one call, and is outside the account. */
static sd3_status draw_outline(const sd3_repeat *repeat, struct outline *outline)
{
    WITH_ACCOUNT(NULL);
    return repeat->play(repeat->context, sd3i_outline_receive, outline);
}

sd3_status sd3i_submit_repeat(sd3_session *session, const sd3_repeat *repeat)
{
    struct outline outline = {&session->steps.patterns};
    session->open_repeats++;
    bool is_closed = repeat->times > PLAYS &&
                     !refuse_failed_play(session, draw_outline(repeat, &outline)) &&
                     outline_is_closed(&outline);
    if (!is_closed || !take_closed_block(session, repeat, &outline))
        play_every_time(session, repeat);
    session->open_repeats--;
    free(outline.loops.items);
    return session_result(session);
}
