/* The measures that stream tiles of distances and store no RDM. Both fail with RS_NO_MEMORY or RS_CANCELLED. */
#ifndef RS_STREAMED_H
#define RS_STREAMED_H
#include "similarity/pairing.h"

/* An inner product of two RDMs: that of their centred distances, less `rows` times that of the centred distances' row
 * sums, plus `means` times the product of their means. */
typedef struct {
    double rows, means;
    const double *bandwidths; /* If not NULL, each member's distances first pass through a Gaussian of that width. */
} rs_inner_product;

/* The cosine of each pair under that product; undefined for an RDM whose length is only round-off. One pass.
 * Unless they are NULL, `means` and `lengths` get each member's mean distance and its length, which is then 0. */
rs_status rs_score_cosines(const rs_pairing *pairing, rs_inner_product product, double *scores, double *means,
                           double *lengths);

/* 1 - mean(|u - c v| / (u + c v)), with c = sum u / sum v if `scaled`, or else 1. Undefined for an RDM that is all 0
 * or has a negative distance. Two passes. */
rs_status rs_score_churchland(const rs_pairing *pairing, bool scaled, double *scores);
#endif
