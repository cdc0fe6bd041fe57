#include "similarity/scoresheet.h"

#include "base/sizes.h"

#include <float.h>
#include <math.h>

enum { RUN = 16384 }; /* Stays in the cache for its second pass. */

void rs_scores_mask(rs_mask which, rs_matrix *out) {
    double before = which == RS_MASK_ALL || which == RS_MASK_OTHERS,
           on = which == RS_MASK_ALL || which == RS_MASK_DIAGONAL, after = which != RS_MASK_DIAGONAL;
#pragma omp parallel for if (rs_matrix_size(out) > 4 * (size_t)RS_PARALLEL_SIZE)
    for (size_t i = 0; i < out->rows; i++) {
        double *row = rs_matrix_row(out, i);
        for (size_t j = 0; j < rs_min(i, out->cols); j++)
            row[j] = before;
        for (size_t j = i; j < out->cols; j++)
            row[j] = after;
        if (i < out->cols)
            row[i] = on;
    }
}

static rs_summary summarise(const double *scores, const double *mask, size_t size) {
    size_t count = 0, undefined = 0;
    double sum = 0, squares = 0;
    for (size_t k = 0; k < size; k++)
        if (mask[k] != 0) {
            bool defined = !isnan(scores[k]);
            sum += defined ? scores[k] : 0;
            count += defined;
            undefined += !defined;
        }
    double mean = count > 0 ? sum / (double)count : NAN;
    for (size_t k = 0; count > 0 && k < size; k++)
        if (mask[k] != 0 && !isnan(scores[k]))
            squares += (scores[k] - mean) * (scores[k] - mean);
    return (rs_summary){count, undefined, mean, squares};
}

static rs_summary pooled(rs_summary a, rs_summary b) {
    rs_summary both = a.count > 0 ? a : b;
    both.count = a.count + b.count;
    both.undefined = a.undefined + b.undefined;
    if (a.count > 0 && b.count > 0) {
        double gap = b.mean - a.mean, share = (double)b.count / (double)both.count;
        both.mean += gap * share;
        both.squares += b.squares + gap * gap * share * (double)a.count;
    }
    return both;
}

size_t rs_summary_parts(const rs_matrix *scores) { return rs_blocks(rs_matrix_size(scores), RUN); }

rs_summary rs_scores_summary(const rs_matrix *scores, const rs_matrix *mask, rs_summary *parts) {
    size_t size = rs_matrix_size(scores), runs = rs_summary_parts(scores);
#pragma omp parallel for schedule(dynamic) if (size > 4 * (size_t)RS_PARALLEL_SIZE)
    for (size_t run = 0; run < runs; run++)
        parts[run] = summarise(scores->data + run * RUN, mask->data + run * RUN, rs_min(RUN, size - run * RUN));
    rs_summary all = {.mean = NAN};
    for (size_t run = 0; run < runs; run++)
        all = pooled(all, parts[run]);
    return all;
}

void rs_scores_defined(const rs_matrix *scores, double *values, double *flags) {
    for (size_t k = 0; k < rs_matrix_size(scores); k++) {
        flags[k] = !isnan(scores->data[k]);
        values[k] = isnan(scores->data[k]) ? 0 : scores->data[k];
    }
}

void rs_scores_clamp(const rs_matrix *scores, double low, double high, double *out) {
    for (size_t k = 0; k < rs_matrix_size(scores); k++) {
        double x = scores->data[k];
        out[k] = x < low ? low : x > high - 32 * DBL_EPSILON ? high : x;
    }
}
