#include "io/square.h"
#include "base/threads.h"
#include "bind/bind.h"

static const rs_matrix *check_square(lua_State *L) {
    const rs_matrix *m = rs_check_matrix(L, 1);
    luaL_argcheck(L, m->rows == m->cols && m->rows > 0, 1, "must be square");
    return m;
}

static void set_count(lua_State *L, const char *name, size_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, name);
}

static void set_number(lua_State *L, const char *name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

static void set_region(lua_State *L, const char *name, rs_region region) {
    lua_newtable(L);
    set_count(L, "numbers", region.numbers);
    set_count(L, "nonzero", region.nonzero);
    set_number(L, "least", region.least);
    set_number(L, "greatest", region.greatest);
    lua_setfield(L, -2, name);
}

static int square_survey(lua_State *L) {
    rs_survey survey = rs_square_survey(check_square(L));
    rs_check_status(L, rs_cancel_status(), NULL);
    lua_newtable(L);
    set_region(L, "upper", survey.upper);
    set_region(L, "lower", survey.lower);
    set_region(L, "diagonal", survey.diagonal);
    set_number(L, "asymmetry", survey.asymmetry);
    set_count(L, "row", survey.row + 1);
    set_count(L, "col", survey.col + 1);
    return 1;
}

static int square_condense(lua_State *L) {
    static const char *const triangles[] = {"upper", "lower", "both", NULL};
    const rs_matrix *m = check_square(L);
    rs_triangle triangle = (rs_triangle)luaL_checkoption(L, 2, NULL, triangles);
    rs_square_condense(m, triangle, rs_push_matrix(L, 1, m->rows * (m->rows - 1) / 2)->data);
    rs_check_status(L, rs_cancel_status(), NULL);
    return 1;
}

int luaopen_repspace_core_square(lua_State *L) {
    static const luaL_Reg functions[] = {{"survey", square_survey}, {"condense", square_condense}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
