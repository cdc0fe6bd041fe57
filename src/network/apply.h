/* Runs trained layers, in double precision. The bits are the same on every machine. */
#ifndef RS_APPLY_H
#define RS_APPLY_H
#include "network/inputs.h"
#include "network/model.h"

/* `layers` holds a matrix for each of the model's, as from rs_layer_export. `start` is NULL, or for each row a fixed
 * part of the first layer's sums. `out` gets the last layer's states. Fails with RS_NO_MEMORY, RS_CANCELLED. */
rs_status rs_apply(const rs_model *model, const rs_matrix *layers, const rs_inputs *inputs, const double *start,
                   rs_matrix *out);
#endif
