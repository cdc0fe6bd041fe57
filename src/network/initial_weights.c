/* Initial weights; initial_weights.h has the formulas. */
#include "network/initial_weights.h"

#include "base/elementary.h"
#include "base/sizes.h"
#include "network/vector.h"

#include <math.h>
#include <string.h>

rs_unit_scaling rs_initial_unit(const rs_layer *layer, size_t varying, size_t unit, double sum_of_squares,
                                double first_draw) {
    double root = sqrt(sum_of_squares);
    if (!rs_is_bounded(layer->activation))
        return (rs_unit_scaling){layer->activation->initial_norm / root, 0};
    double length = layer->activation->initial_norm * rs_pow((double)layer->units, 1 / (double)varying);
    double place = layer->units > 1 ? 2 * (double)unit / (double)(layer->units - 1) - 1 : 0;
    return (rs_unit_scaling){length / root, length * place * copysign(1, first_draw)};
}

static void draw_unit(const rs_random *stream, size_t unit, size_t count, double *out) {
    for (size_t first = 0; first < count; first += RS_DRAW) {
        double drawn[RS_DRAW];
        rs_vector()->draw(stream, unit, first, RS_DRAW, drawn);
        memcpy(out + first, drawn, rs_min(RS_DRAW, count - first) * sizeof *out);
    }
}

/* Input j, in the coordinates that the weights act on, times `range_gain` less `shift` spans [-1, 1]. */
typedef struct {
    double range_gain, shift;
} range;

static range range_of_input(const rs_inputs *inputs, size_t j) {
    return (range){inputs->range_gain[j] / inputs->gain[j],
                   inputs->range_gain[j] * (inputs->middle[j] - inputs->offset[j])};
}

static range range_of_states(const rs_activation *f) {
    double width = f->high - f->low;
    return rs_is_bounded(f) ? (range){2 / width, (f->high + f->low) / width} : (range){1, 0};
}

/* The layer is fed by `inputs`, or else by states of the range `below`. */
static void shape_unit(const rs_layer *layer, const rs_inputs *inputs, range below, size_t unit, double *weights) {
    double squares = 0;
    for (size_t j = 0; j < layer->inputs; j++)
        squares += !inputs || inputs->range_gain[j] > 0 ? weights[j] * weights[j] : 0;
    rs_unit_scaling start = rs_initial_unit(layer, inputs ? inputs->varying : layer->inputs, unit, squares, weights[0]);
    for (size_t j = 0; j < layer->inputs; j++) {
        range span = inputs ? range_of_input(inputs, j) : below;
        start.bias -= start.gain * weights[j] * span.shift;
        weights[j] *= start.gain * span.range_gain;
    }
    weights[layer->inputs] = start.bias;
}

static void share_variance(const rs_layer *layer, const rs_inputs *const *inputs, double *weights) {
    weights[layer->inputs] = 0;
    for (const rs_source *source = layer->sources; source < layer->sources + layer->source_count; source++) {
        size_t active = source->kind == RS_FROM_LABEL ? 1 : source->count;
        double bound = layer->activation->initial_norm * sqrt(3 / (double)(layer->source_count * active));
        for (size_t j = 0; j < source->count; j++) {
            range span = source->kind == RS_FROM_NUMBERS ? range_of_input(inputs[source->index], j) : (range){1, 0};
            weights[layer->inputs] -= bound * weights[source->first + j] * span.shift;
            weights[source->first + j] *= bound * span.range_gain;
        }
    }
}

static void shape_by_default(const rs_model *model, const rs_layer *layer, const rs_inputs *const *inputs, size_t unit,
                             double *weights) {
    const rs_source *source = layer->sources;
    if (!rs_layer_is_plain(layer)) {
        share_variance(layer, inputs, weights);
    } else if (source->kind == RS_FROM_NUMBERS) {
        shape_unit(layer, inputs[source->index], (range){0}, unit, weights);
    } else {
        const rs_activation *below = model->layers[source->index].activation;
        /* A softmax over bounded states keeps its draws as they are. */
        if (layer->activation->kind != RS_SOFTMAX || !rs_is_bounded(below))
            shape_unit(layer, NULL, range_of_states(below), unit, weights);
    }
}

void rs_initialise_layer(const rs_model *model, size_t l, const rs_inputs *const *inputs, const rs_initial *initial,
                         rs_random network, double *parameters) {
    const rs_layer *layer = &model->layers[l];
    rs_random stream = rs_random_fork(network, l);
    for (size_t u = 0; u < layer->units; u++) {
        double *weights = parameters + layer->offset + u * layer->stride;
        if (initial->kind == RS_INITIAL_GIVEN)
            memcpy(weights, rs_matrix_row(&initial->given, u), (layer->inputs + 1) * sizeof *weights);
        else if (initial->kind == RS_INITIAL_NORMAL)
            rs_random_fill_normal(&stream, 0, initial->spread, weights, layer->inputs + 1);
        else
            draw_unit(&stream, u, layer->inputs + 1, weights);
        if (initial->kind == RS_INITIAL_DEFAULT)
            shape_by_default(model, layer, inputs, u, weights);
        for (size_t j = 0; j <= layer->inputs && initial->kind == RS_INITIAL_UNIFORM; j++)
            weights[j] = initial->spread * weights[j] + 0.0; /* A bound of zero leaves no negative zeros. */
        if (layer->fixed_biases)
            weights[layer->inputs] = initial->bias;
    }
}
