/* Vectorised loops for training. Unless it says otherwise, a count is a multiple of RS_LANES. */
#ifndef RS_VECTOR_H
#define RS_VECTOR_H
#include "base/isa.h"
#include "network/model.h"
#include "random/random.h"

enum { RS_DRAW = 64 };

/* One step of descent: Adam's if it has `squares`, with the corrections for the first steps folded into `rate` and
 * `epsilon`. The weights are then multiplied by `kept`. */
typedef struct {
    float rate, momentum, beta2, epsilon, decay, kept;
    float *weights, *means, *squares;
} rs_update;

/* The change in the first layer's sums along a direction: scale * rounded + shifts[unit]. */
typedef struct {
    const float *rounded;
    const double *shifts;
    double scale;
} rs_slopes;

typedef struct {
    double (*dot)(const double *a, const double *b, size_t count);

    /* out = p a + q b; `out` may be either. Any multiple of RS_LINE. */
    void (*axpby)(double p, const double *a, double q, const double *b, double *out, size_t count);

    /* Rounds scale * from, and flushes what would be slow to multiply. Any count. */
    void (*narrow)(const double *from, double scale, float *out, size_t count);

    /* out (+)= from. Any count. */
    void (*widen)(const float *from, bool add, double *out, size_t count);

    /* out = (from[columns] - mean) * gain, for rising columns. Any count. */
    void (*scale)(const double *from, const size_t *columns, const double *mean, const double *gain, double *out,
                  size_t count);

    /* out[j][i] = from[i][j], for RS_BLOCK values of i in the first and of j in the second. */
    void (*transpose_floats)(const float *from, size_t step, size_t count, float *out);
    void (*transpose_doubles)(const double *from, size_t count, double *out, size_t step);

    /* out = sums + step * slopes, for one block. `sums` may be `out`, or NULL for zeros. */
    void (*advance)(const double *sums, double step, rs_slopes slopes, size_t units, double *out);

    /* Takes the step for `count` parameters from `first`, given their gradient. Any whole number of vectors. */
    void (*update)(const rs_update *update, size_t first, size_t count, const float *gradient);

    /* Uniform in (-1, 1), for one unit's inputs from `first`. Both `first` and `count` are multiples of RS_DRAW. */
    void (*draw)(const rs_random *random, size_t unit, size_t first, size_t count, double *out);
} rs_vector_kernel;
RS_DECLARE_KERNELS(rs_vector_kernel, rs_vector)
#endif
