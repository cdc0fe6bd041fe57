/* Loops over matrices of scores, in which NaN is undefined. */
#include "bind/bind.h"

#include <float.h>
#include <math.h>

static const rs_matrix *check_like(lua_State *L, int index, const rs_matrix *model) {
    const rs_matrix *m = rs_check_matrix(L, index);
    luaL_argcheck(L, m->rows == model->rows && m->cols == model->cols, index, "the shapes differ");
    return m;
}

static int sheet_mask(lua_State *L) {
    enum { ALL, ABOVE, OTHERS, DIAGONAL };
    int which = luaL_checkoption(L, 3, NULL, (const char *const[]){"all", "above", "others", "diagonal", NULL});
    rs_matrix *out = rs_push_matrix(L, rs_check_size(L, 1), rs_check_size(L, 2));
    for (size_t i = 0; i < out->rows; i++)
        for (size_t j = 0; j < out->cols; j++)
            rs_matrix_row(out, i)[j] = which == ALL || (which == ABOVE ? i < j : (i == j) == (which == DIAGONAL));
    return 1;
}

static int sheet_summary(lua_State *L) {
    const rs_matrix *scores = rs_check_matrix(L, 1), *mask = check_like(L, 2, scores);
    size_t count = 0, undefined = 0, size = rs_matrix_size(scores);
    double sum = 0, squares = 0;
    for (size_t k = 0; k < size; k++)
        if (mask->data[k] != 0) {
            bool defined = !isnan(scores->data[k]);
            sum += defined ? scores->data[k] : 0;
            count += defined;
            undefined += !defined;
        }
    double mean = count > 0 ? sum / (double)count : NAN;
    for (size_t k = 0; k < size; k++)
        if (mask->data[k] != 0 && !isnan(scores->data[k]))
            squares += (scores->data[k] - mean) * (scores->data[k] - mean);
    lua_pushnumber(L, mean);
    lua_pushnumber(L, count > 1 ? sqrt(squares / (double)(count - 1)) : 0);
    lua_pushinteger(L, (lua_Integer)count);
    lua_pushinteger(L, (lua_Integer)undefined);
    return 4;
}

static int sheet_defined(lua_State *L) {
    const rs_matrix *scores = rs_check_matrix(L, 1);
    double *values = rs_push_matrix(L, scores->rows, scores->cols)->data;
    double *flags = rs_push_matrix(L, scores->rows, scores->cols)->data;
    for (size_t k = 0; k < rs_matrix_size(scores); k++) {
        flags[k] = !isnan(scores->data[k]);
        values[k] = isnan(scores->data[k]) ? 0 : scores->data[k];
    }
    return 2;
}

static int sheet_clamp(lua_State *L) {
    const rs_matrix *scores = rs_check_matrix(L, 1);
    double low = luaL_checknumber(L, 2), high = luaL_checknumber(L, 3);
    double *out = rs_push_matrix(L, scores->rows, scores->cols)->data;
    for (size_t k = 0; k < rs_matrix_size(scores); k++) {
        double x = scores->data[k];
        out[k] = x < low ? low : x > high - 32 * DBL_EPSILON ? high : x;
    }
    return 1;
}

int luaopen_repspace_core_scoresheet(lua_State *L) {
    static const luaL_Reg functions[] = {{"mask", sheet_mask},
                                         {"summary", sheet_summary},
                                         {"defined", sheet_defined},
                                         {"clamp", sheet_clamp},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
