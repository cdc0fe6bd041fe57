/* The threads that may share one network's work. No bit of the result depends on how many there are. */
#ifndef RS_THREAD_BUDGET_H
#define RS_THREAD_BUDGET_H
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int threads;
    atomic_int unfinished, concurrent; /* networks, and how many may train at once */
    atomic_bool stopped;
} rs_thread_budget;

static inline bool rs_budget_stopped(const rs_thread_budget *budget) {
    return atomic_load_explicit(&budget->stopped, memory_order_relaxed);
}

/* The threads that each network may use now. It grows as a series runs out of networks. */
static inline int rs_threads_per_network(const rs_thread_budget *budget) {
    int unfinished = budget->unfinished, concurrent = budget->concurrent; /* Each may change between two readings. */
    int running = unfinished < concurrent ? unfinished : concurrent;
    return running > 1 ? budget->threads / running : budget->threads;
}

typedef void (*rs_budget_task)(const void *context, size_t index);

void rs_budget_share(const rs_thread_budget *budget, int threads, rs_budget_task task, const void *context,
                     size_t count);

/* Runs the tasks from 0 to count - 1, on the network's threads if `shared`. */
static inline void rs_budget_run(const rs_thread_budget *budget, bool shared, rs_budget_task task, const void *context,
                                 size_t count) {
    int threads = shared && count > 1 ? rs_threads_per_network(budget) : 1;
    if (threads > 1) /* Entering a parallel region costs as much as a small network's whole pass. */
        rs_budget_share(budget, threads, task, context, count);
    for (size_t i = 0; threads <= 1 && i < count && !rs_budget_stopped(budget); i++)
        task(context, i);
}
#endif
