#include "similarity/distances_kernel.h"

#include "base/simd.h"
#include "base/sizes.h"

#include <float.h>
#include <math.h>

/* A block of ROWS x (VECTORS * VD) sums stays in registers. */
enum { ROWS = RS_REGISTERS / 4, VECTORS = 2, COLS = VECTORS * VD };

static bool bounds(const rs_source *source, size_t first, size_t width, double *restrict low, double *restrict high) {
    int64_t broken = 0;
    for (size_t k = 0; k < width; k++) {
        low[k] = INFINITY;
        high[k] = -INFINITY;
    }
    for (size_t i = 0; i < source->count; i++) {
        const double *point = rs_matrix_row(&source->numbers, rs_source_row(source, i)) + first;
        for (size_t k = 0; k < width; k++) {
            low[k] = point[k] < low[k] ? point[k] : low[k];
            high[k] = point[k] > high[k] ? point[k] : high[k];
            broken |= !(fabs(point[k]) <= DBL_MAX);
        }
    }
    return !broken;
}

static void pack(const rs_source *source, size_t first, size_t width, const double *factors, double *restrict slab) {
    for (size_t i = 0; i < rs_round_up(source->count, RS_TILE_STEP); i += RS_PANEL) {
        const double *points[RS_PANEL];
        for (size_t p = 0; p < RS_PANEL; p++)
            points[p] =
                rs_matrix_row(&source->numbers, rs_source_row(source, rs_min(i + p, source->count - 1))) + first;
        for (size_t k = 0; k < width; k++)
            for (size_t p = 0; p < RS_PANEL; p++)
                slab[i * width + k * RS_PANEL + p] = points[p][k] * factors[k];
    }
}

typedef struct {
    const double *numbers;
    size_t depth;
    bool first, root;
} slab_pass;

RS_INLINE const double *point_in(slab_pass slab, size_t i) {
    return slab.numbers + (i - i % RS_PANEL) * slab.depth + i % RS_PANEL;
}

RS_INLINE void add_block(slab_pass slab, bool absolute, size_t row, size_t col, double *out, size_t stride) {
    const double *a = point_in(slab, row);
    const double *b[VECTORS];
    vd sums[ROWS][VECTORS];
    for (int v = 0; v < VECTORS; v++)
        b[v] = point_in(slab, col + (size_t)v * VD);
#pragma GCC unroll 8
    for (int r = 0; r < ROWS; r++)
        for (int v = 0; v < VECTORS; v++)
            sums[r][v] = slab.first ? vd_all(0) : vd_load(out + r * stride + v * VD);
    for (size_t k = 0; k < slab.depth * RS_PANEL; k += RS_PANEL) {
#pragma GCC unroll 8
        for (int r = 0; r < ROWS; r++)
            for (int v = 0; v < VECTORS; v++) {
                vd gap = vd_load(b[v] + k) - vd_all(a[k + r]);
                sums[r][v] = absolute ? sums[r][v] + vd_abs(gap) : vd_fma(gap, gap, sums[r][v]);
            }
    }
#pragma GCC unroll 8
    for (int r = 0; r < ROWS; r++)
        for (int v = 0; v < VECTORS; v++)
            vd_store(out + r * stride + v * VD, slab.root ? vd_sqrt(sums[r][v]) : sums[r][v]);
}

RS_INLINE void add_slab(slab_pass slab, bool absolute, rs_tile tile, double *out, size_t stride) {
    for (size_t c = 0; c < tile.width; c += COLS)
        for (size_t r = 0; r < tile.height && rs_tile_start(tile, r) < c + COLS; r += ROWS)
            add_block(slab, absolute, tile.row + r, tile.col + c, out + r * stride + c, stride);
}

static void fill_tile(const rs_distances *distances, rs_tile tile, double *out, size_t stride) {
    const rs_source *source = &distances->source;
    size_t width = source->numbers.cols;
    for (size_t k = 0; k < width; k += RS_SLAB) {
        slab_pass slab = {.numbers = distances->packed + k * rs_round_up(source->count, RS_TILE_STEP),
                          .depth = rs_min(RS_SLAB, width - k),
                          .first = k == 0,
                          .root = source->metric == RS_EUCLIDEAN && k + RS_SLAB >= width};
        if (source->metric == RS_CITYBLOCK)
            add_slab(slab, true, tile, out, stride);
        else
            add_slab(slab, false, tile, out, stride);
    }
}

const rs_distances_kernel RS_KERNEL(rs_distances_kernels) = {bounds, pack, fill_tile};
