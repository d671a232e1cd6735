/* Irregular algorithms, on data that fits the cache and data that does not:
   the cost of an event. */
#include "library_cases.h"

#include "base/compiler.h"
#include "measure.h"
#include "scratch.h"
#include "settings.h"
#include "support/feed.h"
#include "table.h"
#include "workloads.h"

#include <math.h>

static double feed_by_calls(sd3_session *session, const void *input)
{
    const event_list *events = input;
    feed_events(session, FEED_CALLS, events->items, events->count);
    return 0;
}

static double feed_by_batches(sd3_session *session, const void *input)
{
    const size_t batch = 4096;
    const event_list *events = input;
    for (size_t done = 0; done < events->count; done += batch)
        sd3_submit(session, events->items + done, min_u64(batch, events->count - done));
    return 0;
}

static double speedup_of_two_workers(const event_list *events)
{
    write_trace(events);
    double one = measure_command(COMMAND(sd3_replay, "--jobs", "1", TRACE), DISCARD).seconds;
    return one / measure_command(COMMAND(sd3_replay, "--jobs", "2", TRACE), DISCARD).seconds;
}

static struct row workload_row(const struct workload *workload, bool large)
{
    struct recording recording = {0};
    if (settings.smoke)
        workload->run(&recording, workload->items / 500, 10000);
    else
        workload->run(&recording, workload->items, 10000000);
    const event_list *events = &recording.events;
    double each_access = 1e9 / (double)recording.accesses;

    struct measurement calls = measure_session(SD3_ENGINE_SD3, feed_by_calls, events);
    struct measurement batches = measure_session(SD3_ENGINE_SD3, feed_by_batches, events);
    struct measurement pairwise = {.seconds = NAN, .megabytes = NAN, .digest = calls.digest};
    if (settings.large_pairwise)
        pairwise = measure_session(SD3_ENGINE_PAIRWISE, feed_by_calls, events);
    REQUIRE(batches.digest == calls.digest && pairwise.digest == calls.digest);
    double speedup = large ? speedup_of_two_workers(events) : NAN;
    free(events->items);

    return (struct row){
        workload->name,
        {{"Data, MB", .value = (double)recording.footprint / 1e6, .no_mean = true},
         {"`sd3_access`: ns an event", .value = calls.seconds * 1e9 / (double)events->count},
         {"ns an access", .value = calls.seconds * each_access, .each_target = 30},
         {"MB", .value = calls.megabytes},
         {"`sd3_submit`: ns an access", .value = batches.seconds * each_access},
         {"`pairwise`: ns an access", .value = pairwise.seconds * each_access},
         {"MB", .value = pairwise.megabytes},
         {"`sd3-replay`: speedup of two workers", .value = speedup, .mean_target = 1.5,
          .more_is_better = true}}};
}

void bench_events(void)
{
    struct row small[ALGORITHMS], large[ALGORITHMS];
    for (size_t i = 0; i < ALGORITHMS; i++) {
        small[i] = workload_row(&small_workloads[i], false);
        large[i] = workload_row(&large_workloads[i], true);
    }
    print_headings("Ten million accesses of irregular algorithms", small);
    print_group("small", small, ALGORITHMS);
    print_group("large", large, ALGORITHMS);
}
