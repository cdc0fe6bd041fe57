/* Reads what is to be trained or run: its inputs, layers, starting weights and split. */
#include "bind/network.h"
#include "bind/values.h"

#include <string.h>

enum { MAX_UNITS = 1 << 26 };

/* Entry `i` of the list at `index`, which must be from 0 to `most`. */
static size_t size_at(lua_State *L, int index, size_t i, size_t most) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    size_t size = rs_check_size(L, -1);
    if (size > most)
        rs_fail(L, "a size of %zu is past the limit of %zu; use a smaller one", size, most);
    lua_pop(L, 1);
    return size;
}

/* Pushes a field that must be a list, and returns its length. */
static size_t push_list(lua_State *L, int index, const char *name) {
    rs_push_field(L, index, name);
    luaL_checktype(L, -1, LUA_TTABLE);
    return lua_rawlen(L, -1);
}

const rs_activation *rs_check_activation(lua_State *L, int index) {
    const char *name = luaL_checkstring(L, index);
    for (const rs_activation *f = rs_activations()->table; f->name; f++)
        if (strcmp(f->name, name) == 0)
            return f;
    rs_fail(L, "unknown activation \"%s\"; use a name from the table of activations", name);
}

void rs_hold(lua_State *L, int held) { lua_rawseti(L, held, (lua_Integer)lua_rawlen(L, held) + 1); }

/* Takes the entry of `from` that is on top of the stack: an input's number, or minus a layer's. */
static void add_source(lua_State *L, const rs_problem *problem, rs_layer *layer) {
    const rs_model *model = &problem->model;
    lua_Integer number = luaL_checkinteger(L, -1);
    if (number == 0 || number > (lua_Integer)problem->input_count || number < -1 - (lua_Integer)model->depth)
        rs_fail(L, "a layer reads what the model lacks; give an input, an earlier layer or the layer itself");
    size_t index = (size_t)(number > 0 ? number : -number) - 1;
    if (number > 0)
        rs_layer_add_source(layer, problem->inputs[index]->codes ? RS_FROM_LABEL : RS_FROM_NUMBERS, index,
                            problem->inputs[index]->count);
    else if (index < model->depth)
        rs_layer_add_source(layer, RS_FROM_LAYER, index, model->layers[index].units);
    else if (problem->sequences && !rs_layer_recurrence(layer))
        rs_layer_add_source(layer, RS_FROM_ITSELF, index, layer->units);
    else
        rs_fail(L, "a layer reads itself twice, or has no sequences to follow; give it some");
    luaL_argcheck(L, layer->sources[layer->source_count - 1].count > 0, 1, "has an empty input");
    lua_pop(L, 1);
}

/* Takes the rs.core.Layer that is on top of the stack. */
static void add_layer(lua_State *L, rs_problem *problem) {
    int index = lua_gettop(L);
    luaL_checktype(L, index, LUA_TTABLE);
    rs_push_field(L, index, "units");
    rs_layer layer = {.units = rs_check_size(L, -1)};
    rs_push_field(L, index, "activation");
    layer.activation = rs_check_activation(L, -1);
    layer.fixed_biases = rs_push_field(L, index, "bias") != LUA_TNIL;
    size_t sources = push_list(L, index, "from");
    luaL_argcheck(L, layer.units > 0 && layer.units <= MAX_UNITS && sources > 0 && sources <= RS_MAX_SOURCES, 1,
                  "bad sizes");
    for (size_t s = 0; s < sources; s++) {
        lua_rawgeti(L, -1, (lua_Integer)s + 1);
        add_source(L, problem, &layer);
    }
    rs_model_add_layer(&problem->model, &layer);
    lua_settop(L, index - 1);
}

static void check_model(lua_State *L, int index, rs_problem *problem) {
    rs_model *model = &problem->model;
    size_t depth = push_list(L, index, "layers"), grouped = 0;
    model->group_count = push_list(L, index, "groups");
    if (depth == 0 || depth > RS_MAX_LAYERS || model->group_count > RS_MAX_GROUPS)
        rs_fail(L, "the model has %zu layers and %zu softmaxes; see the limits of networks", depth, model->group_count);
    for (size_t l = 0; l < depth; l++) {
        lua_rawgeti(L, -2, (lua_Integer)l + 1);
        add_layer(L, problem);
    }
    for (size_t group = 0; group < model->group_count; group++) {
        grouped += model->groups[group] = size_at(L, -1, group, MAX_UNITS);
        luaL_argcheck(L, model->groups[group] > 0, index, "has an empty softmax");
    }
    const rs_layer *last = rs_model_output(model);
    luaL_argcheck(L, last->activation->kind != RS_SOFTMAX || grouped == last->units, index, "bad sizes");
    lua_pop(L, 2);
}

void rs_check_problem(lua_State *L, int index, rs_problem *problem) {
    luaL_checktype(L, index, LUA_TTABLE);
    lua_newtable(L);
    int held = lua_gettop(L);
    problem->input_count = push_list(L, index, "inputs");
    luaL_argcheck(L, problem->input_count > 0 && problem->input_count <= RS_MAX_INPUTS, index, "bad number of inputs");
    for (size_t i = 0; i < problem->input_count; i++) {
        lua_rawgeti(L, held + 1, (lua_Integer)i + 1);
        problem->inputs[i] = rs_check_inputs(L, -1);
        luaL_argcheck(L, problem->inputs[i]->x.rows == problem->inputs[0]->x.rows, index, "its inputs differ in rows");
        rs_hold(L, held);
    }
    size_t rows = problem->inputs[0]->x.rows;
    if (rs_push_field(L, index, "sequences") != LUA_TNIL) {
        problem->sequences = rs_check_sequences(L, -1);
        luaL_argcheck(L, problem->sequences->starts[problem->sequences->count] == rows, index, "bad sequences");
        rs_hold(L, held);
    }
    check_model(L, index, problem);
    if (rs_push_field(L, index, "start") != LUA_TNIL) {
        const rs_matrix *start = rs_check_matrix(L, -1);
        luaL_argcheck(L, start->rows == rows && start->cols == problem->model.layers->units, index, "bad start");
        problem->start = start->data;
        rs_hold(L, held);
    }
    lua_settop(L, held);
}

const rs_matrix *rs_check_weights(lua_State *L, int index, const rs_layer *layer) {
    const rs_matrix *weights = rs_check_matrix(L, index);
    luaL_argcheck(L, weights->rows == layer->units && weights->cols == layer->inputs + 1, index,
                  "a layer has the wrong shape");
    return weights;
}

void rs_check_initial(lua_State *L, int index, const rs_model *model, rs_initial *initial) {
    int held = lua_gettop(L);
    for (size_t l = 0; l < model->depth; l++, initial++, lua_settop(L, held)) {
        push_list(L, index, "layers");
        lua_rawgeti(L, -1, (lua_Integer)l + 1);
        rs_push_field(L, held + 2, "bias");
        *initial = (rs_initial){.bias = luaL_optnumber(L, -1, 0)};
        if (rs_push_field(L, held + 2, "given") != LUA_TNIL) {
            initial->kind = RS_INITIAL_GIVEN;
            initial->given = *rs_check_weights(L, -1, &model->layers[l]);
            rs_hold(L, held);
            continue;
        }
        if (rs_push_field(L, held + 2, "bound") != LUA_TNIL)
            initial->kind = RS_INITIAL_UNIFORM;
        else if (rs_push_field(L, held + 2, "sd") != LUA_TNIL)
            initial->kind = RS_INITIAL_NORMAL;
        initial->spread = luaL_optnumber(L, -1, 0);
    }
}

void rs_check_layers(lua_State *L, int index, const rs_model *model, rs_matrix *layers) {
    luaL_checktype(L, index, LUA_TTABLE);
    for (size_t l = 0; l < model->depth; l++) {
        lua_rawgeti(L, index, (lua_Integer)l + 1);
        layers[l] = *rs_check_weights(L, -1, &model->layers[l]);
        lua_pop(L, 1);
    }
}

void rs_push_layers(lua_State *L, const rs_model *model, const double *parameters) {
    lua_createtable(L, (int)model->depth, 0);
    for (size_t l = 0; l < model->depth; l++) {
        const rs_layer *layer = &model->layers[l];
        rs_layer_export(layer, parameters, rs_push_matrix(L, layer->units, layer->inputs + 1));
        lua_rawseti(L, -2, (lua_Integer)l + 1);
    }
}

rs_split rs_check_split(lua_State *L, int index, const size_t **classes) {
    const size_t most = (size_t)1 << 40;
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    rs_split split = {.training = size_at(L, index, 0, most),
                      .validation = size_at(L, index, 1, most),
                      .test = size_at(L, index, 2, most)};
    *classes = NULL;
    bool settled = rs_push_field(L, index, "rows") != LUA_TNIL;
    lua_pop(L, 1);
    if (rs_push_field(L, index, settled ? "rows" : "classes") != LUA_TNIL) {
        size_t count = 0;
        *(settled ? &split.given : classes) = rs_check_indices(L, -1, rs_split_size(&split), &count);
        luaL_argcheck(L, count == rs_split_size(&split), index, "needs an entry for each row");
        lua_remove(L, -2);
    }
    return split;
}
