#include "network/pool.h"

#include <glib.h>
#include <omp.h>

struct rs_pool {
    rs_crew crew;
    GThreadPool *workers;
    GAsyncQueue *finished;
    double memory;
};

static void work(void *job, void *context) {
    rs_pool *pool = context;
    omp_set_num_threads(1); /* Only the crew's loops may take more. */
    rs_job_run(job, &pool->crew);
    atomic_fetch_sub(&pool->crew.unfinished, 1);
    g_async_queue_push(pool->finished, job);
}

rs_pool *rs_pool_new(int threads) {
    rs_pool *pool = g_try_new0(rs_pool, 1);
    if (!pool)
        return NULL;
    /* While this thread keeps an idle team, OpenMP thinks the cores oversubscribed, and sleeps at every barrier. */
    omp_pause_resource_all(omp_pause_soft);
    pool->crew.threads = threads;
    pool->crew.side_by_side = threads;
    pool->memory = rs_memory_available();
    pool->finished = g_async_queue_new();
    GError *error = NULL;
    pool->workers = g_thread_pool_new(work, pool, threads, true, &error);
    if (!error)
        return pool;
    g_error_free(error);
    rs_pool_free(pool);
    return NULL;
}

void rs_pool_submit(rs_pool *pool, rs_job *job) {
    double room = 0.75 * pool->memory / rs_job_bytes(job);
    if (room < pool->crew.side_by_side) {
        pool->crew.side_by_side = room < 1 ? 1 : (int)room;
        g_thread_pool_set_max_threads(pool->workers, pool->crew.side_by_side, NULL);
    }
    atomic_fetch_add(&pool->crew.unfinished, 1);
    g_thread_pool_push(pool->workers, job, NULL);
}

rs_job *rs_pool_wait(rs_pool *pool, double seconds) {
    return g_async_queue_timeout_pop(pool->finished, (guint64)(seconds * G_USEC_PER_SEC));
}

void rs_pool_free(rs_pool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->crew.stopped, true);
    if (pool->workers)
        g_thread_pool_free(pool->workers, false, true);
    g_async_queue_unref(pool->finished);
    g_free(pool);
}
