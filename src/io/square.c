#include "io/square.h"

#include "base/memory.h"
#include "base/threads.h"

#include <math.h>

/* Rows are taken in bands, so that the mirrored numbers come from the cache. */
enum { BAND = 16 };

static void add(rs_region *region, double value) {
    region->numbers += !isnan(value);
    region->nonzero += fabs(value) > 0;
    region->least = value < region->least ? value : region->least;
    region->greatest = value > region->greatest ? value : region->greatest;
}

static void add_pair(rs_survey *survey, const rs_matrix *m, size_t row, size_t col) {
    double upper = rs_matrix_row(m, row)[col], lower = rs_matrix_row(m, col)[row];
    add(&survey->upper, upper);
    add(&survey->lower, lower);
    if (fabs(upper - lower) > survey->asymmetry) {
        survey->asymmetry = fabs(upper - lower);
        survey->row = row;
        survey->col = col;
    }
}

rs_survey rs_square_survey(const rs_matrix *m) {
    const rs_region empty = {.least = INFINITY, .greatest = -INFINITY};
    rs_survey survey = {.upper = empty, .lower = empty, .diagonal = empty};
    for (size_t first = 0; first < m->rows && !rs_cancelled(); first += BAND)
        for (size_t col = first; col < m->cols; col++)
            for (size_t row = first; row < rs_min(first + BAND, col); row++)
                add_pair(&survey, m, row, col);
    for (size_t row = 0; row < m->rows; row++)
        add(&survey.diagonal, rs_matrix_row(m, row)[row]);
    return survey;
}

void rs_square_condense(const rs_matrix *m, rs_triangle triangle, double *out) {
    size_t size = m->rows;
    for (size_t first = 0; first < size && !rs_cancelled(); first += BAND)
        for (size_t col = first; col < size; col++)
            for (size_t row = first; row < rs_min(first + BAND, col); row++) {
                double upper = rs_matrix_row(m, row)[col], lower = rs_matrix_row(m, col)[row];
                double both = upper == lower ? upper : upper / 2 + lower / 2;
                out[row * (2 * size - row - 1) / 2 + col - row - 1] = triangle == RS_BOTH    ? both
                                                                      : triangle == RS_UPPER ? upper
                                                                                             : lower;
            }
}
