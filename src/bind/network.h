/* What the bindings of the network part share. */
#ifndef RS_BIND_NETWORK_H
#define RS_BIND_NETWORK_H
#include "bind/bind.h"
#include "network/initial_weights.h"
#include "network/problem.h"
#include "network/split.h"

const rs_inputs *rs_check_inputs(lua_State *L, int index);

/* Sequences are made from a label. */
const rs_sequences *rs_check_sequences(lua_State *L, int index);

/* Pops a value into the list at `held`, which keeps it alive. */
void rs_hold(lua_State *L, int held);

/* The model, inputs, sequences and start of an rs.core.Problem. It pushes a list of the values that they point into. */
void rs_check_problem(lua_State *L, int index, rs_problem *problem);

/* How each layer of an rs.core.Problem starts. It adds what they point into to the list on top of the stack. */
void rs_check_initial(lua_State *L, int index, const rs_model *model, rs_initial *initial);

const rs_activation *rs_check_activation(lua_State *L, int index);

/* A matrix with a row for each unit of the layer: its weights, then its bias. */
const rs_matrix *rs_check_weights(lua_State *L, int index, const rs_layer *layer);

/* From a list with a matrix for each of the model's layers. */
void rs_check_layers(lua_State *L, int index, const rs_model *model, rs_matrix *layers);
void rs_push_layers(lua_State *L, const rs_model *model, const double *parameters);

/* From {training, validation, test, classes or rows = {...}}. It pushes one value, which holds that list. */
rs_split rs_check_split(lua_State *L, int index, const size_t **classes);
#endif
