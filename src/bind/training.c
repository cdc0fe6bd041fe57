/* Runs, and the pool of threads that trains them. */
#include "base/threads.h"
#include "bind/network.h"
#include "bind/values.h"
#include "network/gradient_check.h"
#include "network/pool.h"

#include <string.h>

#define POOL "rs.Pool"

/* A pool's user value maps each run's address to its userdata, whose own user value holds all that it points into. */
static rs_pool *check_pool(lua_State *L) {
    rs_pool **slot = luaL_checkudata(L, 1, POOL);
    luaL_argcheck(L, *slot, 1, "is closed");
    return *slot;
}

static int pool_close(lua_State *L) {
    rs_pool **slot = luaL_checkudata(L, 1, POOL);
    rs_pool_free(*slot);
    *slot = NULL;
    if (lua_getiuservalue(L, 1, 1) != LUA_TTABLE)
        return 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        rs_run_release(lua_touserdata(L, -1));
    return 0;
}

static int training_pool(lua_State *L) {
    rs_pool **slot = rs_push_owner(L, POOL, sizeof(rs_pool *), pool_close);
    lua_newtable(L);
    lua_setiuservalue(L, -2, 1);
    *slot = rs_pool_new(rs_threads());
    if (!*slot)
        rs_fail(L, "cannot start %d threads; ask for fewer with --threads", rs_threads());
    return 1;
}

enum { SPEC = 2, HELD };

static void hold_top(lua_State *L) {
    lua_pushvalue(L, -1);
    rs_hold(L, HELD);
}

/* Pushes a field of the run's description, and keeps its value alive with the run. Returns its index. */
static int field(lua_State *L, const char *name) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (rs_push_field(L, SPEC, name) == LUA_TUSERDATA)
        hold_top(L);
    return lua_gettop(L);
}

static double number_or(lua_State *L, const char *name, double otherwise) {
    double number = luaL_optnumber(L, field(L, name), otherwise);
    lua_pop(L, 1);
    return number;
}

/* It leaves at HELD the list of what the problem points into. */
static void check_problem(lua_State *L, rs_problem *problem) {
    lua_settop(L, SPEC);
    rs_check_problem(L, SPEC, problem);
    problem->targets = rs_check_inputs(L, field(L, "targets"));
    problem->through = rs_check_size(L, field(L, "through"));
    problem->squared = lua_toboolean(L, field(L, "squared"));
    problem->loss_width = rs_check_size(L, field(L, "loss_width"));
    problem->margin = number_or(L, "margin", 0);
    problem->decay = number_or(L, "decay", 0);
    const rs_layer *output = rs_model_output(&problem->model);
    bool fits = problem->targets->x.rows == problem->inputs[0]->x.rows && problem->targets->count == output->units &&
                !rs_layer_recurrence(output);
    for (size_t i = 0; i < problem->input_count; i++)
        fits &= problem->inputs[i]->mean || problem->inputs[i]->codes;
    luaL_argcheck(L, fits, SPEC, "the inputs, targets and model do not fit");
    lua_settop(L, HELD);
}

static rs_optimiser check_optimiser(lua_State *L) {
    static const char *const methods[] = {"scg", "sgd", "adam", NULL};
    rs_optimiser optimiser = {.method = luaL_checkoption(L, field(L, "optimiser"), NULL, methods)};
    optimiser.min_gradient = number_or(L, "min_gradient", 0);
    optimiser.restart_every = rs_max(1, rs_check_size(L, field(L, "restart_every")));
    optimiser.batch = rs_max(1, (size_t)luaL_optinteger(L, field(L, "batch"), 1));
    optimiser.start_rows = rs_max(1, rs_check_size(L, field(L, "start_rows")));
    optimiser.rate = number_or(L, "rate", 0);
    optimiser.momentum = number_or(L, "momentum", 0);
    optimiser.shrink = number_or(L, "shrink", 0);
    optimiser.summed = lua_toboolean(L, field(L, "summed"));
    optimiser.warm_epochs = (size_t)luaL_optinteger(L, field(L, "warm_epochs"), 0);
    optimiser.warm_rate = number_or(L, "warm_rate", optimiser.rate);
    optimiser.warm_momentum = number_or(L, "warm_momentum", optimiser.momentum);
    return optimiser;
}

static rs_schedule check_schedule(lua_State *L) {
    rs_schedule schedule = {.epochs = rs_check_size(L, field(L, "epochs"))};
    schedule.patience = rs_check_size(L, field(L, "patience"));
    /* These come as each epoch plus one. */
    schedule.snapshot_epochs = rs_check_indices(L, field(L, "snapshots"), SIZE_MAX, &schedule.snapshot_count);
    hold_top(L);
    return schedule;
}

static void check_wide(lua_State *L, rs_training_run *run) {
    if (lua_isnil(L, field(L, "wide")))
        return;
    run->wide = rs_check_inputs(L, -1);
    luaL_argcheck(L, run->wide->mean && run->wide->x.rows == run->problem.targets->x.rows && run->count == 1, SPEC,
                  "bad wide inputs");
}

static rs_random check_stream(lua_State *L, int network, const char *name) {
    rs_push_field(L, network, name);
    return *rs_check_random(L, -1);
}

static void check_networks(lua_State *L, rs_training_run *run) {
    int list = field(L, "networks");
    size_t count = rs_check_list(L, list);
    luaL_argcheck(L, count > 0 && count <= RS_LANES, SPEC, "has too many networks, or none");
    for (; run->count < count; run->count++, lua_settop(L, list)) {
        size_t i = run->count;
        rs_split *split = &run->learners[i].split, *first = &run->learners->split;
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        luaL_checktype(L, -1, LUA_TTABLE);
        rs_push_field(L, list + 1, "split");
        *split = rs_check_split(L, -1, &run->classes);
        hold_top(L);
        luaL_argcheck(L,
                      split->training > 0 && rs_split_size(split) == run->problem.targets->x.rows &&
                          split->training == first->training && split->test == first->test,
                      SPEC, "the split does not fit the rows");
        run->split_randoms[i] = check_stream(L, list + 1, "split_random");
        run->weight_randoms[i] = check_stream(L, list + 1, "weight_random");
        run->learners[i].order_random = check_stream(L, list + 1, "order_random");
    }
}

static int training_lanes(lua_State *L) {
    rs_problem problem = {0};
    lua_pushvalue(L, 1);
    check_problem(L, &problem);
    rs_optimiser optimiser = check_optimiser(L);
    lua_pushinteger(L, optimiser.method == RS_SCG ? 1 : (lua_Integer)rs_descent_lanes(&optimiser, &problem));
    return 1;
}

static int training_submit(lua_State *L) {
    rs_problem problem = {0};
    check_problem(L, &problem);
    rs_training_run *run = memset(lua_newuserdatauv(L, sizeof *run, 1), 0, sizeof *run);
    lua_pushvalue(L, HELD);
    lua_setiuservalue(L, -2, 1);
    run->problem = problem;
    lua_pushvalue(L, HELD);
    rs_check_initial(L, SPEC, &problem.model, run->initial);
    run->optimiser = check_optimiser(L);
    run->schedule = check_schedule(L);
    run->watches_test = lua_toboolean(L, field(L, "watches_test"));
    check_networks(L, run);
    check_wide(L, run);
    rs_check_memory(L, rs_run_bytes(run), "training one of these networks");

    rs_pool *pool = check_pool(L);
    lua_getiuservalue(L, 1, 1);
    lua_pushvalue(L, HELD + 1);
    lua_rawsetp(L, -2, run);
    rs_pool_submit(pool, run);
    lua_pushlightuserdata(L, run);
    return 1;
}

static void set_matrix(lua_State *L, const char *name, size_t rows, size_t cols, const double *numbers) {
    memcpy(rs_push_matrix(L, rows, cols)->data, numbers, rows * cols * sizeof *numbers);
    lua_setfield(L, -2, name);
}

static void push_result(lua_State *L, const rs_training_run *run, const rs_monitor *monitor) {
    static const char *const stops[] = {"", "epochs", "gradient", "validation", "stalled", "diverged"};
    if (monitor->stop >= RS_STOP_CANCELLED)
        rs_fail(L, "%s", rs_status_text(monitor->stop == RS_STOP_CANCELLED ? RS_CANCELLED : RS_NO_MEMORY));
    const rs_model *model = &run->problem.model;
    lua_newtable(L);
    rs_set_text(L, "stop", stops[monitor->stop]);
    rs_set_size(L, "epochs", monitor->seen - 1);
    rs_matrix *history = rs_push_matrix(L, monitor->seen, run->watches_test ? RS_PARTS : RS_TEST);
    for (size_t epoch = 0; epoch < history->rows; epoch++)
        memcpy(rs_matrix_row(history, epoch), monitor->history + epoch * RS_PARTS, history->cols * sizeof(double));
    lua_setfield(L, -2, "history");
    if (run->problem.start)
        set_matrix(L, "start", run->problem.targets->x.rows, model->layers->units, run->problem.start);
    rs_push_layers(L, model, monitor->kept);
    lua_setfield(L, -2, "layers");
    if (run->schedule.snapshot_count == 0)
        return;
    lua_newtable(L);
    for (size_t i = 1; i <= run->schedule.snapshot_count; i++) {
        rs_push_layers(L, model, monitor->kept + i * model->size);
        lua_rawseti(L, -2, (lua_Integer)i);
    }
    lua_setfield(L, -2, "snapshots");
}

static int training_wait(lua_State *L) {
    double seconds = luaL_checknumber(L, 2);
    luaL_argcheck(L, seconds >= 0 && seconds <= 1, 2, "out of range");
    rs_check_status(L, rs_cancel_status(), NULL);
    rs_training_run *run = rs_pool_wait(check_pool(L), seconds);
    if (!run)
        return 0;
    lua_getiuservalue(L, 1, 1);
    lua_pushlightuserdata(L, run);
    lua_newtable(L);
    for (size_t i = 0; i < run->count; i++) {
        push_result(L, run, &run->learners[i].monitor);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    rs_run_release(run);
    lua_pushnil(L);
    lua_rawsetp(L, -4, run);
    return 2;
}

static int training_epochs_seen(lua_State *L) {
    check_pool(L);
    lua_getiuservalue(L, 1, 1);
    const rs_training_run *run =
        lua_rawgetp(L, -1, lua_touserdata(L, 2)) == LUA_TUSERDATA ? lua_touserdata(L, -1) : NULL;
    size_t seen = 0;
    for (size_t i = 0; run && i < run->count; i++)
        seen += run->learners[i].monitor.seen;
    lua_pushnumber(L, run ? (double)seen / (double)run->count : 0);
    return 1;
}

static double *check_parameters(lua_State *L, const char *name, const rs_model *model) {
    double *parameters = memset(rs_push_scratch(L, model->size, sizeof(double)), 0, model->size * sizeof(double));
    rs_matrix layers[RS_MAX_LAYERS];
    rs_check_layers(L, field(L, name), model, layers);
    for (size_t l = 0; l < model->depth; l++)
        rs_layer_import(&model->layers[l], &layers[l], parameters);
    return parameters;
}

static int training_gradient_check(lua_State *L) {
    rs_problem problem = {0};
    check_problem(L, &problem);
    const double *parameters = check_parameters(L, "at", &problem.model);
    const double *direction = check_parameters(L, "direction", &problem.model);
    double *gradient = rs_push_scratch(L, problem.model.size, sizeof *gradient);
    size_t count = 0;
    const size_t *rows = rs_check_indices(L, 1, problem.targets->x.rows, &count);

    rs_derivatives found = {.gradient = gradient};
    rs_check_status(L, rs_gradient_check(&problem, rows, count, parameters, direction, &found), NULL);
    lua_pushnumber(L, found.loss);
    lua_pushnumber(L, found.curvature);
    rs_push_layers(L, &problem.model, gradient);
    return 3;
}

int luaopen_repspace_core_training(lua_State *L) {
    static const luaL_Reg functions[] = {{"pool", training_pool},
                                         {"lanes", training_lanes},
                                         {"submit", training_submit},
                                         {"wait", training_wait},
                                         {"epochs_seen", training_epochs_seen},
                                         {"gradient_check", training_gradient_check},
                                         {NULL, NULL}};
    luaL_newmetatable(L, POOL);
    lua_pushboolean(L, false); /* Without its __gc, a pool's threads would outlive their data. */
    lua_setfield(L, -2, "__metatable");
    luaL_newlib(L, functions);
    return 1;
}
