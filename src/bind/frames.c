#include "similarity/frames.h"

#include "bind/sources.h"

#include <limits.h>

static const rs_matrix *check_frame(lua_State *L, int index) {
    const rs_matrix *m = rs_check_matrix(L, index);
    luaL_argcheck(L, rs_matrix_size(m) > 0 && m->rows <= INT_MAX && m->cols <= INT_MAX, index, "empty or too long");
    return m;
}

static int frames_centred(lua_State *L) {
    rs_source source = rs_check_source(L, 1);
    luaL_argcheck(L, source.metric != RS_STORED, 1, "points are expected");
    rs_matrix *out = rs_push_matrix(L, source.count, source.numbers.cols);
    rs_centring about = {0};
    rs_check_status(L, rs_frame_centred(&source, out, rs_push_matrix(L, 1, source.count)->data, &about), NULL);
    lua_pushnumber(L, about.noise);
    lua_pushinteger(L, (lua_Integer)about.varying);
    return 4;
}

static int frames_directions(lua_State *L) {
    const rs_matrix *points = check_frame(L, 1);
    bool centre = lua_toboolean(L, 2);
    double noise = 0;
    rs_check_status(L, rs_frame_directions(points, centre, rs_push_matrix(L, points->rows, points->cols), &noise),
                    NULL);
    lua_pushnumber(L, noise);
    return 2;
}

static int frames_gram(lua_State *L) {
    const rs_matrix *x = check_frame(L, 1);
    bool of_rows = lua_toboolean(L, 2);
    size_t size = of_rows ? x->rows : x->cols;
    rs_check_status(L, rs_frame_gram(x, of_rows, rs_push_matrix(L, size, size)), NULL);
    return 1;
}

static int frames_divide(lua_State *L) {
    const rs_matrix *x = check_frame(L, 1), *lower = check_frame(L, 2);
    size_t count = 0;
    const size_t *cols = rs_check_indices(L, 3, x->cols, &count);
    luaL_argcheck(L, lower->rows == count && lower->cols == count, 2, "a row and a column for each chosen column");
    rs_matrix *out = rs_push_matrix(L, x->rows, count);
    rs_matrix_select(x, NULL, cols, out);
    rs_check_status(L, rs_frame_divide(out, lower), NULL);
    return 1;
}

int luaopen_repspace_core_frames(lua_State *L) {
    static const luaL_Reg functions[] = {{"centred", frames_centred},
                                         {"directions", frames_directions},
                                         {"gram", frames_gram},
                                         {"divide", frames_divide},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
