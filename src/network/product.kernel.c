/* The matrix product of training, in single and in double precision, and for several networks at once. */
#include "network/product.h"

#include "base/simd.h"
#include "base/sizes.h"

#define UNROLLED _Pragma("GCC unroll 16")

enum { LOOK_AHEAD = 16, ROW_VECTORS = 12, MOST_SUMS = 24 };

#define REAL float
#define VECTOR vf
#define WIDTH VF
#define MAX_ROWS (RS_REGISTERS == 32 ? 9 : 6)
#define MAX_VECTORS (RS_REGISTERS == 32 ? 4 : 2)
#include "network/product_body.h"

#define REAL double
#define VECTOR vd
#define WIDTH VD
#define MAX_ROWS 6
#define MAX_VECTORS (RS_REGISTERS == 32 ? 4 : 2)
#include "network/product_body.h"

typedef vf lanes;
RS_INLINE lanes lanes_load(const lanes *from) { return *from; }
RS_INLINE void lanes_store(lanes *to, lanes x) { *to = x; }
RS_INLINE lanes lanes_all(lanes x) { return x; }
RS_INLINE lanes lanes_fma(lanes a, lanes b, lanes c) { return vf_fma(a, b, c); }

#define REAL lanes
#define VECTOR lanes
#define WIDTH 1
#define MAX_ROWS 8
#define MAX_VECTORS (RS_REGISTERS == 32 ? 2 : 1)
#include "network/product_body.h"

enum { AHEAD_VECTORS = RS_REGISTERS == 32 ? ROW_VECTORS : ROW_VECTORS / 2 };

RS_INLINE void step_strip(const rs_step_ahead *s, size_t col, const int vectors) {
    vf errors[AHEAD_VECTORS], sums[AHEAD_VECTORS] = {0};
    UNROLLED for (int j = 0; j < vectors; j++) { errors[j] = vf_load(s->errors + col + j * VF); }
    for (size_t k = 0; k < s->depth; k++) {
        float *row = s->weights + k * s->cols + col;
        vf before = vf_all(s->before[k]), state = vf_all(s->states[k]);
        UNROLLED for (int j = 0; j < vectors; j++) {
            vf weights = vf_fma(before, errors[j], vf_load(row + j * VF));
            vf_store(row + j * VF, weights);
            sums[j] = vf_fma(state, weights, sums[j]);
        }
    }
    UNROLLED for (int j = 0; j < vectors; j++) { vf_store(s->ahead + col + j * VF, sums[j]); }
}

static void step_ahead(const rs_step_ahead *given) {
    const rs_step_ahead s = *given;
    for (size_t col = 0; col < s.cols; col += (size_t)AHEAD_VECTORS * VF) {
        UNROLLED for (int vectors = 1; vectors <= AHEAD_VECTORS; vectors++) {
            if (rs_min(AHEAD_VECTORS, (s.cols - col) / VF) == (size_t)vectors)
                step_strip(&s, col, vectors);
        }
    }
}

const rs_product_kernel RS_KERNEL(rs_multiply) = {vf_product, vd_product, lanes_product, step_ahead};
