/* Vectorised loops for training: dot products, conversions, transposes, the steps of descent and random weights. */
#include "network/vector.h"

#include "network/simd_floats.h"

#include <Random123/philox.h>

static double dot(const double *a, const double *b, size_t count) {
    vd sums[RS_LANES / VD] = {0};
    for (size_t i = 0; i < count; i += RS_LANES)
        for (size_t j = 0; j < RS_LANES / VD; j++)
            sums[j] = vd_fma(vd_load(a + i + j * VD), vd_load(b + i + j * VD), sums[j]);
    return vd_total(sums, RS_LANES / VD);
}

static void axpby(double p, const double *a, double q, const double *b, double *out, size_t count) {
    for (size_t i = 0; i < count; i += VD)
        vd_store(out + i, vd_fma(vd_all(p), vd_load(a + i), q * vd_load(b + i)));
}

RS_INLINE vd flushed(vd x) { return vd_select((vmask)(vd_abs(x) < 0x1p-90), vd_all(0), x); }

static void narrow(const double *from, double scale, float *out, size_t count) {
    size_t i = 0;
    for (; i + VD <= count; i += VD)
        vd_store_floats(out + i, flushed(scale * vd_load(from + i)));
    for (; i < count; i++)
        out[i] = (float)flushed(vd_all(scale * from[i]))[0];
}

static void widen(const float *from, bool add, double *out, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] = from[i] + (add ? out[i] : 0);
}

static void scale(const double *from, const size_t *columns, const double *mean, const double *gain, double *out,
                  size_t count) {
    for (size_t i = 0; i < count;) {
        if (i + VD <= count && columns[i + VD - 1] - columns[i] == VD - 1) {
            vd_store(out + i, (vd_load(from + columns[i]) - vd_load(mean + i)) * vd_load(gain + i));
            i += VD;
        } else {
            out[i] = (from[columns[i]] - mean[i]) * gain[i];
            i++;
        }
    }
}

/* Four rows at a time, which the compiler turns into shuffles. */
static void transpose_floats(const float *restrict from, size_t step, size_t count, float *restrict out) {
    typedef float four __attribute__((vector_size(16)));
    size_t j = 0;
    for (; j + 4 <= count; j += 4) {
        for (size_t i = 0; i < RS_BLOCK; i += 4) {
            four in[4];
            for (size_t k = 0; k < 4; k++)
                memcpy(&in[k], from + (i + k) * step + j, sizeof *in);
            four low[] = {__builtin_shufflevector(in[0], in[1], 0, 4, 1, 5),
                          __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5)};
            four high[] = {__builtin_shufflevector(in[0], in[1], 2, 6, 3, 7),
                           __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7)};
            four columns[] = {__builtin_shufflevector(low[0], low[1], 0, 1, 4, 5),
                              __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7),
                              __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5),
                              __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7)};
            for (size_t k = 0; k < 4; k++)
                memcpy(out + (j + k) * RS_BLOCK + i, &columns[k], sizeof *columns);
        }
    }
    for (; j < count; j++)
        for (size_t i = 0; i < RS_BLOCK; i++)
            out[j * RS_BLOCK + i] = from[i * step + j];
}

static void transpose_doubles(const double *restrict from, size_t count, double *restrict out, size_t step) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < RS_BLOCK; j++)
            out[j * step + i] = from[i * RS_BLOCK + j];
}

static void advance(const double *sums, double step, rs_slopes slopes, size_t units, double *out) {
    for (size_t u = 0; u < units; u++) {
        vd shift = vd_all(slopes.shifts[u]);
        for (size_t i = u * RS_BLOCK; i < (u + 1) * RS_BLOCK; i += VD) {
            vd slope = vd_fma(vd_all(slopes.scale), vd_load_floats(slopes.rounded + i), shift);
            vd_store(out + i, vd_fma(vd_all(step), slope, sums ? vd_load(sums + i) : vd_all(0)));
        }
    }
}

static void update(const rs_update *given, size_t first, size_t count, const float *gradient) {
    const rs_update u = *given;
    const vf greatest = vf_all(0x1p60F);       /* More would overflow when it is squared, and stop every step. */
    const vf least_square = vf_all(0x1p-100F); /* Less would decay to subnormals, which are slow. */
    for (size_t i = first; i < first + count; i += VF, gradient += VF) {
        vf weight = vf_load(u.weights + i), g = vf_fma(vf_all(u.decay), weight, vf_load(gradient));
        g = u.squares ? vf_min(greatest, vf_max(-greatest, g)) : g;
        vf mean =
            vf_flushed(vf_fma(vf_all(u.momentum), vf_load(u.means + i), (u.squares ? 1 - u.momentum : u.rate) * g));
        vf step = mean;
        if (u.squares) {
            vf square = vf_fma(vf_all(u.beta2), vf_load(u.squares + i), (1 - u.beta2) * vf_fma(g, g, least_square));
            vf_store(u.squares + i, square);
            step = u.rate * mean / (vf_sqrt(square) + u.epsilon);
        }
        vf_store(u.means + i, mean);
        vf_store(u.weights + i, vf_flushed((weight - step) * u.kept));
    }
}

static void draw(const rs_random *random, size_t unit, size_t first, size_t count, double *out) {
    enum { COUNTERS = RS_DRAW / 4 };
    const philox4x32_key_t key = {{(uint32_t)random->key, (uint32_t)(random->key >> 32)}};
    const uint64_t stream = random->stream;
    for (size_t done = 0; done < count; done += RS_DRAW) {
        uint32_t base = (uint32_t)((first + done) / 4);
        int32_t words[RS_DRAW];
        for (uint32_t i = 0; i < COUNTERS; i++) {
            philox4x32_ctr_t counter = {{base + i, (uint32_t)unit, (uint32_t)stream, (uint32_t)(stream >> 32)}};
            philox4x32_ctr_t bits = philox4x32(counter, key);
            for (size_t word = 0; word < 4; word++)
                words[word * COUNTERS + i] = (int32_t)bits.v[word];
        }
        for (size_t i = 0; i < RS_DRAW; i++)
            out[done + i] = (words[i] + 0.5) * 0x1p-31;
    }
}

const rs_vector_kernel RS_KERNEL(rs_vector) = {
    dot, axpby, narrow, widen, scale, transpose_floats, transpose_doubles, advance, update, draw};
