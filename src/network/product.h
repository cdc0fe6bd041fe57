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

typedef struct {
    void (*floats)(const rs_product *product);
    void (*doubles)(const rs_product *product);

    /* Each element is a vector of floats, with one network in each lane. Any `cols`. */
    void (*lanes)(const rs_product *product);
} rs_product_kernel;
RS_DECLARE_KERNELS(rs_product_kernel, rs_multiply)
#endif
