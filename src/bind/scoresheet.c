/* Loops over matrices of scores, in which NaN is undefined. */
#include "base/memory.h"
#include "base/threads.h"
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
    double before = which == ALL || which == OTHERS, on = which == ALL || which == DIAGONAL, after = which != DIAGONAL;
#pragma omp parallel for if (rs_matrix_size(out) > 4 * (size_t)RS_PARALLEL_SIZE)
    for (size_t i = 0; i < out->rows; i++) {
        double *row = rs_matrix_row(out, i);
        for (size_t j = 0; j < rs_min(i, out->cols); j++)
            row[j] = before;
        for (size_t j = i; j < out->cols; j++)
            row[j] = after;
        if (i < out->cols)
            row[i] = on;
    }
    return 1;
}

typedef struct {
    size_t count, undefined;
    double mean, squares;
} summary;

static summary summarise(const double *scores, const double *mask, size_t size) {
    size_t count = 0, undefined = 0;
    double sum = 0, squares = 0;
    for (size_t k = 0; k < size; k++)
        if (mask[k] != 0) {
            bool defined = !isnan(scores[k]);
            sum += defined ? scores[k] : 0;
            count += defined;
            undefined += !defined;
        }
    double mean = count > 0 ? sum / (double)count : NAN;
    for (size_t k = 0; count > 0 && k < size; k++)
        if (mask[k] != 0 && !isnan(scores[k]))
            squares += (scores[k] - mean) * (scores[k] - mean);
    return (summary){count, undefined, mean, squares};
}

static summary pooled(summary a, summary b) {
    summary both = a.count > 0 ? a : b;
    both.count = a.count + b.count;
    both.undefined = a.undefined + b.undefined;
    if (a.count > 0 && b.count > 0) {
        double gap = b.mean - a.mean, share = (double)b.count / (double)both.count;
        both.mean += gap * share;
        both.squares += b.squares + gap * gap * share * (double)a.count;
    }
    return both;
}

static int sheet_summary(lua_State *L) {
    enum { RUN = 16384 }; /* Stays in the cache for its second pass. */
    const rs_matrix *scores = rs_check_matrix(L, 1), *mask = check_like(L, 2, scores);
    size_t size = rs_matrix_size(scores), runs = rs_blocks(size, RUN);
    summary *parts = rs_push_scratch(L, runs, sizeof *parts), all = {.mean = NAN};
#pragma omp parallel for schedule(dynamic) if (size > 4 * (size_t)RS_PARALLEL_SIZE)
    for (size_t run = 0; run < runs; run++)
        parts[run] = summarise(scores->data + run * RUN, mask->data + run * RUN, rs_min(RUN, size - run * RUN));
    for (size_t run = 0; run < runs; run++)
        all = pooled(all, parts[run]);
    lua_pushnumber(L, all.mean);
    lua_pushnumber(L, all.count > 1 ? sqrt(all.squares / (double)(all.count - 1)) : 0);
    lua_pushinteger(L, (lua_Integer)all.count);
    lua_pushinteger(L, (lua_Integer)all.undefined);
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
