/* Square matrices that may be dissimilarities. Each function stops early if cancelled. */
#ifndef RS_SQUARE_H
#define RS_SQUARE_H
#include "matrix/matrix.h"

typedef struct {
    size_t numbers, nonzero; /* How many are not NaN, and how many of those are not 0. */
    double least, greatest;
} rs_square_part;

typedef struct {
    rs_square_part upper, lower, diagonal;
    double asymmetry; /* The greatest difference between mirrored numbers, */
    size_t row, col;  /* and where it is, from 0. */
} rs_survey;

rs_survey rs_square_survey(const rs_matrix *m);

typedef enum { RS_UPPER, RS_LOWER, RS_BOTH } rs_triangle;

/* One triangle, or the mean of both, in the order of the upper one row by row. */
void rs_square_condense(const rs_matrix *m, rs_triangle triangle, double *out);

/* The reverse: both triangles, and 0 on the diagonal. */
void rs_square_expand(const double *rdm, rs_matrix *out);
#endif
