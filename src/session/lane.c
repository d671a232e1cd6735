#include "session/lane.h"

#include "resources/account.h"

sd3_status sd3i_lane_create(sd3_engine engine, unsigned jobs, struct share share,
                            struct lane **lane)
{
    *lane = sd3i_calloc(1, sizeof **lane);
    if (!*lane)
        return SD3_E_MEMORY;
    sd3_status status;
    if (engine == SD3_ENGINE_PAIRWISE) {
        (*lane)->pairwise = sd3i_pairwise_create(share);
        status = (*lane)->pairwise ? SD3_OK : SD3_E_MEMORY;
    } else {
        status = sd3i_engine_init(&(*lane)->engine, jobs ? jobs : 1, share);
    }
    if (status) {
        sd3i_lane_destroy(*lane);
        *lane = NULL;
    }
    return status;
}

void sd3i_lane_destroy(struct lane *lane)
{
    if (!lane)
        return;
    if (lane->pairwise)
        sd3i_pairwise_destroy(lane->pairwise);
    sd3i_engine_destroy(&lane->engine);
    sd3i_watch_destroy(&lane->watch);
    sd3i_free(lane->recent.items);
    sd3i_free(lane->nest.items);
    sd3i_free(lane);
}

sd3_status sd3i_lane_settle(struct lane *lane)
{
    return lane->pairwise ? SD3_OK : sd3i_engine_settle(&lane->engine);
}

void sd3i_lane_salvage(struct lane *lane)
{
    if (lane->pairwise)
        sd3i_pairwise_salvage(lane->pairwise);
    else
        sd3i_engine_salvage(&lane->engine);
}

void sd3i_lane_collect(const struct lane *lane, struct records *records)
{
    if (lane->pairwise)
        sd3i_pairwise_collect(lane->pairwise, records);
    else
        sd3i_engine_collect(&lane->engine, records);
}
