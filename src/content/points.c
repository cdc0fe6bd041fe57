#include "content/points.h"

#include "base/memory.h"
#include "base/threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void find_nearest(const rs_matrix *points, const double *query, size_t excluded, double *out) {
    double least = INFINITY;
    out[0] = 0;
    for (size_t i = 0; i < points->rows; i++) {
        const double *point = rs_matrix_row(points, i);
        double squares = 0;
        for (size_t j = 0; j < points->cols && squares < least; j++)
            squares += (point[j] - query[j]) * (point[j] - query[j]);
        if (squares < least && i != excluded) {
            least = squares;
            out[0] = (double)i + 1;
        }
    }
    out[1] = sqrt(least);
}

rs_status rs_nearest_points(const rs_matrix *points, const rs_matrix *queries, bool others, rs_matrix *out) {
#pragma omp parallel for schedule(dynamic, 16) if (queries->rows * points->rows > RS_PARALLEL_SIZE)
    for (size_t q = 0; q < queries->rows; q++)
        if (!rs_cancelled())
            find_nearest(points, rs_matrix_row(queries, q), others ? q : points->rows, rs_matrix_row(out, q));
    return rs_cancel_status();
}

static size_t cell(double x, size_t cells) { return (size_t)fmin(fmax(x * (double)cells, 0), (double)cells - 1); }

void rs_count_in_grid(const rs_matrix *points, rs_matrix *grid) {
    memset(grid->data, 0, rs_matrix_size(grid) * sizeof *grid->data);
    for (size_t i = 0; i < points->rows; i++) {
        const double *point = rs_matrix_row(points, i);
        rs_matrix_row(grid, cell(point[1], grid->rows))[cell(point[0], grid->cols)]++;
    }
}

void rs_uniform_in_box(rs_random *random, const double *low, const double *span, rs_matrix *out) {
    enum { NUMBERS_AT_ONCE = 2048 };
    size_t block = rs_blocks(NUMBERS_AT_ONCE, rs_max(out->cols, 1));
    rs_random parent = rs_random_fork(*random, random->position);
    random->position++;
#pragma omp parallel for schedule(dynamic) if (rs_matrix_size(out) > RS_PARALLEL_SIZE)
    for (size_t first = 0; first < out->rows; first += block) {
        size_t rows = rs_min(block, out->rows - first);
        rs_random own = rs_random_fork(parent, first);
        rs_random_fill_uniform(&own, 0, 1, rs_matrix_row(out, first), rows * out->cols);
        for (size_t i = first; i < first + rows && !rs_cancelled(); i++)
            for (size_t j = 0; j < out->cols; j++)
                rs_matrix_row(out, i)[j] = low[j] + span[j] * rs_matrix_row(out, i)[j];
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void rs_sort_numbers(double *numbers, size_t count) { qsort(numbers, count, sizeof *numbers, by_size); }
