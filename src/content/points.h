/* Where points lie among others. */
#ifndef RS_CONTENT_POINTS_H
#define RS_CONTENT_POINTS_H
#include "matrix/matrix.h"

/* For each query, a row of `out`: the number (from 1) of the nearest of `points`, then its distance. The first of
 * equals wins. With `others`, query i may not choose point i. Fails with RS_CANCELLED. */
rs_status rs_nearest_points(const rs_matrix *points, const rs_matrix *queries, bool others, rs_matrix *out);

/* Counts points, a row (x, y) each, in the cells of a grid over the unit square, whose rows go with y. A point outside
 * the square goes to the nearest cell. */
void rs_count_in_grid(const rs_matrix *points, rs_matrix *grid);

/* From the least to the greatest. */
void rs_sort_numbers(double *numbers, size_t count);
#endif
