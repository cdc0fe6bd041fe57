/* Addresses in an RDM, which lists the pairs of n points as the upper triangle, row by row. */
#ifndef RS_STATISTICS_PAIRS_H
#define RS_STATISTICS_PAIRS_H
#include <stddef.h>

static inline size_t rs_pair_total(size_t n) { return n * (n - 1) / 2; }

/* For i < j. */
static inline size_t rs_pair_at(size_t n, size_t i, size_t j) { return i * (2 * n - i - 1) / 2 + j - i - 1; }

/* All n dissimilarities of point i, with 0 for itself. */
static inline void rs_pair_row(const double *rdm, size_t n, size_t i, double *row) {
    for (size_t j = 0; j < i; j++)
        row[j] = rdm[rs_pair_at(n, j, i)];
    row[i] = 0;
    for (size_t j = i + 1; j < n; j++)
        row[j] = rdm[rs_pair_at(n, i, j)];
}
#endif
