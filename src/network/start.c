#include "network/start.h"

#include "base/elementary.h"
#include "base/sizes.h"
#include "network/vector.h"

#include <math.h>
#include <string.h>

rs_random rs_start_stream(rs_random network, size_t layer) { return rs_random_fork(network, layer); }

rs_unit_start rs_start_unit(const rs_layer *layer, size_t varying, size_t unit, double sum_of_squares,
                            double first_draw) {
    double root = sqrt(sum_of_squares);
    if (layer->activation != RS_TANH && layer->activation != RS_LOGISTIC)
        return (rs_unit_start){(layer->activation == RS_RELU ? sqrt(2) : 1) / root, 0};
    /* The length makes the units' steep regions tile the inputs; a logistic unit's is twice as wide as tanh's. */
    double length = (layer->activation == RS_TANH ? 1.4 : 2.8) * rs_pow((double)layer->units, 1 / (double)varying);
    double place = layer->units > 1 ? 2 * (double)unit / (double)(layer->units - 1) - 1 : 0;
    return (rs_unit_start){length / root, length * place * copysign(1, first_draw)};
}

static void draw_unit(const rs_random *stream, size_t unit, size_t count, double *out) {
    for (size_t first = 0; first < count; first += RS_DRAW) {
        double drawn[RS_DRAW];
        rs_vector()->draw(stream, unit, first, RS_DRAW, drawn);
        memcpy(out + first, drawn, rs_min(RS_DRAW, count - first) * sizeof *out);
    }
}

/* Input j, in the coordinates that the weights act on, times `reach` less `shift` spans [-1, 1]. */
typedef struct {
    double reach, shift;
} range;

static range range_of(const rs_layer *layer, const rs_inputs *inputs, size_t j) {
    if (inputs)
        return (range){inputs->reach[j] / inputs->gain[j], inputs->reach[j] * (inputs->middle[j] - inputs->offset[j])};
    return layer[-1].activation == RS_LOGISTIC ? (range){2, 1} : (range){1, 0};
}

static void shape_unit(const rs_layer *layer, const rs_inputs *inputs, size_t unit, double *weights) {
    double squares = 0;
    for (size_t j = 0; j < layer->inputs; j++)
        squares += !inputs || inputs->reach[j] > 0 ? weights[j] * weights[j] : 0;
    rs_unit_start start = rs_start_unit(layer, inputs ? inputs->varying : layer->inputs, unit, squares, weights[0]);
    for (size_t j = 0; j < layer->inputs; j++) {
        range span = range_of(layer, inputs, j);
        start.bias -= start.gain * weights[j] * span.shift;
        weights[j] *= start.gain * span.reach;
    }
    weights[layer->inputs] = start.bias;
}

void rs_start_layer(const rs_model *model, size_t l, const rs_inputs *inputs, rs_random network, double *parameters) {
    const rs_layer *layer = &model->layers[l];
    rs_random stream = rs_start_stream(network, l);
    /* A softmax over bounded states keeps its draws as they are. */
    bool as_drawn = layer->activation == RS_SOFTMAX && l > 0 && layer[-1].activation != RS_RELU;
#pragma omp parallel for if (layer->units * layer->inputs > 16 * (size_t)RS_PARALLEL_SIZE)
    for (size_t u = 0; u < layer->units; u++) {
        double *weights = parameters + layer->offset + u * layer->stride;
        draw_unit(&stream, u, layer->inputs + 1, weights);
        if (!as_drawn)
            shape_unit(layer, l == 0 ? inputs : NULL, u, weights);
    }
}
