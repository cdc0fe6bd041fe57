/* Lets Ctrl-C stop a library call that cannot be interrupted, by making it in a child process. */
#ifndef RS_APART_H
#define RS_APART_H
#include "base/status.h"

#include <stddef.h>

typedef struct {
    void *start; /* NULL for a result that is not wanted. */
    size_t bytes;
} rs_region;

/* Runs `task`, which must not use OpenMP, and keeps only what it writes in the `count` regions of `results`.
 * Returns its status, or RS_CANCELLED or RS_NO_MEMORY. */
rs_status rs_run_apart(rs_status (*task)(void *), void *context, const rs_region *results, size_t count);
#endif
