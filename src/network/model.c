/* Lays a network's layers out in one vector of parameters. */
#include "network/model.h"

#include "base/sizes.h"

#include <string.h>

void rs_layer_add_source(rs_layer *layer, rs_source_kind kind, size_t index, size_t count) {
    layer->sources[layer->source_count++] = (rs_source){kind, index, layer->inputs, count};
    layer->inputs += count;
}

void rs_model_add_layer(rs_model *model, const rs_layer *layer) {
    rs_layer *added = &model->layers[model->depth++];
    *added = *layer;
    added->stride = rs_round_up(layer->inputs + 1, added == model->layers ? RS_LANES : RS_LINE);
    added->offset = model->size;
    model->size += rs_round_up(layer->units * added->stride, RS_LANES);
    model->widest = rs_max(model->widest, layer->units);
}

const rs_source *rs_layer_recurrence(const rs_layer *layer) {
    for (size_t s = 0; s < layer->source_count; s++)
        if (layer->sources[s].kind == RS_FROM_ITSELF)
            return &layer->sources[s];
    return NULL;
}

bool rs_layer_is_plain(const rs_layer *layer) {
    rs_source_kind kind = layer->sources->kind;
    return layer->source_count == 1 && (kind == RS_FROM_NUMBERS || kind == RS_FROM_LAYER) && !layer->fixed_biases;
}

void rs_layer_export(const rs_layer *layer, const double *parameters, rs_matrix *out) {
    for (size_t u = 0; u < layer->units; u++)
        memcpy(rs_matrix_row(out, u), parameters + layer->offset + u * layer->stride, out->cols * sizeof(double));
}

void rs_layer_import(const rs_layer *layer, const rs_matrix *from, double *parameters) {
    for (size_t u = 0; u < layer->units; u++)
        memcpy(parameters + layer->offset + u * layer->stride, rs_matrix_row(from, u), from->cols * sizeof(double));
}
