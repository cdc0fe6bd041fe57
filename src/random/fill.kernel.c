#include "random/bits.h"

#include "base/simd.h"

static void run(rs_random random, bool normal, double *out) {
    enum { PAIRS = RS_FILL_RUN / 2 };
    double first[PAIRS];
    double second[PAIRS];
    for (uint32_t i = 0; i < PAIRS; i++) {
        rs_bits drawn = rs_bits_at(&random, random.position + i);
        first[i] = rs_bits_unit(drawn.first);
        second[i] = rs_bits_unit(drawn.second);
    }
    /* Box and Muller's method. */
    for (size_t i = 0; i < PAIRS && normal; i += VD) {
        vd complement = 1 - vd_load(first + i);
        vd radius = vd_sqrt(-2 * RS_SLEEF_CALL(log, u10, complement));
        vd turn = 2 * vd_load(second + i);
        vd_store(first + i, radius * RS_SLEEF_CALL(cospi, u05, turn));
        vd_store(second + i, radius * RS_SLEEF_CALL(sinpi, u05, turn));
    }
    for (size_t i = 0; i < PAIRS; i++) {
        out[2 * i] = first[i];
        out[2 * i + 1] = second[i];
    }
}

const rs_fill_kernel RS_KERNEL(rs_fill_kernels) = {run};
