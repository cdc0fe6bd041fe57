/* Shares one network's tasks among its part of the threads; rs_each would take them all. */
#include "network/thread_budget.h"

#include "base/threads.h"

#include <omp.h>

/* Each thread starts on the same run of tasks every time, whose numbers are then in its cache. Then it helps the
 * others, so that none waits for a slower core. */
void rs_budget_share(const rs_thread_budget *budget, int threads, rs_budget_task task, const void *context,
                     size_t count) {
    struct {
        _Alignas(64) atomic_size_t next;
        size_t end;
    } runs[RS_MAX_THREADS];
    for (int t = 0; t < threads; t++) {
        atomic_init(&runs[t].next, count * t / threads);
        runs[t].end = count * (t + 1) / threads;
    }
#pragma omp parallel num_threads(threads)
    for (int t = omp_get_thread_num(), left = threads; left > 0; left--, t = (t + 1) % threads)
        for (size_t i; runs[t].next < runs[t].end && !rs_budget_stopped(budget) && (i = runs[t].next++) < runs[t].end;)
            task(context, i);
}
