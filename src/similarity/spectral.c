#include "similarity/spectral.h"

#include "base/memory.h"
#include "matrix/factor.h"
#include "similarity/each.h"

#include <math.h>

typedef struct {
    const rs_pairing *pairing;
    rs_spectral how;
    const rs_matrix *loadings;
    double *scores;
} job;

static rs_matrix take_matrix(rs_arena *arena, size_t rows, size_t cols) {
    return (rs_matrix){rows, cols, rs_arena_take(arena, rows * cols, sizeof(double))};
}

static rs_status sum_of_squares(const rs_matrix *product, double *score) {
    *score = 0;
    for (size_t k = 0; k < rs_matrix_size(product); k++)
        *score += product->data[k] * product->data[k];
    return RS_OK;
}

static rs_status plain_sum(const rs_matrix *product, rs_arena *arena, double *score) {
    rs_matrix values = take_matrix(arena, 1, rs_min(product->rows, product->cols));
    rs_status status = arena->failed ? RS_NO_MEMORY : rs_factor_svd(product, values.data, NULL, NULL);
    if (status == RS_OK)
        rs_matrix_reduce_rows(RS_SUM, &values, score);
    return status;
}

static rs_status weighted_mean(const rs_matrix *product, const rs_matrix *loadings, rs_arena *arena, double *score) {
    size_t count = rs_min(product->rows, product->cols);
    rs_matrix values = take_matrix(arena, 1, count), left = take_matrix(arena, product->rows, count);
    rs_matrix right = take_matrix(arena, count, product->cols), carried = take_matrix(arena, count, loadings->cols);
    rs_status status = arena->failed ? RS_NO_MEMORY : rs_factor_svd(product, values.data, &left, &right);
    if (status == RS_OK)
        status = rs_matrix_product(&left, true, loadings, false, &carried);
    double sum = 0, total = 0;
    for (size_t i = 0; status == RS_OK && i < count; i++)
        for (size_t j = 0; j < carried.cols; j++) {
            sum += fabs(rs_matrix_row(&carried, i)[j]) * values.data[i];
            total += fabs(rs_matrix_row(&carried, i)[j]);
        }
    *score = sum / total;
    return status;
}

static rs_status score_pair(void *context, size_t pair) {
    const job *work = context;
    const rs_pairing *p = work->pairing;
    size_t i = pair / p->second, j = pair % p->second;
    if (!rs_pair_wanted(p, i, j))
        return RS_OK;
    const rs_matrix *x = &p->sources[i].numbers, *y = &p->sources[rs_second_start(p) + j].numbers;
    rs_arena arena = {0};
    rs_matrix product = take_matrix(&arena, x->cols, y->cols);
    rs_status status = arena.failed ? RS_NO_MEMORY : rs_matrix_product(x, true, y, false, &product);
    double *score = &work->scores[pair];
    *score = NAN;
    if (status == RS_OK && rs_matrix_find_nonfinite(&product) == rs_matrix_size(&product))
        status = work->how == RS_SUM_OF_SQUARES ? sum_of_squares(&product, score)
                 : work->how == RS_PLAIN_SUM    ? plain_sum(&product, &arena, score)
                                                : weighted_mean(&product, &work->loadings[i], &arena, score);
    rs_arena_release(&arena);
    return status;
}

rs_status rs_score_frames(const rs_pairing *p, rs_spectral how, const rs_matrix *loadings, double *scores) {
    size_t widest = 0, pairs = p->first * p->second;
    for (size_t k = 0; k < rs_member_count(p); k++)
        widest = rs_max(widest, p->sources[k].numbers.cols);
    double work = (double)pairs * (double)(widest * widest) * (double)(rs_point_count(p) + 1024);
    bool shared = work > RS_TEAM_WORK && !rs_factor_is_large(widest, widest);
    return rs_each(pairs, shared, score_pair, &(job){p, how, loadings, scores});
}
