/* The table of activation functions y = f(x), with their derivatives. To add one, add its functions and its entry. */
#include "network/activation.h"

#include "network/simd_floats.h"

#include <float.h>

static void tanh_apply(double *x, size_t count) {
    for (size_t i = 0; i < count; i += VD)
        vd_store(x + i, vd_tanh(vd_load(x + i)));
}

static void tanh_derivative(const double *y, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] *= fma(-y[i], y[i], 1);
}

static void tanh_ratio(const double *y, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] *= -2 * y[i];
}

static void logistic_apply(double *x, size_t count) {
    for (size_t i = 0; i < count; i += VD)
        vd_store(x + i, 1 / (1 + vd_exp(-vd_load(x + i))));
}

static void logistic_derivative(const double *y, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] *= fma(-y[i], y[i], y[i]);
}

static void logistic_ratio(const double *y, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] *= 1 - 2 * y[i];
}

static void relu_apply(double *x, size_t count) {
    for (size_t i = 0; i < count; i += VD)
        vd_store(x + i, vd_max(vd_all(0), vd_load(x + i)));
}

static void relu_derivative(const double *y, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] *= (double)(y[i] > 0);
}

static void identity_apply(double *x, size_t count) { (void)x, (void)count; }

static void identity_derivative(const double *y, double *values, size_t count) { (void)y, (void)values, (void)count; }

/* The single-precision pair, from f(x) and from f' in terms of y. Errors that fade on their way back through time are
 * flushed, since subnormal numbers are slow. */
#define IN_SINGLE_PRECISION(name, state, derivative)                                                                   \
    static void name##_apply_floats(float *sums, size_t count) {                                                       \
        for (size_t i = 0; i < count; i += VF) {                                                                       \
            vf x = vf_load(sums + i);                                                                                  \
            vf_store(sums + i, state);                                                                                 \
        }                                                                                                              \
    }                                                                                                                  \
    static void name##_derivative_floats(const float *states, float *values, size_t count) {                           \
        for (size_t i = 0; i < count; i += VF) {                                                                       \
            __attribute__((unused)) vf y = vf_load(states + i);                                                        \
            vf_store(values + i, vf_flushed(vf_load(values + i) * (derivative)));                                      \
        }                                                                                                              \
    }

IN_SINGLE_PRECISION(tanh, vf_tanh(x), vf_fma(-y, y, vf_all(1)))
IN_SINGLE_PRECISION(logistic, 1 / (1 + vf_exp(-x)), vf_fma(-y, y, y))
IN_SINGLE_PRECISION(relu, vf_max(vf_all(0), x), vf_unless_less(vf_all(1), y, vf_all(FLT_MIN)))
IN_SINGLE_PRECISION(identity, x, vf_all(1))

#define FUNCTIONS(name, ratio) name##_apply, name##_derivative, ratio, name##_apply_floats, name##_derivative_floats

static const rs_activation table[] = {
    {"tanh", RS_ELEMENTWISE, -1, 1, 1.4, FUNCTIONS(tanh, tanh_ratio)},
    {"logistic", RS_ELEMENTWISE, 0, 1, 2.8, FUNCTIONS(logistic, logistic_ratio)},
    {"relu", RS_ELEMENTWISE, 0, INFINITY, M_SQRT2, FUNCTIONS(relu, NULL)},
    {"linear", RS_ELEMENTWISE, -INFINITY, INFINITY, 1, FUNCTIONS(identity, NULL)},
    {"softmax", RS_SOFTMAX, -INFINITY, INFINITY, 1, FUNCTIONS(identity, NULL)},
    {.name = NULL},
};

const rs_activation_kernel RS_KERNEL(rs_activations) = {table};
