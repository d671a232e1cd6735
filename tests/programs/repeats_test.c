/* Finding repeats changes no profile. With `--engine pairwise`, none is looked for. */
#include "profiles.h"

SCRATCH_SUITE(repeats);

#define RUN "sd3-run --format json "
#define REPLAY "sd3-replay --format json "

Test(repeats, change_no_profile_however_the_program_ends)
{
    succeed("sd3-cc -O2 -pthread " SUBJECTS "solvers.c -o solvers");
    const char *const endings[] = {"die 1", "exit 2", "return 3"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        succeed("ulimit -c 0; exec 2>errors; " RUN "--engine pairwise --record plain.zst "
                "-o plain.json -- ./solvers %s; " RUN "--record live.zst -o live.json -- "
                "./solvers %s; " REPLAY "-o replayed.json live.zst; "
                "cmp plain.json live.json && cmp plain.json replayed.json",
                endings[i], endings[i]);

    succeed("sd3-replay --dump -o live.trace live.zst && " REPLAY "live.trace | cmp - plain.json");
    /* Only one of the two threads is sure to have the hold. */
    succeed("test $(grep -c end-repeat live.trace) -ge 12");
    succeed("test $(wc -c <live.zst) -lt $(wc -c <plain.zst)");
}
