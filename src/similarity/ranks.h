/* Sorting and ranking, with ties up to round-off. Values must not be NaN. */
#ifndef RS_RANKS_H
#define RS_RANKS_H
#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

enum { RS_MOST_RANKED = INT32_MAX };

typedef struct __attribute__((packed, aligned(4))) {
    double value;
    uint32_t index;
} rs_ranked;

/* Puts up to RS_MOST_RANKED values, with their indices, in ascending order; equal ones keep theirs.
 * Fails with RS_NO_MEMORY or RS_CANCELLED. */
rs_status rs_sort(const double *values, size_t count, rs_ranked *sorted);

/* The end of the run that ties with sorted[start]. Each is measured from the first, so near values do not chain. */
static inline size_t rs_tie_end(const rs_ranked *sorted, size_t count, size_t start, double tolerance) {
    size_t end = start + 1;
    while (end < count && sorted[end].value <= sorted[start].value + tolerance)
        end++;
    return end;
}

/* Finds the values that would stand at `place` and, if there is one, after it, in ascending order. */
rs_status rs_select(const double *values, size_t count, size_t place, double found[2]);

/* Ranks from 1; values within `tolerance` share the mean of theirs. `ranks` may be `values`. Fails as rs_sort does. */
rs_status rs_rank(const double *values, size_t count, double tolerance, double *ranks);
#endif
