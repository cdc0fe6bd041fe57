/* Running and scoring trained layers. */
#include "bind/network.h"

#include "bind/values.h"
#include "network/apply.h"
#include "network/initial_weights.h"
#include "network/score.h"

static int network_apply(lua_State *L) {
    rs_problem problem = {0};
    bool greatest = lua_toboolean(L, 3);
    lua_settop(L, 2);
    rs_check_problem(L, 1, &problem);
    const rs_layer *layer = problem.model.layers;
    luaL_argcheck(L, problem.model.depth == 1 && !(greatest && rs_layer_recurrence(layer)), 1, "must have one layer");
    const rs_matrix *weights = rs_check_weights(L, 2, layer);
    rs_check_status(
        L, rs_apply(&problem, weights, rs_push_matrix(L, problem.inputs[0]->x.rows, greatest ? 1 : layer->units)),
        NULL);
    return 1;
}

static int network_first_weights(lua_State *L) {
    rs_random random = *rs_check_random(L, 2);
    rs_problem problem = {0};
    rs_check_problem(L, 1, &problem);
    rs_layer *layer = problem.model.layers;
    luaL_argcheck(L, layer->source_count == 1 && problem.input_count == 1 && problem.inputs[0]->mean, 1,
                  "must read scaled inputs");
    layer->stride = layer->inputs + 1; /* The layer is then laid out as its matrix is. */
    double *out = rs_push_matrix(L, layer->units, layer->stride)->data;
    rs_initialise_layer(&problem.model, 0, problem.inputs, &(rs_initial){0}, random, out);
    return 1;
}

static int network_split(lua_State *L) {
    rs_random random = *rs_check_random(L, 2);
    const size_t *classes = NULL;
    rs_split split = rs_check_split(L, 1, &classes);
    split.rows = rs_push_scratch(L, rs_split_size(&split), sizeof *split.rows);
    rs_check_status(L, rs_split_draw(&split, random, classes), NULL);
    rs_push_indices(L, split.rows, split.training);
    rs_push_indices(L, split.rows + split.training, split.validation);
    rs_push_indices(L, split.rows + split.training + split.validation, split.test);
    return 3;
}

static int network_classify(lua_State *L) {
    const rs_matrix *outputs = rs_check_matrix(L, 1);
    size_t first = rs_check_size(L, 2) - 1;
    size_t count = rs_check_size(L, 3);
    luaL_argcheck(L, first < outputs->cols && count > 0 && count <= outputs->cols - first, 2, "no such columns");
    rs_matrix *classes = rs_push_matrix(L, outputs->rows, 1);
    for (size_t i = 0; i < outputs->rows; i++)
        classes->data[i] = (double)rs_score_class(rs_matrix_row(outputs, i) + first, count) + 1;
    return 1;
}

static int network_auc(lua_State *L) {
    const rs_matrix *scores = rs_check_matrix(L, 1);
    const rs_matrix *truth = rs_check_matrix(L, 2);
    luaL_argcheck(L, scores->rows == truth->rows && scores->cols == truth->cols, 2, "has another shape");
    rs_matrix *areas = rs_push_matrix(L, 1, scores->cols);
    for (size_t col = 0; col < scores->cols; col++)
        rs_check_status(L, rs_score_auc(scores, truth, col, areas->data + col), NULL);
    return 1;
}

static int network_derivatives(lua_State *L) {
    const rs_activation *f = rs_check_activation(L, 1);
    const rs_matrix *states = rs_check_matrix(L, 2);
    double *out = rs_push_matrix(L, states->rows, states->cols)->data;
    for (size_t i = 0; i < rs_matrix_size(states); i++)
        out[i] = 1;
    f->times_derivative(states->data, out, rs_matrix_size(states));
    return 1;
}

static void push_hidden_activations(lua_State *L) {
    lua_newtable(L);
    for (const rs_activation *f = rs_activations()->table; f->name; f++) {
        if (f->kind == RS_SOFTMAX)
            continue;
        lua_newtable(L);
        rs_set_number(L, "low", f->low);
        rs_set_number(L, "high", f->high);
        lua_setfield(L, -2, f->name);
    }
}

int luaopen_repspace_core_network(lua_State *L) {
    static const luaL_Reg functions[] = {{"apply", network_apply},
                                         {"first_weights", network_first_weights},
                                         {"split", network_split},
                                         {"classify", network_classify},
                                         {"auc", network_auc},
                                         {"derivatives", network_derivatives},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    push_hidden_activations(L);
    lua_setfield(L, -2, "activations");
    rs_set_size(L, "scg_numerics", RS_SCG_NUMERICS);
    rs_set_size(L, "descent_numerics", RS_DESCENT_NUMERICS);
    rs_set_size(L, "max_sources", RS_MAX_SOURCES);
    rs_set_size(L, "max_inputs", RS_MAX_INPUTS);
    rs_set_size(L, "max_hidden_layers", RS_MAX_LAYERS - 1);
    rs_set_size(L, "max_targets", RS_MAX_GROUPS);
    return 1;
}
