/* Runs a trained layer, in double precision. The bits are the same on every machine. */
#ifndef RS_APPLY_H
#define RS_APPLY_H
#include "network/problem.h"

/* The problem's model has one layer, and each source but the layer itself is one of its inputs. `weights` is as from
 * rs_layer_export. `out` gets the states, or if it has one column for several units the number of the greatest.
 * Fails with RS_NO_MEMORY, RS_CANCELLED. */
rs_status rs_apply(const rs_problem *problem, const rs_matrix *weights, rs_matrix *out);
#endif
