/* A pool of threads that trains several networks at once, as many as memory allows. */
#include "network/pool.h"

#include "base/threads.h"

#include <glib.h>
#include <omp.h>

struct rs_pool {
    rs_thread_budget budget;
    GAsyncQueue *waiting, *finished;
    GThread *workers[RS_MAX_THREADS];
    int started;
    double memory;
};

/* The pool itself, in the queue, tells a worker to end. */
static void *work(void *context) {
    rs_pool *pool = context;
    omp_set_num_threads(1); /* Only rs_budget_run may take more. */
    for (void *run; (run = g_async_queue_pop(pool->waiting)) != pool;) {
        rs_run_train(run, &pool->budget);
        atomic_fetch_sub(&pool->budget.unfinished, 1);
        g_async_queue_push(pool->finished, run);
    }
    return NULL;
}

static bool start_worker(rs_pool *pool) {
    GThread *worker = g_thread_try_new("pool", work, pool, NULL);
    if (worker)
        pool->workers[pool->started++] = worker;
    return worker != NULL;
}

rs_pool *rs_pool_new(int threads) {
    rs_pool *pool = g_try_new0(rs_pool, 1);
    if (!pool)
        return NULL;
    /* While this thread keeps idle OpenMP threads, OpenMP thinks the cores oversubscribed, and sleeps at every barrier.
     */
    omp_pause_resource_all(omp_pause_soft);
    pool->budget.threads = MIN(threads, RS_MAX_THREADS);
    pool->budget.concurrent = pool->budget.threads;
    pool->memory = rs_memory_available();
    pool->waiting = g_async_queue_new();
    pool->finished = g_async_queue_new();
    if (start_worker(pool))
        return pool;
    rs_pool_free(pool);
    return NULL;
}

void rs_pool_submit(rs_pool *pool, rs_training_run *run) {
    double fitting = 0.75 * pool->memory / rs_run_bytes(run);
    if (fitting < pool->budget.concurrent)
        pool->budget.concurrent = MAX(pool->started, (int)fitting);
    int unfinished = atomic_fetch_add(&pool->budget.unfinished, 1) + 1;
    if (pool->started < unfinished && pool->started < pool->budget.concurrent)
        start_worker(pool); /* If it cannot start, the others do its share. */
    g_async_queue_push(pool->waiting, run);
}

rs_training_run *rs_pool_wait(rs_pool *pool, double seconds) {
    return g_async_queue_timeout_pop(pool->finished, (guint64)(seconds * G_USEC_PER_SEC));
}

void rs_pool_free(rs_pool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->budget.stopped, true);
    for (int i = 0; i < pool->started; i++)
        g_async_queue_push(pool->waiting, pool);
    for (int i = 0; i < pool->started; i++)
        g_thread_join(pool->workers[i]);
    g_async_queue_unref(pool->waiting);
    g_async_queue_unref(pool->finished);
    g_free(pool);
}
