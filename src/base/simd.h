/* Vectors for kernel sources: `vd` holds doubles and `vf` floats, as many as the instruction set allows.
 * Every operation here gives the same bits in each lane on every instruction set. */
#ifndef RS_SIMD_H
#define RS_SIMD_H
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "repspace has kernels for x86-64 and aarch64"
#endif
#include "base/elementary.h"

#define RS_PASTE_(a, b) a##_##b
#define RS_PASTE(a, b) RS_PASTE_(a, b)
#define RS_KERNEL(name) RS_PASTE(name, RS_KERNEL_ISA)
#define RS_INLINE static inline __attribute__((always_inline))

#if defined(RS_KERNEL_IS_avx512)
#define RS_VECTOR_BYTES 64
#define RS_REGISTERS 32
#define RS_X86(operation) _mm512_##operation
#define RS_SLEEF(name, error) Sleef_finz_##name##d8_##error##avx512f
#define RS_SLEEF_FLOATS(name, error) Sleef_finz_##name##f16_##error##avx512f
#elif defined(RS_KERNEL_IS_avx2)
#define RS_VECTOR_BYTES 32
#define RS_REGISTERS 16
#define RS_X86(operation) _mm256_##operation
#define RS_SLEEF(name, error) Sleef_finz_##name##d4_##error##avx2
#define RS_SLEEF_FLOATS(name, error) Sleef_finz_##name##f8_##error##avx2
#elif defined(__x86_64__)
#define RS_VECTOR_BYTES 16
#define RS_REGISTERS 16
#define RS_X86(operation) _mm_##operation
#define RS_SLEEF(name, error) Sleef_finz_##name##d2_##error##avx2128
#define RS_SLEEF_FLOATS(name, error) Sleef_finz_##name##f4_##error##avx2128
#else
#define RS_VECTOR_BYTES 16
#define RS_REGISTERS 32
#define RS_SLEEF(name, error) Sleef_finz_##name##d2_##error##advsimd
#define RS_SLEEF_FLOATS(name, error) Sleef_finz_##name##f4_##error##advsimd
#endif

enum { VD = RS_VECTOR_BYTES / sizeof(double), VF = RS_VECTOR_BYTES / sizeof(float) };
typedef double vd __attribute__((vector_size(RS_VECTOR_BYTES)));
typedef float vf __attribute__((vector_size(RS_VECTOR_BYTES)));
typedef int64_t vmask __attribute__((vector_size(RS_VECTOR_BYTES))); /* What comparing two vd gives. */

RS_INLINE vd vd_load(const double *from) {
    vd x;
    memcpy(&x, from, sizeof x);
    return x;
}
RS_INLINE vf vf_load(const float *from) {
    vf x;
    memcpy(&x, from, sizeof x);
    return x;
}
RS_INLINE void vd_store(double *to, vd x) { memcpy(to, &x, sizeof x); }
RS_INLINE void vf_store(float *to, vf x) { memcpy(to, &x, sizeof x); }

/* Between VD floats in memory and a vector of doubles. */
typedef float vf_half __attribute__((vector_size(RS_VECTOR_BYTES / 2)));
RS_INLINE vd vd_load_floats(const float *from) {
    vf_half x;
    memcpy(&x, from, sizeof x);
#if RS_VECTOR_BYTES > 16
    return RS_X86(cvtps_pd)(x); /* GCC would convert it in two halves. */
#else
    return __builtin_convertvector(x, vd);
#endif
}
RS_INLINE void vd_store_floats(float *to, vd x) {
    vf_half narrow = __builtin_convertvector(x, vf_half);
    memcpy(to, &narrow, sizeof narrow);
}

/* The lower (0) or the upper (1) half of some floats, as doubles. */
RS_INLINE vd vd_half_of(vf x, int half) {
#if RS_VECTOR_BYTES == 64
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(x, 1) : _mm512_castps512_ps256(x));
#elif RS_VECTOR_BYTES == 32
    return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(x, 1) : _mm256_castps256_ps128(x));
#else
    return half ? (vd){x[2], x[3]} : (vd){x[0], x[1]};
#endif
}

/* The sum of all lanes of `count` vectors (a power of two), which it overwrites. The upper half of the lanes is added
 * to the lower until one is left, so the bits depend on the number of lanes and not on the vectors' width. */
RS_INLINE double vd_total(vd *vectors, size_t count) {
    for (size_t half = count / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            vectors[i] += vectors[i + half];
    double lanes[VD];
    memcpy(lanes, vectors, sizeof lanes);
    for (size_t half = VD / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes[i] += lanes[i + half];
    return lanes[0];
}

/* The transposes of VD or VF vectors. Each round interleaves the first half of them with the second. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RS_INTERLEAVE_2(n, h) h, h + n
#define RS_INTERLEAVE_4(n, h) RS_INTERLEAVE_2(n, h), RS_INTERLEAVE_2(n, h + 1)
#define RS_INTERLEAVE_8(n, h) RS_INTERLEAVE_4(n, h), RS_INTERLEAVE_4(n, h + 2)
#define RS_INTERLEAVE_16(n, h) RS_INTERLEAVE_8(n, h), RS_INTERLEAVE_8(n, h + 4)
#define RS_DEFINE_TRANSPOSE(type, n)                                                                                   \
    RS_INLINE void type##_transpose(type rows[n]) {                                                                    \
        _Pragma("GCC unroll 4") for (int round = 1; round < n; round *= 2) {                                           \
            type mixed[n];                                                                                             \
            _Pragma("GCC unroll 8") for (int k = 0; k < n / 2; k++) {                                                  \
                mixed[2 * k] = __builtin_shufflevector(rows[k], rows[k + n / 2], RS_INTERLEAVE_##n(n, 0));             \
                mixed[2 * k + 1] = __builtin_shufflevector(rows[k], rows[k + n / 2], RS_INTERLEAVE_##n(n, n / 2));     \
            }                                                                                                          \
            _Pragma("GCC unroll 16") for (int k = 0; k < n; k++) rows[k] = mixed[k];                                   \
        }                                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
#if RS_VECTOR_BYTES == 64
RS_DEFINE_TRANSPOSE(vd, 8)
/* Shuffles within quarters, and of whole quarters, are faster than those that interleave. */
RS_INLINE void vf_transpose(vf rows[16]) {
#pragma GCC unroll 4
    for (vf *r = rows; r < rows + 16; r += 4) {
        vf low[] = {_mm512_unpacklo_ps(r[0], r[1]), _mm512_unpacklo_ps(r[2], r[3])};
        vf high[] = {_mm512_unpackhi_ps(r[0], r[1]), _mm512_unpackhi_ps(r[2], r[3])};
        r[0] = _mm512_shuffle_ps(low[0], low[1], 0x44);
        r[1] = _mm512_shuffle_ps(low[0], low[1], 0xEE);
        r[2] = _mm512_shuffle_ps(high[0], high[1], 0x44);
        r[3] = _mm512_shuffle_ps(high[0], high[1], 0xEE);
    }
#pragma GCC unroll 4
    for (vf *r = rows; r < rows + 4; r++) {
        vf low[] = {_mm512_shuffle_f32x4(r[0], r[4], 0x44), _mm512_shuffle_f32x4(r[8], r[12], 0x44)};
        vf high[] = {_mm512_shuffle_f32x4(r[0], r[4], 0xEE), _mm512_shuffle_f32x4(r[8], r[12], 0xEE)};
        r[0] = _mm512_shuffle_f32x4(low[0], low[1], 0x88);
        r[4] = _mm512_shuffle_f32x4(low[0], low[1], 0xDD);
        r[8] = _mm512_shuffle_f32x4(high[0], high[1], 0x88);
        r[12] = _mm512_shuffle_f32x4(high[0], high[1], 0xDD);
    }
}
#elif RS_VECTOR_BYTES == 32
RS_DEFINE_TRANSPOSE(vd, 4)
RS_DEFINE_TRANSPOSE(vf, 8)
#else
RS_DEFINE_TRANSPOSE(vd, 2)
RS_DEFINE_TRANSPOSE(vf, 4)
#endif

RS_INLINE vd vd_all(double x) { return x - (vd){0}; }
RS_INLINE vf vf_all(float x) { return x - (vf){0}; }

#ifdef RS_X86
RS_INLINE vd vd_fma(vd a, vd b, vd c) { return RS_X86(fmadd_pd)(a, b, c); }
RS_INLINE vf vf_fma(vf a, vf b, vf c) { return RS_X86(fmadd_ps)(a, b, c); }
RS_INLINE vd vd_sqrt(vd x) { return RS_X86(sqrt_pd)(x); }
#else
RS_INLINE vd vd_fma(vd a, vd b, vd c) { return vfmaq_f64(c, a, b); }
RS_INLINE vf vf_fma(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
RS_INLINE vd vd_sqrt(vd x) { return vsqrtq_f64(x); }
#endif

/* Of the values less `origin`, or of the squares of those, in 16 lanes whatever the width of the vectors. */
RS_INLINE double vd_sum_about(const double *values, size_t count, double origin, bool squared) {
    enum { LANES = 16 };
    vd sums[LANES / VD] = {0};
    size_t k = 0;
    for (; k + LANES <= count; k += LANES)
#pragma GCC unroll 8
        for (int v = 0; v < LANES / VD; v++) {
            vd x = vd_load(values + k + v * VD) - origin;
            sums[v] = squared ? vd_fma(x, x, sums[v]) : sums[v] + x;
        }
    double sum = k > 0 ? vd_total(sums, LANES / VD) : 0;
    for (; k < count; k++)
        sum += (values[k] - origin) * (squared ? values[k] - origin : 1);
    return sum;
}

RS_INLINE vd vd_select(vmask where, vd yes, vd no) { return (vd)((where & (vmask)yes) | (~where & (vmask)no)); }
RS_INLINE vd vd_abs(vd x) { return (vd)((vmask)x & INT64_MAX); }

/* Both give `b` if either is NaN. */
#ifdef RS_X86
RS_INLINE vd vd_max(vd a, vd b) { return RS_X86(max_pd)(a, b); }
RS_INLINE vd vd_min(vd a, vd b) { return RS_X86(min_pd)(a, b); }
#else
RS_INLINE vd vd_max(vd a, vd b) { return vd_select((vmask)(a > b), a, b); }
RS_INLINE vd vd_min(vd a, vd b) { return vd_select((vmask)(a < b), a, b); }
#endif

RS_INLINE vd vd_exp(vd x) { return RS_SLEEF(exp, u10)(x); }
RS_INLINE vd vd_log(vd x) { return RS_SLEEF(log, u35)(x); }
RS_INLINE vd vd_tanh(vd x) { return RS_SLEEF(tanh, u35)(x); }
RS_INLINE vd vd_pow(vd x, vd y) { return RS_SLEEF(pow, u10)(x, y); }
#endif
