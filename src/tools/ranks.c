#include "tools/ranks.h"

#include "tools/complain.h"
#include "tools/launcher.h"
#include "tools/memory_limit.h"
#include "tools/mpi/transport.h"
#include "tools/shards.h"
#include "tools/support.h"

#include <sd3/report.h>

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ALONE_HINT "give each rank its own --shard, or set SD3_MPI=0 if they are to work apart"

enum {
    NANOSECONDS_A_LOOK = 100000000,
    MOST_LOOKS = 600,
    SIGHTINGS_TO_BELIEVE = 3
};

enum meeting {
    MEETING_NONE,
    MEETING_TO_START,
    MEETING_TO_GATHER
};

static struct {
    const struct transport *transport; /* NULL if it is alone. */
    unsigned rank;
    unsigned count;
    enum meeting next;
    FILE *true_stderr; /* While messages are held. */
    char *held;
    size_t held_size;
    size_t told; /* Of the held bytes. */
} job = {.count = 1};

unsigned own_rank(void)
{
    return job.rank;
}

unsigned rank_count(void)
{
    return job.count;
}

/* This precedes the parsing of options, whose errors are to be printed once. */
static bool works_apart(char **arguments)
{
    const char *wish = getenv("SD3_MPI");
    if (wish && strcmp(wish, "0") == 0)
        return true;
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
        size_t length = strcspn(*arguments, "=");
        if (length >= strlen("--sh") && strncmp(*arguments, "--shard", length) == 0)
            return true;
    }
    return false;
}

/* MPICH's network library reads these as it is loaded. The user's own settings stand. */
static void configure_ucx(void)
{
    setenv("UCX_LOG_FILE", "stderr", false);        /* Not among the lines of the report. */
    setenv("UCX_MM_RX_BUFS_GROW", "16", false);     /* It would start with 4 MB of buffers. */
    setenv("UCX_WARN_UNUSED_ENV_VARS", "n", false); /* As that one is without shared memory. */
}

/* Returns why it cannot, or NULL. */
static const char *load_transport(struct launched launched)
{
    char path[PATH_MAX];
    if (!launched.speaks_pmi)
        return "its launcher is not MPICH's (mpiexec.mpich)";
    if (!find_support_file("mpi", TRANSPORT_FILE, path))
        return "it was built without MPI";
    configure_ucx();
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    job.transport = module ? dlsym(module, TRANSPORT_SYMBOL) : NULL;
    return job.transport ? NULL : dlerror();
}

/* A launcher may overlook a rank that ends before it has joined, and MPI would wait for ever. It
   does notice when this one ends. */
static void *watch_start(void *has_started)
{
    const char *cause = "the other ranks did not start within a minute";
    for (unsigned look = 0, sightings = 0; look < MOST_LOOKS; look++) {
        struct timespec due;
        clock_gettime(CLOCK_MONOTONIC, &due);
        due.tv_sec += (due.tv_nsec + NANOSECONDS_A_LOOK) / 1000000000;
        due.tv_nsec = (due.tv_nsec + NANOSECONDS_A_LOOK) % 1000000000;
        if (sem_clockwait(has_started, CLOCK_MONOTONIC, &due) == 0)
            return NULL;
        sightings = local_rank_has_ended() ? sightings + 1 : 0;
        if (sightings == SIGHTINGS_TO_BELIEVE) {
            cause = "another rank ended before it had joined";
            break;
        }
    }
    complain("%s", cause);
    _exit(EXIT_FAILURE);
}

static const char *start_transport(struct launched launched)
{
    sem_t has_started;
    pthread_t watcher;
    sem_init(&has_started, false, 0);
    tune_malloc(true);
    if (pthread_create(&watcher, NULL, watch_start, &has_started) != 0)
        return "it cannot start a thread";
    job.transport->start(&job.rank, &job.count);
    sem_post(&has_started);
    pthread_join(watcher, NULL);
    sem_destroy(&has_started);
    if (job.count == launched.count)
        return NULL;
    job.transport->finish();
    return "MPICH does not find the others";
}

static void hold_messages(void)
{
    FILE *memory = open_memstream(&job.held, &job.held_size);
    job.true_stderr = memory ? stderr : NULL;
    stderr = memory ? memory : stderr;
}

bool ranks_join(char **arguments)
{
    struct launched launched = find_launcher();
    if (launched.count == 1 || works_apart(arguments))
        return true;
    const char *obstacle = load_transport(launched);
    if (job.transport)
        obstacle = start_transport(launched);
    if (obstacle && launched.rank == 0)
        complain("it is one of %u ranks, but %s: " ALONE_HINT, launched.count, obstacle);
    else if (obstacle)
        sleep(1); /* Or the launcher might end rank 0 before it has spoken. */
    if (obstacle)
        return false;
    if (job.rank > 0 && !freopen("/dev/null", "w", stdout))
        return complain("cannot open /dev/null: %s", strerror(errno));
    hold_messages();
    job.next = MEETING_TO_START;
    return true;
}

static bool has_line(const char *text, const char *line, size_t length)
{
    for (const char *at = text; (at = memmem(at, strlen(at), line, length)); at++)
        if (at == text || at[-1] == '\n')
            return true;
    return false;
}

/* Adds to rank 0's messages those of another rank that are news. */
static void take_messages(unsigned rank, FILE *heard, char *const *heard_text)
{
    size_t size;
    char *text = job.transport->receive(rank, &size);
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        int length = (int)(end + 1 - line);
        if (heard && fflush(heard) == 0 && has_line(*heard_text, line, (size_t)length))
            continue;
        (void)fprintf(stderr, "rank %u: %.*s", rank, length, line);
        if (heard)
            (void)fprintf(heard, "%.*s", length, line);
    }
    free(text);
}

static void share_messages(void)
{
    bool has_any = job.true_stderr && fflush(stderr) == 0;
    const char *own = has_any ? job.held + job.told : "";
    if (job.rank > 0) {
        job.transport->send(own, strlen(own));
        job.told = job.held_size;
        return;
    }
    char *text = NULL;
    size_t size;
    FILE *heard = open_memstream(&text, &size);
    if (heard)
        (void)fputs(own, heard);
    for (unsigned rank = 1; rank < job.count; rank++)
        take_messages(rank, heard, &text);
    if (heard)
        (void)fclose(heard);
    free(text);
    if (job.true_stderr && fflush(stderr) == 0)
        (void)fputs(job.held + job.told, job.true_stderr);
    job.told = job.held_size;
}

static void end_meetings(void)
{
    job.next = MEETING_NONE;
    if (!job.true_stderr)
        return;
    (void)fclose(stderr);
    free(job.held);
    stderr = job.true_stderr;
    job.true_stderr = NULL;
}

static bool meet_to_start(bool is_ready, bool will_gather)
{
    share_messages();
    bool are_all = job.transport->holds_for_all(is_ready);
    bool all_gather = job.transport->holds_for_all(will_gather);
    bool none_gather = job.transport->holds_for_all(!will_gather);
    job.next = MEETING_TO_GATHER;
    if (!are_all || !all_gather)
        end_meetings();
    if (are_all && !all_gather && !none_gather && job.rank == 0)
        complain("the ranks were given different options");
    return are_all && (all_gather || none_gather);
}

bool ranks_are_ready(bool will_gather)
{
    return job.next != MEETING_TO_START || meet_to_start(true, will_gather);
}

/* Nothing stands for no profile. */
static void send_profile(sd3_profile *profile)
{
    char *saved = NULL;
    size_t size = 0;
    FILE *memory = profile ? open_memstream(&saved, &size) : NULL;
    sd3_status status = memory ? sd3_save_profile(profile, memory) : SD3_E_MEMORY;
    if (memory && fclose(memory) != 0)
        status = SD3_E_MEMORY;
    if (profile && status)
        complain("cannot send its profile: %s", sd3_status_text(status));
    sd3_profile_destroy(profile);
    share_messages();
    job.transport->send(saved, status ? 0 : size);
    free(saved);
}

/* NULL if the rank has none, or it is not `wanted`. */
static sd3_profile *receive_profile(unsigned rank, const char *name, bool is_wanted)
{
    size_t size;
    char *saved = job.transport->receive(rank, &size);
    FILE *memory = size && is_wanted ? fmemopen(saved, size, "r") : NULL;
    sd3_profile *profile = NULL;
    sd3_problem problem;
    if (memory && sd3_load_profile(memory, name, &profile, &problem) != SD3_OK)
        complain("%s", problem.text);
    if (is_wanted && !profile)
        complain("the shard of %s is missing", name);
    if (memory)
        (void)fclose(memory);
    free(saved);
    return profile;
}

bool ranks_gather(sd3_profile **profile, bool keeps_own)
{
    if (job.next != MEETING_TO_GATHER)
        return true;
    if (job.rank > 0) {
        send_profile(*profile);
        *profile = NULL;
        end_meetings();
        return true;
    }
    share_messages();
    end_meetings();
    bool has_all = !keeps_own;
    for (unsigned rank = 1; rank < job.count; rank++) {
        char name[32];
        (void)snprintf(name, sizeof name, "rank %u", rank);
        sd3_profile *part = receive_profile(rank, name, *profile && !keeps_own);
        has_all &= part && add_shards(profile, "rank 0", part, name);
    }
    return has_all;
}

int ranks_leave(int status)
{
    if (!job.transport)
        return status;
    if (job.next == MEETING_TO_START)
        meet_to_start(false, false);
    ranks_gather(&(sd3_profile *){NULL}, true);
    (void)fflush(stdout);
    job.transport->finish();
    return job.rank == 0 ? status : EXIT_SUCCESS;
}
