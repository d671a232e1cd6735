/* sd3-replay under MPI, on irregular traces: each rank's memory with four, and the speed of two. */
#include "library_cases.h"

#include "base/compiler.h"
#include "measure.h"
#include "scratch.h"
#include "settings.h"
#include "table.h"
#include "workloads.h"

#include <err.h>

#ifdef MPIEXEC
#define WHOLE "whole.json"
#define GATHERED "gathered.json"
#define REPLAY sd3_replay, "--format", "json", "--jobs"

static struct measurement measure_ranks(const char *count)
{
    struct measurement measured =
        measure_command(COMMAND(MPIEXEC, "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo",
                                "-genv", "UCX_TLS", "self,sm", "-n", count, REPLAY, "1", TRACE),
                        GATHERED);
    REQUIRE(same_contents(WHOLE, GATHERED));
    return measured;
}

static struct row workload_row(const struct workload *workload)
{
    struct recording recording = {0};
    if (settings.smoke)
        workload->run(&recording, workload->items / 500, 10000);
    else
        workload->run(&recording, 4 * workload->items, 16000000);
    write_trace(&recording.events);
    free(recording.events.items);

    struct measurement one = measure_command(COMMAND(REPLAY, "1", TRACE), WHOLE);
    struct measurement none =
        measure_command(COMMAND(REPLAY, "1", "--shard", "0/65536", TRACE), DISCARD);
    struct measurement two = measure_ranks("2"), four = measure_ranks("4");
    return (struct row){workload->name,
                        {{"One process, MB", .value = one.megabytes},
                         {"Largest of 4 ranks, %",
                          .value = 100 * four.largest_megabytes / one.megabytes, .each_target = 35},
                         {"One process, s", .value = one.seconds},
                         {"Empty shard, s", .value = none.seconds},
                         {"2 ranks, s", .value = two.seconds},
                         {"Speed-up", .value = one.seconds / two.seconds, .more_is_better = true}}};
}

/* Those that need enough memory to be worth dividing. */
void bench_ranks(void)
{
    const struct workload *const workloads[] = {&large_workloads[0], &large_workloads[2]};
    size_t count = settings.smoke ? 1 : COUNT_OF(workloads);
    struct row rows[COUNT_OF(workloads)];
    for (size_t i = 0; i < count; i++)
        rows[i] = workload_row(workloads[i]);
    print_headings("sd3-replay under MPI, with one job a process", rows);
    for (size_t i = 0; i < count; i++)
        print_row(&rows[i]);
}
#else
void bench_ranks(void)
{
    warnx("ranks: this build has no MPI");
}
#endif
