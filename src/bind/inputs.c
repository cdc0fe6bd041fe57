/* A network's inputs: scaled numbers, the Gram route's view of them, labels and sequences. */
#include "bind/network.h"
#include "bind/values.h"
#include "network/gram.h"

#include <string.h>

#define INPUTS "rs.Inputs"
#define SEQUENCES "rs.Sequences"

const rs_inputs *rs_check_inputs(lua_State *L, int index) { return luaL_checkudata(L, index, INPUTS); }

/* It keeps the first two arguments alive, since it points into them. */
static rs_inputs *push_inputs(lua_State *L, rs_inputs inputs, size_t extra) {
    lua_settop(L, 3);
    rs_inputs *stored = lua_newuserdatauv(L, sizeof *stored + extra, 2);
    *stored = inputs;
    for (int i = 1; i <= 2; i++) {
        lua_pushvalue(L, i);
        lua_setiuservalue(L, -2, i);
    }
    luaL_setmetatable(L, INPUTS);
    return stored;
}

static const rs_inputs *check_prepared(lua_State *L, int index) {
    const rs_inputs *inputs = rs_check_inputs(L, index);
    if (!inputs->mean)
        rs_fail(L, "these inputs have no scaling; make them with prepare");
    return inputs;
}

static int inputs_as_given(lua_State *L) {
    push_inputs(L, rs_inputs_as_given(rs_check_matrix(L, 1)), 0);
    return 1;
}

static int inputs_prepare(lua_State *L) {
    static const char *const scales[] = {"range", "standard", "none", NULL};
    const rs_matrix *x = rs_check_matrix(L, 1);
    int scale = luaL_checkoption(L, 2, NULL, scales);
    bool unchecked = lua_toboolean(L, 3);
    luaL_argcheck(L, rs_matrix_size(x) > 0, 1, "is empty");
    rs_inputs *inputs = push_inputs(L, rs_inputs_as_given(x), x->cols * RS_INPUTS_BYTES);
    rs_error error;
    rs_check_status(L, rs_inputs_prepare(x, scale, inputs + 1, inputs, unchecked ? NULL : &error), &error);
    return 1;
}

static int inputs_label(lua_State *L) {
    size_t categories = rs_check_size(L, 2), rows = 0;
    luaL_argcheck(L, categories <= INT32_MAX, 2, "is too large");
    lua_settop(L, 2);
    const size_t *given = rs_check_indices(L, 1, categories, &rows);
    lua_pushnil(L); /* It keeps a copy, and so has no need of the list. */
    lua_replace(L, 1);
    rs_inputs *label = push_inputs(L, (rs_inputs){.x.rows = rows, .count = categories}, rows * sizeof(uint32_t));
    uint32_t *codes = (uint32_t *)(label + 1);
    for (size_t row = 0; row < rows; row++)
        codes[row] = (uint32_t)given[row];
    label->codes = codes;
    return 1;
}

const rs_sequences *rs_check_sequences(lua_State *L, int index) { return luaL_checkudata(L, index, SEQUENCES); }

static int inputs_sequences(lua_State *L) {
    const rs_inputs *label = rs_check_inputs(L, 1);
    luaL_argcheck(L, label->codes && label->count <= label->x.rows, 1, "is not a label");
    rs_sequences *made = lua_newuserdatauv(L, sizeof *made + (label->count + 1 + label->x.rows) * sizeof(size_t), 1);
    *made = rs_sequences_of(label, (size_t *)(made + 1));
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    luaL_setmetatable(L, SEQUENCES);
    return 1;
}

static int inputs_rebind(lua_State *L) {
    rs_inputs inputs = *rs_check_inputs(L, 1);
    luaL_argcheck(L, !inputs.codes, 1, "is a label");
    const rs_matrix *x = rs_check_matrix(L, 2);
    luaL_argcheck(L, x->cols == inputs.x.cols, 2, "has another number of columns");
    inputs.x = *x;
    push_inputs(L, inputs, 0);
    return 1;
}

static int inputs_count(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)rs_check_inputs(L, 1)->count);
    return 1;
}

static int inputs_scaling(lua_State *L) {
    const rs_inputs *inputs = check_prepared(L, 1);
    rs_push_indices(L, inputs->columns, inputs->count);
    const double *arrays[] = {inputs->offset, inputs->gain, inputs->mean};
    for (size_t i = 0; i < 3; i++)
        memcpy(rs_push_matrix(L, 1, inputs->count)->data, arrays[i], inputs->count * sizeof(double));
    return 4;
}

static int inputs_weights(lua_State *L) {
    const rs_inputs *inputs = check_prepared(L, 1);
    const rs_matrix *layer = rs_check_matrix(L, 2);
    luaL_argcheck(L, layer->cols == inputs->count + 1, 2, "does not fit the inputs");
    bool unscale = lua_toboolean(L, 3);
    rs_matrix *weights = rs_push_matrix(L, inputs->x.cols, layer->rows);
    rs_inputs_weights(inputs, layer, unscale, weights, rs_push_matrix(L, 1, layer->rows)->data);
    return 2;
}

static int inputs_factor(lua_State *L) {
    const rs_inputs *inputs = check_prepared(L, 1);
    size_t count = inputs->x.rows + 1;
    rs_basis basis = {.pivots = rs_push_scratch(L, count, sizeof(size_t))};
    basis.factor = *rs_push_matrix(L, count, count);
    rs_check_status(L, rs_gram_factor(inputs, &basis), NULL);
    rs_push_indices(L, basis.pivots, basis.rank);
    return 2;
}

static int inputs_expand(lua_State *L) {
    const rs_inputs *inputs = check_prepared(L, 1);
    rs_basis basis = {.factor = *rs_check_matrix(L, 2)};
    const rs_matrix *coordinates = rs_check_matrix(L, 4);
    basis.pivots = rs_check_indices(L, 3, basis.factor.rows, &basis.rank);
    luaL_argcheck(L, basis.rank <= basis.factor.cols && basis.rank == coordinates->cols, 4, "does not fit the basis");
    rs_matrix *out = rs_check_matrix(L, 5);
    luaL_argcheck(L, out->rows == coordinates->rows && out->cols >= inputs->count, 5, "has the wrong shape");
    rs_check_status(L, rs_gram_expand(inputs, &basis, coordinates, out), NULL);
    return 0;
}

int luaopen_repspace_core_inputs(lua_State *L) {
    static const luaL_Reg functions[] = {{"as_given", inputs_as_given},
                                         {"prepare", inputs_prepare},
                                         {"rebind", inputs_rebind},
                                         {"count", inputs_count},
                                         {"scaling", inputs_scaling},
                                         {"factor", inputs_factor},
                                         {"weights", inputs_weights},
                                         {"expand", inputs_expand},
                                         {"label", inputs_label},
                                         {"sequences", inputs_sequences},
                                         {NULL, NULL}};
    luaL_newmetatable(L, INPUTS);
    luaL_newmetatable(L, SEQUENCES);
    luaL_newlib(L, functions);
    return 1;
}
