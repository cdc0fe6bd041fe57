/* Initial weights, by default from uniform draws. Layer l draws from fork l of the network's stream.
 * In a plain layer, bounded units follow Nguyen and Widrow (1990): with h units and n inputs that span [-1, 1], each
 * unit's weights have the length initial_norm h^(1/n), and the biases are evenly spaced. Others have the length
 * initial_norm and no bias. In any other layer, each of s sources has weights of variance initial_norm^2 / (s n), where
 * n is its number of units, or 1 for a label (after LeCun et al. 1998). */
#ifndef RS_INITIAL_WEIGHTS_H
#define RS_INITIAL_WEIGHTS_H
#include "network/inputs.h"
#include "network/model.h"
#include "random/random.h"

/* A unit's draws are scaled to a set length. On inputs that span [-1, 1] it then has this gain and bias. */
typedef struct {
    double gain, bias;
} rs_unit_scaling;
rs_unit_scaling rs_initial_unit(const rs_layer *layer, size_t varying, size_t unit, double sum_of_squares,
                                double first_draw);

typedef enum { RS_INITIAL_DEFAULT, RS_INITIAL_UNIFORM, RS_INITIAL_NORMAL, RS_INITIAL_GIVEN } rs_initial_kind;

/* How a layer starts. */
typedef struct {
    rs_initial_kind kind;
    double spread;   /* the bound or the standard deviation of its weights and biases */
    rs_matrix given; /* as from rs_layer_export */
    double bias;     /* if its biases are fixed */
} rs_initial;

/* Writes layer `l`'s part of `parameters`. */
void rs_initialise_layer(const rs_model *model, size_t l, const rs_inputs *const *inputs, const rs_initial *initial,
                         rs_random network, double *parameters);
#endif
