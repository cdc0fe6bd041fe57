/* What an optimiser would be told, so that it can be checked against finite differences. */
#ifndef RS_EXAMINE_H
#define RS_EXAMINE_H
#include "network/batch.h"

typedef struct {
    double loss, curvature;
    double *gradient; /* The caller owns it. */
} rs_examination;

/* On those rows, at `parameters`, with the curvature along `direction`. Fails with RS_NO_MEMORY. */
rs_status rs_examine(const rs_problem *problem, const size_t *rows, size_t count, const double *parameters,
                     const double *direction, rs_examination *out);
#endif
