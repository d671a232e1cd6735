#include "engine/points/pool.h"

#include "engine/points/placement.h"

#include <signal.h>
#include <stdlib.h>

enum {
    QUEUE_BATCHES = 64,
    /* Waking a thread and moving a shard between cores both cost more than one batch does. */
    BATCHES_TO_WAKE = 8,
    BATCHES_A_TURN = 16
};

struct batch {
    size_t count;
    struct op ops[BATCH_OPS];
};

struct job {
    _Alignas(64) struct shard shard;
    struct batch own; /* The shard's part of a batch. */
    struct pool *pool;
    uint64_t done; /* Batches that the shard has run. */
    bool busy;
};

/* The lock guards `submitted`, `status`, `stopping`, and each job's `done` and `busy`. */
struct pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    pthread_cond_t has_progress;
    uint64_t submitted;
    sd3_status status;
    bool stopping;

    struct batch *queue;
    size_t queue_length;
    struct job *jobs;
    unsigned job_count;
    pthread_t *threads;
    unsigned thread_count;
};

static void run_batch(struct pool *pool, struct job *job, const struct batch *batch)
{
    uint8_t shard = (uint8_t)(job - pool->jobs);
    struct op *own = job->own.ops;
    for (const struct op *op = batch->ops, *end = op + batch->count; op < end; op++) {
        uint8_t owner = op->shard;
        *own = *op;
        own += (owner == shard) | (owner == EVERY_SHARD);
    }
    sd3i_shard_run(&job->shard, job->own.ops, (size_t)(own - job->own.ops));
}

/* Runs some of a shard's backlog. The lock is held before and after, but not meanwhile. */
static void take_turn(struct pool *pool, struct job *job)
{
    uint64_t from = job->done, to = min_u64(pool->submitted, from + BATCHES_A_TURN);
    job->busy = true;
    pthread_mutex_unlock(&pool->lock);
    for (uint64_t i = from; i < to; i++)
        run_batch(pool, job, &pool->queue[i % QUEUE_BATCHES]);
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
        if (job->busy || pool->submitted - job->done < backlog)
            continue;
        if (job == home)
            return job;
        if (!chosen || job->done < chosen->done)
            chosen = job;
    }
    return chosen;
}

static void *work(void *argument)
{
    struct job *home = argument;
    struct pool *pool = home->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        struct job *job = choose_job(pool, home, BATCHES_TO_WAKE);
        if (job)
            take_turn(pool, job);
        else
            pthread_cond_wait(&pool->has_work, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static uint64_t longest_backlog(const struct pool *pool)
{
    uint64_t longest = 0;
    for (unsigned i = 0; i < pool->job_count; i++)
        longest = max_u64(longest, pool->submitted - pool->jobs[i].done);
    return longest;
}

/* The caller works, or waits for the others, until no shard is more than `backlog` behind. */
static void help_until(struct pool *pool, uint64_t backlog)
{
    while (longest_backlog(pool) > backlog) {
        struct job *job = choose_job(pool, &pool->jobs[0], backlog + 1);
        if (!job)
            job = choose_job(pool, &pool->jobs[0], BATCHES_TO_WAKE);
        if (job)
            take_turn(pool, job);
        else
            pthread_cond_wait(&pool->has_progress, &pool->lock);
    }
}

struct op *sd3i_pool_batch(struct pool *pool)
{
    return pool->queue[pool->submitted % pool->queue_length].ops;
}

sd3_status sd3i_pool_submit(struct pool *pool, size_t count)
{
    if (pool->job_count == 1) {
        sd3i_shard_run(&pool->jobs[0].shard, pool->queue[0].ops, count);
        return pool->jobs[0].shard.records.status;
    }
    pool->queue[pool->submitted % QUEUE_BATCHES].count = count;
    pthread_mutex_lock(&pool->lock);
    if (++pool->submitted % BATCHES_TO_WAKE == 0)
        pthread_cond_broadcast(&pool->has_work);
    help_until(pool, QUEUE_BATCHES - 1);
    sd3_status status = pool->status;
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void sd3i_pool_collect(struct pool *pool, struct records *records)
{
    pthread_mutex_lock(&pool->lock);
    help_until(pool, 0);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->job_count; i++)
        sd3i_records_merge(records, &pool->jobs[i].shard.records);
}

/* The threads block every signal, so that the embedder's handlers run where it expects them. */
static sd3_status start_threads(struct pool *pool)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->thread_count < pool->job_count - 1 &&
           pthread_create(&pool->threads[pool->thread_count], NULL, work,
                          &pool->jobs[pool->thread_count + 1]) == 0)
        pool->thread_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (pool->thread_count < pool->job_count - 1)
        return SD3_E_THREAD;
    sd3i_place_threads(pool->threads, pool->thread_count);
    return SD3_OK;
}

static sd3_status equip(struct pool *pool, unsigned jobs)
{
    pool->queue_length = jobs > 1 ? QUEUE_BATCHES : 1;
    pool->queue = malloc(pool->queue_length * sizeof *pool->queue);
    pool->jobs = aligned_alloc(_Alignof(struct job), jobs * sizeof *pool->jobs);
    pool->threads = calloc(jobs, sizeof *pool->threads);
    if (!pool->queue || !pool->jobs || !pool->threads)
        return SD3_E_MEMORY;
    while (pool->job_count < jobs) {
        struct job *job = &pool->jobs[pool->job_count++];
        job->pool = pool;
        job->done = 0;
        job->busy = false;
        if (!sd3i_shard_init(&job->shard))
            return SD3_E_MEMORY;
    }
    return jobs > 1 ? start_threads(pool) : SD3_OK;
}

sd3_status sd3i_pool_create(unsigned jobs, struct pool **pool)
{
    *pool = malloc(sizeof **pool);
    if (!*pool)
        return SD3_E_MEMORY;
    **pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                           .has_work = PTHREAD_COND_INITIALIZER,
                           .has_progress = PTHREAD_COND_INITIALIZER};
    sd3_status status = equip(*pool, jobs);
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
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);

    for (unsigned i = 0; i < pool->job_count; i++)
        sd3i_shard_destroy(&pool->jobs[i].shard);
    pthread_cond_destroy(&pool->has_progress);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    free(pool->threads);
    free(pool->jobs);
    free(pool->queue);
    free(pool);
}
