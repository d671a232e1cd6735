#include "engine/points/pool.h"

#include "resources/account.h"
#include "resources/threads.h"
#include "resources/workers.h"

enum {
    QUEUE_BATCHES = 32,
    /* Waking a thread and moving a shard between cores both cost more than one batch does. */
    BATCHES_TO_WAKE = 4,
    BATCHES_A_TURN = 8
};

struct batch {
    size_t count;
    struct op ops[BATCH_OPS + OUTBOX_BYTES_AHEAD / sizeof(struct op)];
};

_Static_assert(OUTBOX_BYTES_AHEAD / sizeof(struct op) > OPS_READ_AHEAD, "a shard may read ahead");

struct job {
    _Alignas(64) struct shard shard;
    _Alignas(64) struct pool *pool;
    struct batch *queue;
    uint64_t submitted; /* Batches, ever. */
    uint64_t done;
    bool busy;
};

/* The lock guards `status`, `stopping`, `sleepers`, and each job's `submitted`,
   `done` and `busy`. */
struct pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    pthread_cond_t has_progress;
    sd3_status status;
    bool stopping;
    unsigned sleepers;

    struct job *jobs;
    unsigned job_count;
    struct workers workers;
    struct account *account;
};

static uint64_t backlog_of(const struct job *job)
{
    return job->submitted - job->done;
}

/* Runs some of a shard's backlog. The lock is held before and after, but not meanwhile. */
static void take_turn(struct pool *pool, struct job *job)
{
    uint64_t from = job->done, to = min_u64(job->submitted, from + BATCHES_A_TURN);
    job->busy = true;
    pthread_mutex_unlock(&pool->lock);
    for (uint64_t i = from; i < to; i++)
        sd3i_shard_run(&job->shard, job->queue[i % QUEUE_BATCHES].ops,
                       job->queue[i % QUEUE_BATCHES].count);
    pthread_mutex_lock(&pool->lock);
    job->busy = false;
    job->done = to;
    if (job->shard.records.status)
        pool->status = job->shard.records.status;
    pthread_cond_signal(&pool->has_progress);
}

/* A free shard with at least `backlog` batches to run: `home`, or else the one furthest behind. */
static struct job *choose_job(struct pool *pool, struct job *home, uint64_t backlog)
{
    struct job *chosen = NULL;
    for (struct job *job = pool->jobs; job < pool->jobs + pool->job_count; job++) {
        if (job->busy || backlog_of(job) < backlog)
            continue;
        if (job == home)
            return job;
        if (!chosen || backlog_of(job) > backlog_of(chosen))
            chosen = job;
    }
    return chosen;
}

static void *work(void *argument)
{
    struct job *home = argument;
    struct pool *pool = home->pool;
    WITH_ACCOUNT(pool->account);
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        struct job *job = choose_job(pool, home, BATCHES_TO_WAKE);
        if (job) {
            take_turn(pool, job);
            continue;
        }
        pool->sleepers++;
        pthread_cond_wait(&pool->has_work, &pool->lock);
        pool->sleepers--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* The caller works, or waits for the others, until a shard is at most `backlog` behind. */
static void help_until(struct pool *pool, struct job *behind, uint64_t backlog)
{
    while (backlog_of(behind) > backlog) {
        struct job *job = choose_job(pool, behind, 1);
        /* A thread that woke to find the caller at its shard would sleep again, and again. */
        bool is_for_sleeper = job && pool->sleepers && backlog_of(job) >= BATCHES_TO_WAKE;
        if (is_for_sleeper)
            pthread_cond_signal(&pool->has_work);
        if (job && !is_for_sleeper)
            take_turn(pool, job);
        else
            pthread_cond_wait(&pool->has_progress, &pool->lock);
    }
}

struct op *sd3i_pool_batch(struct pool *pool, unsigned shard)
{
    struct job *job = &pool->jobs[shard];
    return job->queue[job->submitted % QUEUE_BATCHES].ops;
}

sd3_status sd3i_pool_submit(struct pool *pool, unsigned shard, size_t count)
{
    struct job *job = &pool->jobs[shard];
    if (pool->job_count == 1) {
        sd3i_shard_run(&job->shard, job->queue[0].ops, count);
        return job->shard.records.status;
    }
    if (sd3i_has_lost_threads(pool->account))
        return SD3_E_THREAD;
    job->queue[job->submitted % QUEUE_BATCHES].count = count;
    pthread_mutex_lock(&pool->lock);
    job->submitted++;
    if (!job->busy && backlog_of(job) >= BATCHES_TO_WAKE)
        pthread_cond_signal(&pool->has_work);
    help_until(pool, job, QUEUE_BATCHES - 1);
    sd3_status status = pool->status;
    pthread_mutex_unlock(&pool->lock);
    return status;
}

sd3_status sd3i_pool_finish(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    for (unsigned i = 0; i < pool->job_count; i++)
        help_until(pool, &pool->jobs[i], 0);
    sd3_status status = pool->status;
    pthread_mutex_unlock(&pool->lock);
    return status;
}

struct shard *sd3i_pool_shard(struct pool *pool, unsigned shard)
{
    return &pool->jobs[shard].shard;
}

void sd3i_pool_salvage(struct pool *pool)
{
    sd3i_pool_finish(pool);
    for (unsigned i = 0; i < pool->job_count; i++) {
        struct shard *shard = &pool->jobs[i].shard;
        sd3i_slab_destroy(&shard->slab);
        sd3i_salvage_records(&shard->records, &shard->aside);
    }
}

void sd3i_pool_collect(const struct pool *pool, struct records *records)
{
    for (unsigned i = 0; i < pool->job_count; i++)
        sd3i_records_merge(records, &pool->jobs[i].shard.records);
}

static sd3_status equip(struct pool *pool, unsigned jobs, uint64_t other_shares)
{
    pool->jobs = sd3i_aligned_alloc(_Alignof(struct job), jobs * sizeof *pool->jobs);
    if (!pool->jobs)
        return SD3_E_MEMORY;
    while (pool->job_count < jobs) {
        struct job *job = &pool->jobs[pool->job_count++];
        *job =
            (struct job){.pool = pool,
                         .queue = sd3i_malloc((jobs > 1 ? QUEUE_BATCHES : 1) * sizeof *job->queue)};
        if (!job->queue || !sd3i_shard_init(&job->shard))
            return SD3_E_MEMORY;
        job->shard.upkeep.other_shares = other_shares;
    }
    return sd3i_workers_start(&pool->workers, jobs, work, pool->jobs, sizeof *pool->jobs);
}

sd3_status sd3i_pool_create(unsigned jobs, uint64_t other_shares, struct pool **pool)
{
    *pool = sd3i_malloc(sizeof **pool);
    if (!*pool)
        return SD3_E_MEMORY;
    **pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                           .has_work = PTHREAD_COND_INITIALIZER,
                           .has_progress = PTHREAD_COND_INITIALIZER,
                           .account = sd3i_open_account};
    sd3_status status = equip(*pool, jobs, other_shares);
    if (status) {
        sd3i_pool_destroy(*pool);
        *pool = NULL;
    }
    return status;
}

void sd3i_pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    sd3i_workers_join(&pool->workers);

    for (unsigned i = 0; i < pool->job_count; i++) {
        sd3i_shard_destroy(&pool->jobs[i].shard);
        sd3i_free(pool->jobs[i].queue);
    }
    pthread_cond_destroy(&pool->has_progress);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    sd3i_free(pool->jobs);
    sd3i_free(pool);
}
