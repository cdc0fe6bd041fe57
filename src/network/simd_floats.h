/* Functions of vectors of floats, for training in single precision. Each gives the same bits on every instruction set.
 */
#ifndef RS_SIMD_FLOATS_H
#define RS_SIMD_FLOATS_H
#include "base/simd.h"

typedef int32_t vf_bits __attribute__((vector_size(RS_VECTOR_BYTES))); /* What comparing two vf gives. */

RS_INLINE vf vf_select(vf_bits where, vf yes, vf no) { return (vf)((where & (vf_bits)yes) | (~where & (vf_bits)no)); }
RS_INLINE vf vf_abs(vf x) { return (vf)((vf_bits)x & INT32_MAX); }

/* Zero where a < b, and otherwise x. */
RS_INLINE vf vf_unless_less(vf x, vf a, vf b) { return (vf)(~(a < b) & (vf_bits)x); }
RS_INLINE vd vd_unless_less(vd x, vd a, vd b) { return (vd)(~(vmask)(a < b) & (vmask)x); }

/* Zero where x is so small that a product of two such numbers could be subnormal, and so slow. */
RS_INLINE vf vf_flushed(vf x) { return vf_unless_less(x, vf_abs(x), vf_all(0x1p-60F)); }

/* The greater and the lesser are `b` if either is NaN. */
#ifdef RS_X86
RS_INLINE vf vf_max(vf a, vf b) { return RS_X86(max_ps)(a, b); }
RS_INLINE vf vf_min(vf a, vf b) { return RS_X86(min_ps)(a, b); }
RS_INLINE vf vf_sqrt(vf x) { return RS_X86(sqrt_ps)(x); }
#else
RS_INLINE vf vf_max(vf a, vf b) { return vf_select(a > b, a, b); }
RS_INLINE vf vf_min(vf a, vf b) { return vf_select(a < b, a, b); }
RS_INLINE vf vf_sqrt(vf x) { return vsqrtq_f32(x); }
#endif

RS_INLINE vf vf_log(vf x) { return RS_SLEEF_FLOATS(log, u35)(x); }

/* e^x = power (1 + rest), for x held within 40 of zero. With x = n log 2 + r, `power` is 2^n and `rest` is the Taylor
 * series of e^r - 1. It is inline because a call to SLEEF would cost a tiny network as much as its weights do. */
RS_INLINE vf vf_exp_parts(vf x, vf *power) {
    const float rounder = 0x1.8p23F + 127; /* Adding it leaves n, with an exponent's bias, in the last bits. */
    x = vf_min(vf_all(40), vf_max(vf_all(-40), x));
    vf rounded = vf_fma(x, vf_all((float)M_LOG2E), vf_all(rounder)), n = rounded - rounder;
    vf r = vf_fma(n, vf_all((float)((float)M_LN2 - M_LN2)), vf_fma(n, vf_all(-(float)M_LN2), x));
    vf series = vf_fma(r, vf_all(1.0F / 5040), vf_all(1.0F / 720));
    series = vf_fma(r, vf_fma(r, series, vf_all(1.0F / 120)), vf_all(1.0F / 24));
    series = vf_fma(r, vf_fma(r, series, vf_all(1.0F / 6)), vf_all(0.5F));
    typedef uint32_t unsigned_bits __attribute__((vector_size(RS_VECTOR_BYTES)));
    *power = (vf)((unsigned_bits)rounded << 23);
    return vf_fma(r * r, series, r);
}

RS_INLINE vf vf_exp(vf x) {
    vf power, rest = vf_exp_parts(x, &power);
    return vf_fma(power, rest, power);
}

/* By e^2x - 1, which keeps the digits of a small x. */
RS_INLINE vf vf_tanh(vf x) {
    vf power, rest = vf_exp_parts(x + x, &power), above_one = vf_fma(power, rest, power - 1);
    return above_one / (above_one + 2);
}
#endif
