/* The objective of a plain stack of layers, which is faster than the general one and has exact curvature.
 *
 * The first layer is most of the work, so a batch keeps that layer's sums. One product gives their slopes along a
 * direction, and then the sums at any step along it cost an addition. The gradient is the only other large product.
 * Those two are in single precision, and everything else is in double. */
#ifndef RS_STACK_H
#define RS_STACK_H
#include "network/objective.h"
#include "network/stack_batch.h"

typedef struct {
    const rs_problem *problem;
    const rs_thread_budget *budget;
    int most_threads;
    rs_batch parts[RS_PARTS];

    float *direction; /* The first layer's part, rounded after division by `scale`. */
    double scale, *shifts, *squares, *centre;

    /* The gradient is summed over a chunk of rows at a time. */
    size_t chunk_step;
    float *chunk_errors, *chunk_gradient;
    double *chunk_states[RS_MAX_LAYERS];

    double *scratch; /* for each thread */
} rs_stack;

/* The gradient where the training loss was last taken. Padding in `gradient` becomes or stays zero. */
void rs_stack_gradient(rs_stack *stack, const double *parameters, double *gradient);
#endif
