/* Scales a network's inputs, to [-1, 1] or to z-scores, and undoes that scaling in its weights. */
#include "network/inputs.h"

#include "network/vector.h"

#include <math.h>
#include <string.h>

/* Within these, single precision holds every product that training makes. */
static const double SMALLEST_UNSCALED = 1e-12, LARGEST_UNSCALED = 1e12;

static rs_status check_sizes(const rs_inputs *in, rs_scale scale, rs_error *error) {
    if (in->varying == 0)
        return rs_error_set(error, "every input is constant, so there is nothing to learn from; check the data");
    for (size_t j = 0; j < in->count; j++) {
        if (!isfinite(in->mean[j] + in->gain[j] + in->range_gain[j]) || in->gain[j] == 0)
            return rs_error_set(error, "the numbers in column %zu are too large or too close to scale; rescale them",
                                in->columns[j] + 1);
        double half_range = in->range_gain[j] > 0 ? 1 / in->range_gain[j] : 1;
        if (scale == RS_SCALE_NONE &&
            (fabs(in->middle[j]) + half_range > LARGEST_UNSCALED || half_range < SMALLEST_UNSCALED))
            return rs_error_set(error,
                                "column %zu is centred on %g and spans %g, which is too extreme to train on unscaled; "
                                "use scale = \"range\"",
                                j + 1, in->middle[j], in->range_gain[j] > 0 ? 2 * half_range : 0);
    }
    return RS_OK;
}

rs_status rs_inputs_prepare(const rs_matrix *x, rs_scale scale, void *memory, rs_inputs *out, rs_error *error) {
    double *numbers = memory;
    rs_inputs in = {.x = *x,
                    .offset = numbers,
                    .gain = numbers + x->cols,
                    .mean = numbers + 2 * x->cols,
                    .middle = numbers + 3 * x->cols,
                    .range_gain = numbers + 4 * x->cols,
                    .columns = (size_t *)(numbers + 5 * x->cols)};
    /* Each statistic waits in the array that is then worked out from it. */
    rs_matrix_reduce_columns(RS_MIN, x, in.middle);
    rs_matrix_reduce_columns(RS_MAX, x, in.range_gain);
    rs_matrix_reduce_columns(RS_MEAN, x, in.mean);
    if (scale == RS_SCALE_STANDARD)
        rs_matrix_reduce_columns(RS_SD, x, in.gain);
    for (size_t col = 0; col < x->cols; col++) {
        double low = in.middle[col];
        double high = in.range_gain[col];
        in.varying += high > low;
        if (high == low && scale != RS_SCALE_NONE)
            continue;
        size_t j = in.count++;
        in.columns[j] = col;
        in.mean[j] = high > low ? in.mean[col] : low;
        in.middle[j] = low / 2 + high / 2;
        in.range_gain[j] = high > low ? 2 / (high - low) : 0;
        in.offset[j] = scale == RS_SCALE_RANGE ? in.middle[j] : scale == RS_SCALE_STANDARD ? in.mean[j] : 0;
        in.gain[j] = scale == RS_SCALE_RANGE ? in.range_gain[j] : scale == RS_SCALE_STANDARD ? 1 / in.gain[col] : 1;
    }
    *out = in;
    return error ? check_sizes(&in, scale, error) : RS_OK;
}

rs_inputs rs_inputs_by_range(const rs_inputs *inputs) {
    rs_inputs ranged = *inputs;
    ranged.offset = ranged.mean = inputs->middle;
    ranged.gain = inputs->range_gain;
    return ranged;
}

void rs_inputs_read(const rs_inputs *inputs, size_t row, size_t first, size_t count, double *out) {
    if (inputs->codes) {
        memset(out, 0, count * sizeof *out);
        if (inputs->codes[row] - first < count)
            out[inputs->codes[row] - first] = 1;
        return;
    }
    const double *from = rs_matrix_row(&inputs->x, row);
    if (!inputs->mean)
        memcpy(out, from + first, count * sizeof *out);
    else
        rs_vector()->scale(from, inputs->columns + first, inputs->mean + first, inputs->gain + first, out, count);
}

void rs_inputs_weights(const rs_inputs *inputs, const rs_matrix *layer, bool unscale, rs_matrix *weights,
                       double *biases) {
    if (inputs->count < inputs->x.cols)
        memset(weights->data, 0, rs_matrix_size(weights) * sizeof *weights->data);
    for (size_t u = 0; u < layer->rows; u++)
        biases[u] = rs_matrix_row(layer, u)[inputs->count];
    for (size_t j = 0; j < inputs->count; j++) {
        double *row = rs_matrix_row(weights, inputs->columns[j]);
        for (size_t u = 0; u < layer->rows; u++) {
            row[u] = rs_matrix_row(layer, u)[j] * (unscale ? inputs->gain[j] : 1);
            biases[u] -= unscale ? row[u] * inputs->offset[j] : 0;
        }
    }
}
