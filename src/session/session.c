/* session.c - a session's life, its errors and its results. */
#include "session/session.h"

#include "advice/verdict.h"
#include "profile/profile.h"

#include <stdlib.h>

sd3_status sd3_session_create(const sd3_options *options, sd3_session **session)
{
    if (!session)
        return SD3_E_ARGUMENT;
    *session = NULL;
    sd3_options chosen = options ? *options : (sd3_options){0};
    if (chosen.engine != SD3_ENGINE_SD3 && chosen.engine != SD3_ENGINE_PAIRWISE)
        return SD3_E_ARGUMENT;
    if (chosen.jobs > SD3_MAX_JOBS)
        return SD3_E_LIMIT;

    sd3_session *made = calloc(1, sizeof *made);
    if (!made)
        return SD3_E_MEMORY;
    sd3_status status;
    if (chosen.engine == SD3_ENGINE_PAIRWISE) {
        made->pairwise = sd3i_pairwise_create();
        status = made->pairwise ? SD3_OK : SD3_E_MEMORY;
    } else {
        status = sd3i_engine_init(&made->engine, chosen.jobs ? chosen.jobs : 1);
    }
    if (status)
        sd3_session_destroy(made);
    else
        *session = made;
    return status;
}

void sd3_session_destroy(sd3_session *session)
{
    if (!session)
        return;
    if (session->pairwise)
        sd3i_pairwise_destroy(session->pairwise);
    sd3i_engine_destroy(&session->engine);
    sd3i_tally_destroy(&session->tally);
    free(session);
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

sd3_status sd3i_session_fail(sd3_session *session, sd3_status status)
{
    const char *cause = status == SD3_E_LIMIT ? "a dependence stands for 2^64 bytes or more"
                                              : sd3_status_text(status);
    session->lost = true;
    return sd3i_session_refuse(session, (struct refusal){status, cause});
}

static sd3_status make_profile(sd3_session *session, struct records *records, sd3_profile **profile)
{
    sd3_status status = session->pairwise ? sd3i_pairwise_collect(session->pairwise, records)
                                          : sd3i_engine_collect(&session->engine, records);
    if (status || records->status)
        return status ? status : records->status;

    sd3_profile *built = sd3i_profile_build(&session->tally, records);
    if (!built || !sd3i_judge_loops(built)) {
        sd3_profile_destroy(built);
        return SD3_E_MEMORY;
    }
    *profile = built;
    return SD3_OK;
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
    if (session->lost)
        return session->error.status;

    struct records records;
    sd3_status status =
        sd3i_records_init(&records) ? make_profile(session, &records, profile) : SD3_E_MEMORY;
    sd3i_records_destroy(&records);
    return status ? sd3i_session_fail(session, status) : session->error.status;
}

sd3_status sd3_get_statistics(sd3_session *session, sd3_statistics *statistics)
{
    if (!session)
        return SD3_E_ARGUMENT;
    if (!statistics)
        return sd3i_session_refuse(session,
                                   (struct refusal){SD3_E_ARGUMENT, "no place for the statistics"});
    *statistics = (sd3_statistics){0};
    if (session->error.status || session->pairwise)
        return session->error.status;
    sd3_status status = sd3i_engine_statistics(&session->engine, statistics);
    return status ? sd3i_session_fail(session, status) : SD3_OK;
}
