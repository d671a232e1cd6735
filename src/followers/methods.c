#include "followers/methods.h"

#include "locality/locality.h"
#include "regions/regions.h"
#include "resources/account.h"
#include "states/footprints.h"
#include "states/states.h"

static void *create_sums(void)
{
    return sd3i_calloc(1, sizeof(sum_table));
}

static void destroy_sums(void *sums)
{
    sd3i_sum_table_destroy(sums);
    sd3i_free(sums);
}

static void *create_states(void *sums, uint32_t thread)
{
    (void)thread;
    return sd3i_states_create(sums, UINT32_MAX);
}

static void destroy_states(void *states)
{
    sd3i_states_destroy(states);
}

static sd3_status apply_states(void *states, const sd3_event *events, size_t count)
{
    /* A block may have died in a gap, and its name must not go to whatever took its place. */
    static const sd3_event free_all = {SD3_FREE, 0, 0, UINT64_MAX};
    for (size_t i = 0; i < count; i++)
        if (!sd3i_states_apply(states, events[i].kind == SD3_GAP ? &free_all : &events[i]))
            return SD3_E_MEMORY;
    return SD3_OK;
}

static bool conclude_states(void *states, void *sums)
{
    return sd3i_states_add_open(states, sums);
}

bool sd3i_add_followed_states(const struct follower *follower, sd3_profile *profile)
{
    sum_table totals = {0};
    bool done = sd3i_sum_add_all(&totals, follower->results);
    for (size_t i = 0; done && i < follower->pasts.capacity; i++)
        if (follower->pasts.items[i])
            done = sd3i_states_add_open(follower->pasts.items[i], &totals);
    done = done && sd3i_add_footprints(profile, &totals);
    sd3i_sum_table_destroy(&totals);
    return done;
}

static void *create_findings(void)
{
    return sd3i_findings_create();
}

static void destroy_findings(void *findings)
{
    sd3i_findings_destroy(findings);
}

static void *create_regions(void *findings, uint32_t thread)
{
    return sd3i_regions_create(findings, thread);
}

static void destroy_regions(void *regions)
{
    sd3i_regions_destroy(regions);
}

static sd3_status apply_regions(void *regions, const sd3_event *events, size_t count)
{
    return sd3i_regions_apply(regions, events, count);
}

static void *create_movements(void)
{
    return sd3i_calloc(1, sizeof(struct movements));
}

static void destroy_movements(void *movements)
{
    sd3i_movements_destroy(movements);
    sd3i_free(movements);
}

static void *create_tracker(void *movements, uint32_t thread)
{
    (void)movements;
    return sd3i_tracker_create(thread);
}

static void destroy_tracker(void *tracker)
{
    sd3i_tracker_destroy(tracker);
}

static sd3_status apply_tracker(void *tracker, const sd3_event *events, size_t count)
{
    return sd3i_tracker_apply(tracker, events, count) ? SD3_OK : SD3_E_MEMORY;
}

static bool conclude_tracker(void *tracker, void *movements)
{
    return sd3i_tracker_add(tracker, movements);
}

bool sd3i_add_followed_locality(const struct follower *follower, sd3_profile *profile)
{
    struct movements totals = {0};
    bool done = sd3i_movements_add_all(&totals, follower->results);
    for (size_t i = 0; done && i < follower->pasts.capacity; i++)
        if (follower->pasts.items[i])
            done = sd3i_tracker_add(follower->pasts.items[i], &totals);
    done = done && sd3i_add_locality(profile, &totals);
    sd3i_movements_destroy(&totals);
    return done;
}

static const struct method methods[FOLLOWER_COUNT] = {
    [FOLLOWS_REGIONS] = {create_findings, destroy_findings, create_regions, destroy_regions,
                         apply_regions},
    [FOLLOWS_LOCALITY] = {create_movements, destroy_movements, create_tracker, destroy_tracker,
                          apply_tracker, conclude_tracker},
    [FOLLOWS_STATES] = {create_sums, destroy_sums, create_states, destroy_states, apply_states,
                        conclude_states},
};

bool sd3i_choose_followers(struct follower *followers, const sd3_options *options)
{
    for (size_t i = 0; i < FOLLOWER_COUNT; i++)
        if ((i == FOLLOWS_STATES ? options->states : options->nests) &&
            !sd3i_follower_init(&followers[i], &methods[i], options->only_thread))
            return false;
    return true;
}
