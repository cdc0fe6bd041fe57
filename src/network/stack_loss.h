/* The losses of problem.h for a stack, on one block of samples. A block holds RS_BLOCK numbers for each unit in turn.
 * Cross-entropy takes logits and applies the outputs' activation itself; squared error takes states. */
#ifndef RS_STACK_LOSS_H
#define RS_STACK_LOSS_H
#include "network/problem.h"

typedef struct {
    /* Leaves the outputs in `states`, and gives the loss of the first `samples`. Each error is the derivative of that
     * loss by a state, or by a logit, and so is zero beyond those samples. */
    double (*value)(const rs_problem *problem, double *states, const double *targets, size_t samples, double *errors);

    /* The second derivative of that loss, when the states or logits move by `changes`. */
    double (*second_derivative)(const rs_problem *problem, const double *states, const double *changes, size_t samples);

    /* What one layer's activation adds to that: the sum of error (f'' / f') change^2, where the errors and changes
     * are those of its sums. */
    double (*layer_second_derivative)(const rs_layer *layer, const double *states, const double *errors,
                                      const double *changes);
} rs_loss_kernel;
RS_DECLARE_KERNELS(rs_loss_kernel, rs_loss)
#endif
