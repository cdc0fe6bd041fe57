/* Activation functions: a unit's state is f(sum). Each is one entry of the table in activation.kernel.c. */
#ifndef RS_ACTIVATION_H
#define RS_ACTIVATION_H
#include "base/isa.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum { RS_ELEMENTWISE, RS_SOFTMAX } rs_activation_kind; /* A softmax is applied by the loss. */

typedef struct {
    const char *name;
    rs_activation_kind kind;
    double low, high;    /* The bounds of a state, which may be infinite. */
    double initial_norm; /* of a unit's weights; see initial_weights.h */

    /* Turns sums into states, in place. `count` is a multiple of RS_LINE. */
    void (*apply)(double *sums, size_t count);

    /* These multiply any count of values by f', and by f'' / f', given the states. The second is NULL if f'' is 0. */
    void (*times_derivative)(const double *states, double *values, size_t count);
    void (*times_ratio)(const double *states, double *values, size_t count);

    /* The first two in single precision, on whole vectors. */
    void (*apply_floats)(float *sums, size_t count);
    void (*times_derivative_floats)(const float *states, float *values, size_t count);
} rs_activation;

static inline bool rs_is_bounded(const rs_activation *f) { return isfinite(f->high - f->low); }

typedef struct {
    const rs_activation *table; /* It ends with a NULL name. */
} rs_activation_kernel;
RS_DECLARE_KERNELS(rs_activation_kernel, rs_activations)
#endif
