/* The one matrix product behind training. Each element is a chain of FMAs in the order of depth. */
#ifndef RS_PRODUCT_H
#define RS_PRODUCT_H
#include "base/isa.h"

#include <stdbool.h>
#include <stddef.h>

/* out[i][j] = the sum over k of scalars[i][k] * vectors[k][j]. Steps count elements.
 * `cols` elements must fill a whole number of 64-byte lines. */
typedef struct {
    size_t rows, depth, cols;
    const void *scalars;
    size_t row_step, depth_step;
    const void *vectors;
    size_t vector_step;
    void *out;
    size_t out_step;
    bool add; /* The chain starts from `out`, not from zero. */
} rs_product;

/* weights[k][j] += before[k] errors[j], and then ahead[j] = the sum over k of states[k] weights[k][j]. */
typedef struct {
    size_t depth, cols;
    float *weights, *ahead;
    const float *before, *errors, *states;
} rs_step_ahead;

typedef struct {
    void (*floats)(const rs_product *product);
    void (*doubles)(const rs_product *product);

    /* Each element is a vector of floats, with one network in each lane. Any `cols`. */
    void (*lanes)(const rs_product *product);

    void (*step_ahead)(const rs_step_ahead *step);
} rs_product_kernel;
RS_DECLARE_KERNELS(rs_product_kernel, rs_multiply)
#endif
