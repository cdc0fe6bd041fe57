/* Gathering single numbers is slow. So four rows are interleaved first, and one load then fetches a column of four. */
#include "statistics/mantel.h"

#include "base/simd.h"

#ifdef RS_X86
RS_INLINE vf zip_low(vf a, vf b) { return RS_X86(unpacklo_ps)(a, b); }
RS_INLINE vf zip_high(vf a, vf b) { return RS_X86(unpackhi_ps)(a, b); }
#else
RS_INLINE vf zip_low(vf a, vf b) { return vzip1q_f32(a, b); }
RS_INLINE vf zip_high(vf a, vf b) { return vzip2q_f32(a, b); }
#endif

RS_INLINE vf load_columns(const float *from, const uint32_t *places) {
#if RS_VECTOR_BYTES == 64
    __m512 columns = _mm512_castps128_ps512(_mm_loadu_ps(from + places[0]));
    columns = _mm512_insertf32x4(columns, _mm_loadu_ps(from + places[1]), 1);
    columns = _mm512_insertf32x4(columns, _mm_loadu_ps(from + places[2]), 2);
    return _mm512_insertf32x4(columns, _mm_loadu_ps(from + places[3]), 3);
#elif RS_VECTOR_BYTES == 32
    return _mm256_loadu2_m128(from + places[1], from + places[0]);
#else
    return vf_load(from + places[0]);
#endif
}

/* Zips stay within groups of four lanes, which leaves the columns in this order. */
static uint32_t place(size_t column) {
    return (uint32_t)(column / VF * VF * RS_STRIP + column % 4 * VF + column % VF / 4 * 4);
}

RS_INLINE void interleave(const float *const rows[RS_STRIP], size_t width, float *out) {
    const float *row0 = rows[0], *row1 = rows[1], *row2 = rows[2], *row3 = rows[3];
    for (size_t k = 0; k < width; k += VF, out += RS_STRIP * VF) {
        vf a = vf_load(row0 + k), b = vf_load(row1 + k), c = vf_load(row2 + k), d = vf_load(row3 + k);
        vf_store(out, zip_low(zip_low(a, c), zip_low(b, d)));
        vf_store(out + VF, zip_high(zip_low(a, c), zip_low(b, d)));
        vf_store(out + 2 * VF, zip_low(zip_high(a, c), zip_high(b, d)));
        vf_store(out + 3 * VF, zip_high(zip_high(a, c), zip_high(b, d)));
    }
}

static double strip(const float *a, const uint32_t *places, size_t count, const float *const rows[RS_STRIP],
                    size_t width, float *scratch) {
    enum { LANES = 32, VECTORS = LANES / VF, COLUMNS = VF / RS_STRIP };
    interleave(rows, width, scratch);
    vf sums[VECTORS] = {0};
    for (size_t j = 0; j < count; j += LANES / RS_STRIP)
#pragma GCC unroll 8
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] =
                vf_fma(vf_load(a + j * RS_STRIP + v * VF), load_columns(scratch, places + j + v * COLUMNS), sums[v]);
    float lanes[LANES];
    memcpy(lanes, sums, sizeof lanes);
#pragma GCC unroll 8
    for (size_t half = LANES / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes[i] += lanes[i + half];
    return lanes[0];
}

const rs_mantel_kernel RS_KERNEL(rs_mantel_kernels) = {place, strip};
