/* The shape of a network, and where its parameters lie in one vector.
 *
 * The same input bits give the same network on every machine and with any number of threads. So nothing in this
 * folder calls BLAS or the C library's exp, and every sum has one order, whatever the width of the vectors. */
#ifndef RS_MODEL_H
#define RS_MODEL_H
#include "matrix/matrix.h"
#include "network/activation.h"

/* Raise one with any change that alters a bit of a network that is trained in that way. */
enum { RS_SCG_NUMERICS = 1, RS_DESCENT_NUMERICS = 2 };

enum {
    RS_MAX_LAYERS = 17,
    RS_MAX_SOURCES = 32, /* of one layer */
    RS_MAX_INPUTS = 64,  /* labels and sets of columns, in one network */
    RS_MAX_GROUPS = 64,
    RS_LINE = 8,   /* doubles in the widest vector */
    RS_LANES = 16, /* logical lanes of a sum over parameters */
    RS_BLOCK = 32, /* samples that pass through the layers together */
};

/* RS_FROM_ITSELF is the layer's own state at the row before. */
typedef enum { RS_FROM_NUMBERS, RS_FROM_LABEL, RS_FROM_LAYER, RS_FROM_ITSELF } rs_source_kind;

/* What feeds a layer: one of the network's inputs or layers. It has `count` of each unit's weights, from `first`. */
typedef struct {
    rs_source_kind kind;
    size_t index, first, count;
} rs_source;

/* Unit u has `inputs` weights, then its bias, then zeros, from offset + u * stride. */
typedef struct {
    size_t inputs, units, stride, offset;
    const rs_activation *activation;
    bool fixed_biases;
    size_t source_count;
    rs_source sources[RS_MAX_SOURCES];
} rs_layer;

/* A layer reads only earlier layers, and the last is the output. */
typedef struct {
    size_t depth, size, widest;
    rs_layer layers[RS_MAX_LAYERS];
    size_t group_count, groups[RS_MAX_GROUPS]; /* The outputs of each softmax, in order. */
} rs_model;

/* Start from {0}, give a layer its sources, and then add it. */
void rs_layer_add_source(rs_layer *layer, rs_source_kind kind, size_t index, size_t count);
void rs_model_add_layer(rs_model *model, const rs_layer *layer);

/* Its source of the kind RS_FROM_ITSELF, or NULL. */
const rs_source *rs_layer_recurrence(const rs_layer *layer);

/* Whether it reads nothing but numbers or one earlier layer, and learns its biases. */
bool rs_layer_is_plain(const rs_layer *layer);

static inline const rs_layer *rs_model_output(const rs_model *model) { return &model->layers[model->depth - 1]; }

/* Between the vector and a matrix with a row for each unit: its weights, then its bias. */
void rs_layer_export(const rs_layer *layer, const double *parameters, rs_matrix *out);
void rs_layer_import(const rs_layer *layer, const rs_matrix *from, double *parameters);
#endif
