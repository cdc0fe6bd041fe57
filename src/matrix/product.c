#include "base/sizes.h"
#include "base/threads.h"
#include "matrix/matrix.h"

#include <cblas.h>
#include <string.h>

/* Each call to OpenBLAS is short, so that Ctrl-C is noticed. Tiles depend on the shapes alone. */
enum { LONGEST_SIDE = 768, SHORTEST_SIDE = 96, DEPTH = 4096, ENOUGH_TILES = 4, PARALLEL_WORK = 1 << 21 };

static size_t tile_side(size_t length, size_t limit) {
    return rs_round_up(rs_blocks(length, rs_blocks(length, limit)), 8);
}

rs_status rs_matrix_product(const rs_matrix *a, bool transpose_a, const rs_matrix *b, bool transpose_b,
                            rs_matrix *out) {
    size_t depth = transpose_a ? a->rows : a->cols;
    if (depth == 0 || rs_matrix_size(out) == 0) {
        memset(out->data, 0, rs_matrix_size(out) * sizeof *out->data);
        return RS_OK;
    }
    size_t limit = LONGEST_SIDE;
    while (limit > SHORTEST_SIDE && rs_blocks(out->rows, limit) * rs_blocks(out->cols, limit) < ENOUGH_TILES)
        limit /= 2;
    size_t height = tile_side(out->rows, limit);
    size_t width = tile_side(out->cols, limit);
#pragma omp parallel for collapse(2) schedule(dynamic) if ((double)rs_matrix_size(out) * depth > PARALLEL_WORK)
    for (size_t i = 0; i < out->rows; i += height)
        for (size_t j = 0; j < out->cols; j += width)
            for (size_t k = 0; k < depth && !rs_cancelled(); k += DEPTH)
                cblas_dgemm(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans,
                            transpose_b ? CblasTrans : CblasNoTrans, (int)rs_min(height, out->rows - i),
                            (int)rs_min(width, out->cols - j), (int)rs_min(DEPTH, depth - k), 1,
                            transpose_a ? rs_matrix_row(a, k) + i : rs_matrix_row(a, i) + k, (int)a->cols,
                            transpose_b ? rs_matrix_row(b, j) + k : rs_matrix_row(b, k) + j, (int)b->cols, k > 0,
                            rs_matrix_row(out, i) + j, (int)out->cols);
    return rs_cancel_status();
}
