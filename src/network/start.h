/* Starting weights. Squashing units follow Nguyen and Widrow (1990), allowing for each input's range. */
#ifndef RS_START_H
#define RS_START_H
#include "network/inputs.h"
#include "network/model.h"
#include "random/random.h"

/* Where one layer's draws come from. */
rs_random rs_start_stream(rs_random network, size_t layer);

/* A unit's draws are scaled to a set length. On inputs that span [-1, 1] it then has this gain and bias. */
typedef struct {
    double gain, bias;
} rs_unit_start;
rs_unit_start rs_start_unit(const rs_layer *layer, size_t varying, size_t unit, double sum_of_squares,
                            double first_draw);

/* Writes layer `l`'s part of `parameters`. `inputs` matters only for the first layer. */
void rs_start_layer(const rs_model *model, size_t l, const rs_inputs *inputs, rs_random network, double *parameters);
#endif
