/* A matrix as a network sees it: scaled, and less its constant columns. Nothing is copied. */
#ifndef RS_INPUTS_H
#define RS_INPUTS_H
#include "matrix/matrix.h"

#include <stdint.h>

typedef enum { RS_SCALE_RANGE, RS_SCALE_STANDARD, RS_SCALE_NONE } rs_scale;

/* Weights act on (x - offset) * gain. Products take the centred part, (x - mean) * gain, so that a large offset
 * loses no digits when it is rounded, and the centre is added afterwards. */
typedef struct {
    rs_matrix x;
    size_t count, varying;
    size_t *columns;              /* Those of x that are used. */
    double *offset, *gain, *mean; /* NULL when x is taken as it is. */
    double *middle, *range_gain;  /* (x - middle) * range_gain spans [-1, 1]; for a constant column the gain is 0. */
    const uint32_t *codes;        /* For a label of `count` categories, that of each row. Then x has no columns. */
} rs_inputs;

/* The memory that rs_inputs_prepare keeps, for each column of x. */
enum { RS_INPUTS_BYTES = sizeof(size_t) + 5 * sizeof(double) };

/* Given an `error`, it fails if no column varies, or if the numbers are too large or small to train on. */
rs_status rs_inputs_prepare(const rs_matrix *x, rs_scale scale, void *memory, rs_inputs *out, rs_error *error);

static inline rs_inputs rs_inputs_as_given(const rs_matrix *x) { return (rs_inputs){.x = *x, .count = x->cols}; }

/* The same inputs, with nothing held back as a centre. */
static inline rs_inputs rs_inputs_whole(const rs_inputs *inputs) {
    rs_inputs whole = *inputs;
    whole.mean = inputs->offset;
    return whole;
}

/* The same columns, mapped onto [-1, 1]. */
rs_inputs rs_inputs_by_range(const rs_inputs *inputs);

/* The centred part of `count` inputs of a row, from `first`. For a label, 1 at its category and 0 elsewhere. */
void rs_inputs_read(const rs_inputs *inputs, size_t row, size_t first, size_t count, double *out);

/* Starts to fetch those from memory. */
static inline void rs_inputs_prefetch(const rs_inputs *inputs, size_t row, size_t first, size_t count) {
    for (size_t j = first; j < first + count; j += 64 / sizeof(double))
        __builtin_prefetch(rs_matrix_row(&inputs->x, row) + (inputs->mean ? inputs->columns[j] : j));
}

/* Turns a layer with a row for each unit, as from rs_layer_export, into weights with a row for each column of x, and
 * biases. With `unscale`, those act on x as it is. */
void rs_inputs_weights(const rs_inputs *inputs, const rs_matrix *layer, bool unscale, rs_matrix *weights,
                       double *biases);

static inline double rs_inputs_centre(const rs_inputs *inputs, size_t j) {
    return inputs->mean ? (inputs->mean[j] - inputs->offset[j]) * inputs->gain[j] : 0;
}
#endif
