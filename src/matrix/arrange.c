#include "base/sizes.h"
#include "matrix/matrix.h"

#include <string.h>

void rs_matrix_transpose(const rs_matrix *m, rs_matrix *out) {
    enum { TILE = 32 };
#pragma omp parallel for collapse(2) if (rs_matrix_size(m) > RS_PARALLEL_SIZE)
    for (size_t left = 0; left < m->cols; left += TILE)
        for (size_t top = 0; top < m->rows; top += TILE)
            for (size_t j = left; j < rs_min(left + TILE, m->cols); j++)
                for (size_t i = top; i < rs_min(top + TILE, m->rows); i++)
                    rs_matrix_row(out, j)[i] = rs_matrix_row(m, i)[j];
}

void rs_matrix_select(const rs_matrix *m, const size_t *rows, const size_t *cols, rs_matrix *out) {
#pragma omp parallel for if (rs_matrix_size(out) > RS_PARALLEL_SIZE)
    for (size_t i = 0; i < out->rows; i++) {
        const double *from = rs_matrix_row(m, rows ? rows[i] : i);
        double *to = rs_matrix_row(out, i);
        if (cols)
            for (size_t j = 0; j < out->cols; j++)
                to[j] = from[cols[j]];
        else
            memcpy(to, from, out->cols * sizeof *to);
    }
}

void rs_matrix_place(const rs_matrix *m, size_t row, size_t col, rs_matrix *out) {
    for (size_t i = 0; i < m->rows; i++)
        memcpy(rs_matrix_row(out, row + i) + col, rs_matrix_row(m, i), m->cols * sizeof *m->data);
}
