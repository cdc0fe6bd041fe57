/* The loops of a matrix's reductions. Sums are pairwise (Higham 1993), so their round-off grows as log n, and the
 * standard deviation takes two passes: sqrt(sum (x - mean)^2 / (n - 1)). */
#include "matrix/reduce.h"

#include "base/simd.h"
#include "base/sizes.h"

#include <float.h>
#include <math.h>

enum { LEAF = 64, LANES = 4 };

RS_INLINE double term(double x, const double *centre, size_t col) {
    return centre ? (x - centre[col]) * (x - centre[col]) : x;
}

RS_INLINE double sum_column(const double *data, size_t length, size_t stride, const double *centre) {
    double lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= length; i += LANES)
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += term(data[(i + lane) * stride], centre, 0);
    for (; i < length; i++)
        lanes[0] += term(data[i * stride], centre, 0);
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

RS_INLINE void sum_leaf(rs_strip s, const double *centre, double *restrict out) {
    if (s.width == 1) {
        *out = s.stride == 1 ? sum_column(s.data, s.length, 1, centre) : sum_column(s.data, s.length, s.stride, centre);
        return;
    }
    memset(out, 0, s.width * sizeof *out);
    for (size_t i = 0; i < s.length; i++)
        for (size_t j = 0; j < s.width; j++)
            out[j] += term(s.data[i * s.stride + j], centre, j);
}

/* Pairwise sums of the values, or of their squared distances from `centre`. */
static void sum_strip(const rs_strip *s, const double *centre, double *out) {
    if (s->length <= LEAF) {
        if (centre)
            sum_leaf(*s, centre, out);
        else
            sum_leaf(*s, NULL, out);
        return;
    }
    size_t half = rs_round_up(s->length / 2, LEAF);
    rs_strip upper = {s->data, half, s->width, s->stride};
    rs_strip lower = {s->data + half * s->stride, s->length - half, s->width, s->stride};
    double second[RS_WIDEST_STRIP];
    sum_strip(&upper, centre, out);
    sum_strip(&lower, centre, second);
    for (size_t j = 0; j < s->width; j++)
        out[j] += second[j];
}

/* A NaN wins. */
RS_INLINE void extreme_of_strip(bool greatest, rs_strip s, double *restrict out) {
    memcpy(out, s.data, s.width * sizeof *out);
    for (size_t i = 1; i < s.length; i++)
#pragma omp simd
        for (size_t j = 0; j < s.width; j++) {
            double x = s.data[i * s.stride + j], best = out[j];
            out[j] = ((greatest ? x > best : x < best) | (x != x)) ? x : best;
        }
}

static void place_of_extreme(rs_reduction how, rs_strip s, double *restrict out) {
    double sign = how == RS_ARGMIN ? -1 : 1;
    double best[RS_WIDEST_STRIP];
    for (size_t j = 0; j < s.width; j++) {
        best[j] = sign * s.data[j];
        out[j] = 1;
    }
    /* Row by row, as the numbers lie. The first NaN wins. */
    for (size_t i = 1; i < s.length; i++)
#pragma omp simd
        for (size_t j = 0; j < s.width; j++) {
            double x = sign * s.data[i * s.stride + j];
            bool wins = !(x <= best[j]) & (best[j] == best[j]);
            best[j] = wins ? x : best[j];
            out[j] = wins ? (double)i + 1 : out[j];
        }
}

static void reduce(rs_reduction how, rs_strip s, double *out) {
    static const double ORIGIN[RS_WIDEST_STRIP];
    if (how == RS_MIN || how == RS_MAX || how == RS_ARGMIN || how == RS_ARGMAX) {
        if (how == RS_MIN)
            extreme_of_strip(false, s, out);
        else if (how == RS_MAX)
            extreme_of_strip(true, s, out);
        else
            place_of_extreme(how, s, out);
        return;
    }
    sum_strip(&s, how == RS_SQUARES ? ORIGIN : NULL, out);
    for (size_t j = 0; j < s.width && (how == RS_MEAN || how == RS_SD); j++)
        out[j] /= (double)s.length;
    if (how == RS_SD) {
        double squares[RS_WIDEST_STRIP];
        sum_strip(&s, out, squares);
        for (size_t j = 0; j < s.width; j++)
            out[j] = sqrt(squares[j] / ((double)s.length - 1));
    }
}

/* Summing differences from the first row keeps the digits of points that lie far from the origin. */
static double mean_of_rows(const rs_matrix *m, const size_t *rows, size_t count, double *out) {
    const double *first = rs_matrix_row(m, rows[0]);
    size_t cols = m->cols;
    double extent = 0;
    memset(out, 0, cols * sizeof *out);
    for (size_t i = 1; i < count; i++) {
        const double *row = rs_matrix_row(m, rows[i]);
#pragma omp simd reduction(max : extent)
        for (size_t j = 0; j < cols; j++) {
            double gap = row[j] - first[j];
            out[j] += gap;
            extent = fabs(gap) > extent ? fabs(gap) : extent;
        }
    }
    for (size_t j = 0; j < cols; j++)
        out[j] = first[j] + out[j] / (double)count;
    return extent;
}

static size_t find_nonfinite(const double *values, size_t count) {
    enum { RUN = 1024 };
    for (size_t first = 0; first < count; first += RUN) {
        size_t end = rs_min(count, first + RUN);
        int64_t nonfinite = 0;
        for (size_t i = first; i < end; i++)
            nonfinite |= !(fabs(values[i]) <= DBL_MAX);
        for (size_t i = first; i < end && nonfinite; i++)
            if (!isfinite(values[i]))
                return i;
    }
    return count;
}

const rs_reduce_kernel RS_KERNEL(rs_reduce_kernels) = {reduce, mean_of_rows, find_nonfinite};
