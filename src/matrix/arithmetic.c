#include "base/elementary.h"
#include "base/sizes.h"
#include "base/threads.h"
#include "matrix/map.h"

enum { RUN = 4096 };

static inline double operate(rs_operator op, double a, double b) {
    switch (op) {
    case RS_ADD:
        return a + b;
    case RS_SUBTRACT:
        return a - b;
    case RS_MULTIPLY:
        return a * b;
    case RS_DIVIDE:
        return a / b;
    case RS_POWER:
        break;
    }
    return b == 2 ? a * a : rs_pow(a, b);
}

/* Inlined with a constant operator, so that each loop is vectorised. */
static inline __attribute__((always_inline)) void
operate_run(rs_operator op, const double *a, bool a_moves, const double *b, bool b_moves, size_t count, double *out) {
    double a0 = *a;
    double b0 = *b;
    if (a_moves && b_moves)
        for (size_t i = 0; i < count; i++)
            out[i] = operate(op, a[i], b[i]);
    else if (a_moves)
        for (size_t i = 0; i < count; i++)
            out[i] = operate(op, a[i], b0);
    else
        for (size_t i = 0; i < count; i++)
            out[i] = operate(op, a0, b[b_moves ? i : 0]);
}

static const double *element(const rs_matrix *m, size_t row, size_t col) {
    return rs_matrix_row(m, m->rows == 1 ? 0 : row) + (m->cols == 1 ? 0 : col);
}

static void combine_runs(rs_operator op, const rs_matrix *a, const rs_matrix *b, rs_matrix *out) {
    size_t runs = rs_blocks(out->cols, RUN);
#pragma omp parallel for collapse(2) if (rs_matrix_size(out) > RS_PARALLEL_SIZE)
    for (size_t row = 0; row < out->rows; row++) {
        for (size_t run = 0; run < runs; run++) {
            const double *x = element(a, row, run * RUN);
            const double *y = element(b, row, run * RUN);
            double *to = rs_matrix_row(out, row) + run * RUN;
            size_t count = rs_min(RUN, out->cols - run * RUN);
            if (op == RS_ADD)
                operate_run(RS_ADD, x, a->cols > 1, y, b->cols > 1, count, to);
            else if (op == RS_SUBTRACT)
                operate_run(RS_SUBTRACT, x, a->cols > 1, y, b->cols > 1, count, to);
            else if (op == RS_MULTIPLY)
                operate_run(RS_MULTIPLY, x, a->cols > 1, y, b->cols > 1, count, to);
            else if (op == RS_DIVIDE)
                operate_run(RS_DIVIDE, x, a->cols > 1, y, b->cols > 1, count, to);
            else if (!rs_cancelled())
                operate_run(RS_POWER, x, a->cols > 1, y, b->cols > 1, count, to);
        }
    }
}

static rs_matrix as_one_row(const rs_matrix *m) { return (rs_matrix){1, rs_matrix_size(m), m->data}; }

static bool whole_or_scalar(const rs_matrix *m, const rs_matrix *out) {
    return rs_matrix_size(m) == 1 || rs_matrix_size(m) == rs_matrix_size(out);
}

void rs_matrix_combine(rs_operator op, const rs_matrix *a, const rs_matrix *b, rs_matrix *out) {
    if (whole_or_scalar(a, out) && whole_or_scalar(b, out)) {
        rs_matrix flat[] = {as_one_row(a), as_one_row(b), as_one_row(out)};
        combine_runs(op, &flat[0], &flat[1], &flat[2]);
    } else {
        combine_runs(op, a, b, out);
    }
}

void rs_matrix_map(rs_map map, const rs_matrix *m, rs_matrix *out) {
    size_t size = rs_matrix_size(m);
#pragma omp parallel for if (size > RS_PARALLEL_SIZE)
    for (size_t first = 0; first < size; first += RUN)
        if (!rs_cancelled())
            rs_map_kernels()->apply(map, m->data + first, rs_min(RUN, size - first), out->data + first);
}
