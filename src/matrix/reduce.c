#include "base/sizes.h"
#include "matrix/matrix.h"

#include <math.h>
#include <string.h>

/* Columns are reduced a strip at a time, so that memory is read in order. A row is a strip one column wide. */
enum { STRIP = 128, LEAF = 64, LANES = 4 };

typedef struct {
    const double *data;
    size_t length, width, stride;
} strip;

static inline double term(double x, const double *centre, size_t col) {
    return centre ? (x - centre[col]) * (x - centre[col]) : x;
}

static void sum_leaf(strip s, const double *centre, double *out) {
    if (s.width == 1) {
        double lanes[LANES] = {0};
        size_t i = 0;
        for (; i + LANES <= s.length; i += LANES)
            for (size_t lane = 0; lane < LANES; lane++)
                lanes[lane] += term(s.data[(i + lane) * s.stride], centre, 0);
        for (; i < s.length; i++)
            lanes[0] += term(s.data[i * s.stride], centre, 0);
        *out = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
        return;
    }
    memset(out, 0, s.width * sizeof *out);
    for (size_t i = 0; i < s.length; i++)
        for (size_t j = 0; j < s.width; j++)
            out[j] += term(s.data[i * s.stride + j], centre, j);
}

/* Pairwise sums of the values, or of their squared distances from `centre`. */
static void sum_strip(strip s, const double *centre, double *out) {
    if (s.length <= LEAF) {
        sum_leaf(s, centre, out);
        return;
    }
    size_t half = rs_round_up(s.length / 2, LEAF);
    double second[STRIP];
    sum_strip((strip){s.data, half, s.width, s.stride}, centre, out);
    sum_strip((strip){s.data + half * s.stride, s.length - half, s.width, s.stride}, centre, second);
    for (size_t j = 0; j < s.width; j++)
        out[j] += second[j];
}

static void extreme_of_strip(rs_reduction how, strip s, double *out) {
    double sign = how == RS_MIN || how == RS_ARGMIN ? -1 : 1;
    double best[STRIP];
    for (size_t j = 0; j < s.width; j++) {
        best[j] = sign * s.data[j];
        out[j] = 1;
    }
    for (size_t i = 1; i < s.length; i++) {
        for (size_t j = 0; j < s.width; j++) {
            double x = sign * s.data[i * s.stride + j];
            if (!(x <= best[j]) && !isnan(best[j])) {
                best[j] = x;
                out[j] = (double)i + 1;
            }
        }
    }
    for (size_t j = 0; j < s.width && (how == RS_MIN || how == RS_MAX); j++)
        out[j] = sign * best[j];
}

static void reduce_strip(rs_reduction how, strip s, double *out) {
    if (how != RS_SUM && how != RS_MEAN && how != RS_SD) {
        extreme_of_strip(how, s, out);
        return;
    }
    sum_strip(s, NULL, out);
    for (size_t j = 0; j < s.width && how != RS_SUM; j++)
        out[j] /= (double)s.length;
    if (how == RS_SD) {
        double squares[STRIP];
        sum_strip(s, out, squares);
        for (size_t j = 0; j < s.width; j++)
            out[j] = sqrt(squares[j] / ((double)s.length - 1));
    }
}

void rs_matrix_reduce_columns(rs_reduction how, const rs_matrix *m, double *out) {
#pragma omp parallel for if (rs_matrix_size(m) > RS_PARALLEL_SIZE && m->cols > STRIP)
    for (size_t first = 0; first < m->cols; first += STRIP)
        reduce_strip(how, (strip){m->data + first, m->rows, rs_min(STRIP, m->cols - first), m->cols}, out + first);
}

void rs_matrix_reduce_rows(rs_reduction how, const rs_matrix *m, double *out) {
#pragma omp parallel for if (rs_matrix_size(m) > RS_PARALLEL_SIZE && m->rows > 1)
    for (size_t row = 0; row < m->rows; row++)
        reduce_strip(how, (strip){rs_matrix_row(m, row), m->cols, 1, 1}, out + row);
}

void rs_matrix_mean_of_rows(const rs_matrix *m, const size_t *rows, size_t count, double *out) {
    /* Summing differences from the first row keeps the digits of points that lie far from the origin. */
    const double *first = rs_matrix_row(m, rows[0]);
    memset(out, 0, m->cols * sizeof *out);
    for (size_t i = 1; i < count; i++) {
        const double *row = rs_matrix_row(m, rows[i]);
        for (size_t j = 0; j < m->cols; j++)
            out[j] += row[j] - first[j];
    }
    for (size_t j = 0; j < m->cols; j++)
        out[j] = first[j] + out[j] / (double)count;
}

size_t rs_matrix_find_nonfinite(const rs_matrix *m) {
    enum { RUN = 4096 };
    size_t size = rs_matrix_size(m);
    size_t found = size;
#pragma omp parallel for reduction(min : found) if (size > RS_PARALLEL_SIZE)
    for (size_t first = 0; first < size; first += RUN) {
        size_t end = rs_min(size, first + RUN);
        double zero = 0; /* Stays so unless it meets NaN or infinity, and is quicker than testing each number. */
#pragma omp simd reduction(+ : zero)
        for (size_t i = first; i < end; i++)
            zero += m->data[i] * 0;
        for (size_t i = first; i < end && zero != 0; i++)
            if (!isfinite(m->data[i]))
                found = rs_min(found, i);
    }
    return found;
}
