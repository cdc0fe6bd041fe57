/* The loops of backpropagation, for each kind of element. */
#include "network/arithmetic.h"

#include "base/memory.h"
#include "network/simd_floats.h"

RS_INLINE void vd_activate(const rs_activation *f, double *sums, size_t count) { f->apply(sums, count); }
RS_INLINE void vf_activate(const rs_activation *f, float *sums, size_t count) { f->apply_floats(sums, count); }

RS_INLINE void vd_times_derivative(const rs_activation *f, const double *states, double *errors, size_t count) {
    f->times_derivative(states, errors, count);
}
RS_INLINE void vf_times_derivative(const rs_activation *f, const float *states, float *errors, size_t count) {
    f->times_derivative_floats(states, errors, count);
}

RS_INLINE void vd_add_to(double *totals, vd x) { vd_store(totals, vd_load(totals) + x); }
RS_INLINE void vf_add_to(double *totals, vf x) {
    vd_add_to(totals, vd_half_of(x, 0));
    vd_add_to(totals + VD, vd_half_of(x, 1));
}

#define KIND doubles
#define REAL double
#define VECTOR vd
#define WIDTH VD
#define IN_LANES 0
#include "network/arithmetic_body.h"

#define KIND floats
#define REAL float
#define VECTOR vf
#define WIDTH VF
#define IN_LANES 0
#include "network/arithmetic_body.h"

#define KIND lanes
#define REAL float
#define VECTOR vf
#define WIDTH VF
#define IN_LANES 1
#include "network/arithmetic_body.h"

#define FUNCTIONS(kind)                                                                                                \
    kind##_round, kind##_read, kind##_add, kind##_look_up, kind##_add_by_code, kind##_activate,                        \
        kind##_times_derivative, kind##_score, kind##_transpose, kind##_times_transpose, kind##_import, kind##_export

const rs_arithmetic_kernel RS_KERNEL(rs_arithmetics) = {{1, sizeof(double), RS_LINE, FUNCTIONS(doubles)},
                                                        {1, sizeof(float), RS_LANES, FUNCTIONS(floats)},
                                                        {VF, sizeof(vf), 1, FUNCTIONS(lanes)}};
