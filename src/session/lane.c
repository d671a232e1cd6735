#include "session/lane.h"

#include <stdlib.h>

sd3_status sd3i_lane_create(sd3_engine engine, unsigned jobs, struct lane **lane)
{
    *lane = calloc(1, sizeof **lane);
    if (!*lane)
        return SD3_E_MEMORY;
    sd3_status status;
    if (engine == SD3_ENGINE_PAIRWISE) {
        (*lane)->pairwise = sd3i_pairwise_create();
        status = (*lane)->pairwise ? SD3_OK : SD3_E_MEMORY;
    } else {
        status = sd3i_engine_init(&(*lane)->engine, jobs ? jobs : 1);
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
    free(lane->recent.items);
    free(lane->nest.items);
    free(lane);
}

sd3_status sd3i_lane_collect(struct lane *lane, struct records *records)
{
    sd3_status status = lane->pairwise ? sd3i_pairwise_collect(lane->pairwise, records)
                                       : sd3i_engine_collect(&lane->engine, records);
    return status ? status : records->status;
}
