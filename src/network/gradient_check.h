/* The loss, gradient and curvature at a point, for the specs to check against finite differences. */
#ifndef RS_GRADIENT_CHECK_H
#define RS_GRADIENT_CHECK_H
#include "network/problem.h"

typedef struct {
    double loss, curvature;
    double *gradient; /* The caller owns it. */
} rs_derivatives;

/* On those rows, at `parameters`, with the curvature along `direction`. Fails with RS_NO_MEMORY. */
rs_status rs_gradient_check(const rs_problem *problem, const size_t *rows, size_t count, const double *parameters,
                            const double *direction, rs_derivatives *out);
#endif
