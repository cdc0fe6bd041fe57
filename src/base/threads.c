#include "base/threads.h"

#include <cblas.h>
#include <omp.h>
#include <stdatomic.h>

static int thread_count = 1;
static atomic_bool cancel_flag;

void rs_set_threads(int count) {
    thread_count = count > 0 ? count : omp_get_num_procs();
    omp_set_num_threads(thread_count);
    openblas_set_num_threads(1);
}

int rs_threads(void) { return thread_count; }

void rs_set_cancelled(bool cancelled) { atomic_store(&cancel_flag, cancelled); }

bool rs_cancelled(void) { return atomic_load_explicit(&cancel_flag, memory_order_relaxed); }

rs_status rs_cancel_status(void) { return rs_cancelled() ? RS_CANCELLED : RS_OK; }
