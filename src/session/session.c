/* session.c - a session's life, its errors and its results. */
#include "session/session.h"

#include "advice/advice.h"
#include "profile/profile.h"
#include "profile/sources.h"
#include "profile/unexecuted.h"
#include "regions/regions.h"
#include "resources/account.h"
#include "resources/threads.h"

#include <stdlib.h>

/* To those who allocate, the limit is one more way for memory to run out. */
static sd3_status with_true_cause(const struct account *account, sd3_status status)
{
    return status == SD3_E_MEMORY && account->has_met_limit ? SD3_E_MEMORY_LIMIT : status;
}

static bool wants_followers(const sd3_options *options)
{
    return options->states || options->nests;
}

/* Followers need every access, so with them the first shard takes all and the others nothing. */
static struct share share_for(const sd3_options *options)
{
    if (!wants_followers(options))
        return sd3i_share_of(options->shard, options->shard_count);
    return options->shard == 0 ? (struct share){0} : sd3i_share_of_nothing();
}

sd3_status sd3_session_create(const sd3_options *options, sd3_session **session)
{
    if (!session)
        return SD3_E_ARGUMENT;
    *session = NULL;
    sd3_options chosen = options ? *options : (sd3_options){0};
    if (chosen.engine != SD3_ENGINE_SD3 && chosen.engine != SD3_ENGINE_PAIRWISE)
        return SD3_E_ARGUMENT;
    if (chosen.shard >= max_u64(chosen.shard_count, 1) || USES_ROOM(chosen) ||
        !chosen.allocator.allocate != !chosen.allocator.release)
        return SD3_E_ARGUMENT;
    if (chosen.jobs > SD3_MAX_JOBS || chosen.shard_count > SD3_MAX_SHARDS)
        return SD3_E_LIMIT;

    struct account first = {chosen.allocator,
                            chosen.memory_limit ? chosen.memory_limit : UINT64_MAX};
    WITH_ACCOUNT(&first);
    sd3_session *made = sd3i_calloc(1, sizeof *made);
    if (!made)
        return with_true_cause(&first, SD3_E_MEMORY);
    made->account = first;
    exchange_account(&made->account);
    made->options = chosen;
    made->share = share_for(&chosen);
    made->is_shard = chosen.shard_count > 1;
    made->has_listeners = made->is_shard || wants_followers(&chosen);
    made->fingerprint.only_thread = chosen.only_thread;
    sd3_status status = sd3i_records_init(&made->ended) ? SD3_OK : SD3_E_MEMORY;
    if (!status && wants_followers(&chosen) && chosen.shard == 0)
        status = sd3i_relay_create(&chosen, &made->relay);
    if (!status && chosen.only_thread <= SD3_REF(0))
        status = sd3i_session_open_lane(made);
    status = with_true_cause(&made->account, status);
    if (status)
        sd3_session_destroy(made);
    else
        *session = made;
    return status;
}

void sd3_session_destroy(sd3_session *session)
{
    if (!session || sd3i_has_lost_threads(&session->account))
        return;
    WITH_ACCOUNT(&session->account);
    for (size_t i = 0; i < session->lanes.capacity; i++)
        sd3i_lane_destroy(session->lanes.items[i]);
    sd3i_free((void *)session->lanes.items);
    sd3i_free(session->strided_loop.items);
    sd3i_records_destroy(&session->ended);
    sd3i_relay_destroy(session->relay);
    sd3i_tally_destroy(&session->tally);
    sd3i_fingerprint_destroy(&session->fingerprint);
    sd3i_steps_destroy(&session->steps);
    struct account last = session->account;
    exchange_account(&last);
    sd3i_free(session);
}

void sd3_cancel(sd3_session *session)
{
    if (session)
        session->account.is_cancelled = true;
}

uint64_t sd3_memory_in_use(const sd3_session *session)
{
    return session ? session->account.in_use : 0;
}

sd3_status sd3i_session_open_lane(sd3_session *session)
{
    uint32_t thread = session->tally.thread.id;
    if (!ARRAY_RESERVE(session->lanes, (size_t)thread + 1))
        return SD3_E_MEMORY;
    /* Only one thread gets the workers: the traced program's other threads need the cores. */
    bool has_workers = thread == 0 || session->options.only_thread;
    unsigned jobs = session->options.jobs - (session->relay ? session->relay->runner_count : 0);
    sd3_status status = SD3_OK;
    if (!session->lanes.items[thread])
        status = sd3i_lane_create(session->options.engine, has_workers ? jobs : 1, session->share,
                                  &session->lanes.items[thread]);
    session->lane = session->lanes.items[thread];
    return status;
}

sd3_status sd3i_session_close_lane(sd3_session *session)
{
    if (!session->lane)
        return SD3_OK;
    sd3_status status = sd3i_lane_settle(session->lane);
    if (status)
        return status;
    sd3i_lane_collect(session->lane, &session->ended);
    sd3i_lane_destroy(session->lane);
    session->lane = session->lanes.items[session->tally.thread.id] = NULL;
    return session->ended.status;
}

sd3_status sd3_assume(sd3_session *session, sd3_assumption_kind kind, const char *name)
{
    if (!session)
        return SD3_E_ARGUMENT;
    if (session->error.status)
        return session->error.status;
    if ((kind != SD3_ASSUME_PURE && kind != SD3_ASSUME_ABSENT) || !name || !*name)
        return sd3i_session_refuse(
            session,
            (struct refusal){SD3_E_ARGUMENT, "an assumption needs a known kind and a name"});
    WITH_ACCOUNT(&session->account);
    return sd3i_tally_assume(&session->tally, kind, name)
               ? SD3_OK
               : sd3i_session_fail(session, SD3_E_MEMORY);
}

const char *sd3_session_error(const sd3_session *session)
{
    if (!session)
        return "there is no session";
    return session->error.status ? session->error.cause : "";
}

sd3_status sd3i_session_refuse(sd3_session *session, struct refusal refusal)
{
    if (!session->error.status)
        session->error = refusal;
    session->quick_sites = 0;
    session->quick_iterations = 0;
    session->tally.cut_short = true;
    return session->error.status;
}

static bool has_too_many_calls(const sd3_session *session)
{
    return session->relay && session->relay->status == SD3_E_LIMIT;
}

/* Of the limits that show only as events are analyzed. */
static const char *limit_that_was_passed(const sd3_session *session)
{
    if (has_too_many_calls(session))
        return "more than 1000000 calls are open";
    if (session->bulk_events >= MOST_BULK_EVENTS)
        return "the run has 2^63 events or more";
    if (session->tally.channels.count == SD3_MAX_SITES)
        return "more than 4000000 sites are in use, counting each once for every watched variable "
               "that it hits";
    return "a dependence stands for 2^64 bytes or more";
}

sd3_status sd3i_session_fail(sd3_session *session, sd3_status status)
{
    status = with_true_cause(&session->account, status);
    const char *cause =
        status == SD3_E_LIMIT ? limit_that_was_passed(session) : sd3_status_text(status);
    if (sd3i_has_lost_threads(&session->account))
        cause = "the session's workers stayed in the process that called fork";
    session->lost |= !session->error.status;
    return sd3i_session_refuse(session, (struct refusal){status, cause});
}

/* False if memory ran out. Shards that divide the space differently get different fingerprints. */
static bool name_shard(const sd3_session *session, sd3_profile *profile)
{
    if (!session->is_shard)
        return true;
    const sd3_options *options = &session->options;
    sd3_shards *shards = sd3_profile_allocate(profile, 1, sizeof *shards);
    uint32_t *present = sd3_profile_allocate(profile, 1, sizeof *present);
    if (!shards || !present)
        return false;
    *present = options->shard;
    *shards = (sd3_shards){options->shard_count, present, 1,
                           sd3i_fingerprint_value(&session->fingerprint, &session->tally) +
                               options->states + UINT64_C(2) * options->nests};
    profile->shards = shards;
    return true;
}

/* Adds the followers' results and the evidence. False if memory ran out. */
static bool complete_profile(const sd3_session *session, struct draft *draft)
{
    const struct relay *relay = session->relay;
    bool has_nests = relay && session->options.nests, has_states = relay && session->options.states;
    sd3_profile *profile = draft->profile;
    return name_shard(session, profile) &&
           (!has_nests ||
            (sd3i_add_regions(draft, relay->followers[FOLLOWS_REGIONS].results) &&
             sd3i_add_followed_locality(&relay->followers[FOLLOWS_LOCALITY], profile))) &&
           (!has_states || sd3i_add_followed_states(&relay->followers[FOLLOWS_STATES], profile)) &&
           sd3i_profile_add_objects(draft) && sd3i_profile_add_evidence(draft) &&
           sd3i_profile_set_sources(profile, session->tally.sources.items,
                                    session->tally.sources.count);
}

/* Brings the records and the followers up to date. */
static sd3_status settle(sd3_session *session)
{
    WITH_ACCOUNT(&session->account);
    for (size_t i = 0; i < session->lanes.capacity; i++) {
        sd3_status status =
            session->lanes.items[i] ? sd3i_lane_settle(session->lanes.items[i]) : SD3_OK;
        if (status)
            return status;
    }
    return session->relay ? sd3i_relay_drain(session->relay) : SD3_OK;
}

/* Keeps the records that are right, and frees most else, which makes room for the profile. The
   followers have not seen the same events as the engines, so they go too. */
static void salvage(sd3_session *session)
{
    WITH_ACCOUNT(&session->account);
    sd3i_relay_destroy(session->relay);
    session->relay = NULL;
    for (size_t i = 0; i < session->lanes.capacity; i++)
        if (session->lanes.items[i])
            sd3i_lane_salvage(session->lanes.items[i]);
    sd3i_records_thaw(&session->ended);
    session->tally.tree_is_lost = false; /* It is merely cut. */
    session->is_salvaged = true;
}

static sd3_status build_profile(sd3_session *session, struct records *records,
                                sd3_profile **profile)
{
    sd3i_records_merge(records, &session->ended);
    for (size_t i = 0; i < session->lanes.capacity; i++)
        if (session->lanes.items[i])
            sd3i_lane_collect(session->lanes.items[i], records);
    if (records->status)
        return records->status;

    struct draft draft = {.tally = &session->tally};
    bool made = sd3i_profile_build(&draft, records) && complete_profile(session, &draft);
    sd3i_draft_end(&draft);
    made = made && sd3i_advise(draft.profile) &&
           sd3i_profile_add_unexecuted(draft.profile, &session->tally);
    if (made)
        *profile = draft.profile;
    else
        sd3_profile_destroy(draft.profile);
    return made ? SD3_OK : SD3_E_MEMORY;
}

/* The profile outlives the session, so neither it nor the work of making it is on the account. */
static sd3_status make_profile(sd3_session *session, sd3_profile **profile)
{
    WITH_ACCOUNT(NULL);
    struct records records;
    sd3_status status =
        sd3i_records_init(&records) ? build_profile(session, &records, profile) : SD3_E_MEMORY;
    sd3i_records_destroy(&records);
    return status;
}

sd3_status sd3_take_profile(sd3_session *session, sd3_profile **profile)
{
    if (profile)
        *profile = NULL;
    if (!session)
        return SD3_E_ARGUMENT;
    if (!profile)
        return sd3i_session_refuse(session,
                                   (struct refusal){SD3_E_ARGUMENT, "no place for the profile"});
    if (sd3i_has_lost_threads(&session->account))
        return sd3i_session_fail(session, SD3_E_THREAD);

    session_check(session);
    if (!session->lost) {
        sd3_status status = settle(session);
        if (!status)
            status = make_profile(session, profile);
        if (!status)
            return session->error.status;
        sd3i_session_fail(session, status);
        session->lost = true;
    }
    /* A repeat's block is in the middle of a call that still needs the lanes. */
    bool can_salvage = is_interruption(session->error.status) || has_too_many_calls(session);
    if (session->is_salvaged || (can_salvage && session->open_repeats == 0)) {
        if (!session->is_salvaged)
            salvage(session);
        make_profile(session, profile);
    }
    return session->error.status;
}

uint64_t sd3_events_so_far(const sd3_session *session)
{
    return session ? sd3i_tally_events(&session->tally) : 0;
}

sd3_status sd3_get_statistics(sd3_session *session, sd3_statistics *statistics)
{
    if (!session)
        return SD3_E_ARGUMENT;
    if (!statistics)
        return sd3i_session_refuse(session,
                                   (struct refusal){SD3_E_ARGUMENT, "no place for the statistics"});
    *statistics = (sd3_statistics){0};
    if (session->error.status || !session->lane || session->lane->pairwise)
        return session->error.status;
    WITH_ACCOUNT(&session->account);
    sd3_status status = sd3i_engine_statistics(&session->lane->engine, statistics);
    return status ? sd3i_session_fail(session, status) : SD3_OK;
}
