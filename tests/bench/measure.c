#include "measure.h"

#include "process.h"
#include "settings.h"
#include "support/harness.h"
#include "support/profile_text.h"

#include <err.h>
#include <malloc.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    USUAL_RUNS = 3,
    ENOUGH_SECONDS = 2
};

struct series {
    struct measurement best;
    int runs;
    double seconds;
};

static bool wants_more(const struct series *series)
{
    if (settings.runs)
        return series->runs < settings.runs;
    return series->runs < USUAL_RUNS && series->seconds < ENOUGH_SECONDS;
}

static void add_run(struct series *series, struct measurement run)
{
    double megabytes = fmax(series->best.megabytes, run.megabytes);
    if (series->runs++ == 0 || run.seconds < series->best.seconds)
        series->best = run;
    series->best.megabytes = megabytes;
    series->seconds += run.seconds;
}

/* FNV-1a. */
static uint64_t digest_of(const sd3_profile *profile)
{
    char *text = profile_text(profile);
    uint64_t digest = UINT64_C(0xcbf29ce484222325);
    for (const char *at = text; *at; at++)
        digest = (digest ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    free(text);
    return digest;
}

/* The process ends right after this, so nothing is freed. */
static struct measurement run_session(sd3_engine engine, producer *produce, const void *input)
{
    double megabytes = own_peak_megabytes(), start = now();
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(&(sd3_options){.engine = engine}, &session) == SD3_OK);
    start += produce(session, input);
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK);
    double seconds = now() - start;
    megabytes = own_peak_megabytes() - megabytes;
    return (struct measurement){
        .seconds = seconds, .megabytes = megabytes, .digest = digest_of(profile)};
}

struct measurement measure_session(sd3_engine engine, producer *produce, const void *input)
{
    struct measurement *run =
        mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(run != MAP_FAILED);
    /* Free pages that are still resident would be the engine's for nothing. */
    malloc_trim(0);
    struct series series = {0};
    while (wants_more(&series)) {
        pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0) {
            *run = run_session(engine, produce, input);
            _exit(EXIT_SUCCESS);
        }
        int status;
        REQUIRE(waitpid(child, &status, 0) == child);
        if (status != 0)
            errx(EXIT_FAILURE, "a session failed, with wait status %#x", (unsigned)status);
        add_run(&series, *run);
    }
    munmap(run, sizeof *run);
    return series.best;
}

struct measurement measure_command(const char *const *command, const char *output)
{
    struct series series = {0};
    while (wants_more(&series)) {
        struct usage usage = run_command(command, output, SCHEDULE_AS_USUAL);
        add_run(&series, (struct measurement){.seconds = usage.seconds,
                                              .cpu_seconds = usage.cpu_seconds,
                                              .megabytes = usage.megabytes,
                                              .largest_megabytes = usage.largest_megabytes});
    }
    return series.best;
}
