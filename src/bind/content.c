/* repspace.core.content: mutual information, volumes of polytopes, nearest points and input encodings. */
#include "base/threads.h"
#include "bind/values.h"
#include "content/encode.h"
#include "content/information.h"
#include "content/points.h"
#include "content/volume.h"
#include "similarity/ranks.h"

#include <math.h>

/* The test keeps the log of each number and factorial up to the number of samples. */
#define MOST_PERMUTED_SAMPLES 2e7

static rs_matrix *check_joint(lua_State *L, int index) {
    rs_matrix *joint = rs_check_matrix(L, index);
    luaL_argcheck(L, rs_matrix_size(joint) > 0, index, "is empty");
    for (size_t i = 0; i < rs_matrix_size(joint); i++)
        if (!(joint->data[i] >= 0 && isfinite(joint->data[i])))
            rs_fail(L, "row %zu, column %zu of the joint table is %g; give counts or probabilities, from 0 up",
                    i / joint->cols + 1, i % joint->cols + 1, joint->data[i]);
    return joint;
}

static int content_shares(lua_State *L) {
    rs_matrix *joint = check_joint(L, 1);
    rs_check_status(L, rs_information_shares(joint, rs_push_matrix(L, joint->rows, joint->cols)), NULL);
    return 1;
}

static int content_best_sets(lua_State *L) {
    rs_matrix *joint = check_joint(L, 1);
    rs_matrix *chosen = rs_push_matrix(L, joint->rows, joint->cols);
    rs_check_status(L, rs_information_best_sets(joint, chosen, rs_push_matrix(L, 1, joint->cols)->data), NULL);
    return 2;
}

static int content_likelihood_ratios(lua_State *L) {
    rs_matrix *counts = check_joint(L, 1);
    rs_check_status(L, rs_information_likelihood_ratios(counts, rs_push_matrix(L, counts->rows, counts->cols)), NULL);
    return 1;
}

static void check_whole_counts(lua_State *L, const rs_matrix *counts) {
    double total = 0;
    for (size_t i = 0; i < rs_matrix_size(counts); i++) {
        if (counts->data[i] != floor(counts->data[i]))
            rs_fail(L, "the joint table holds %g, but a test needs the number of samples; give whole counts",
                    counts->data[i]);
        total += counts->data[i];
    }
    if (total > MOST_PERMUTED_SAMPLES)
        rs_fail(L, "the joint table counts %g samples; test at most %g", total, MOST_PERMUTED_SAMPLES);
}

/* Reads the profiles, classes and strata from `index` on. It pushes scratch memory. */
static rs_table_blocks check_blocks(lua_State *L, int index, const rs_matrix *counts) {
    const rs_matrix *profiles = check_joint(L, index);
    size_t class_count = 0, strata_count = 0;
    const size_t *classes = rs_check_indices(L, index + 1, counts->rows, &class_count);
    const size_t *strata = rs_check_indices(L, index + 2, profiles->rows, &strata_count);
    luaL_argcheck(L, profiles->cols == counts->cols && class_count == profiles->rows && strata_count == profiles->rows,
                  index, "needs a row for each block and a column for each region");
    return (rs_table_blocks){profiles, classes, strata};
}

static int content_null(lua_State *L) {
    lua_settop(L, 7);
    const rs_matrix *counts = check_joint(L, 1), *tested = rs_check_matrix(L, 2);
    luaL_argcheck(L, tested->rows == counts->rows && tested->cols == counts->cols, 2, "has another shape");
    rs_random random = *rs_check_random(L, 4);
    rs_table_blocks blocks = {0};
    if (lua_isnil(L, 5))
        check_whole_counts(L, counts);
    else
        blocks = check_blocks(L, 5, counts);
    rs_matrix *null = rs_push_matrix(L, rs_check_size(L, 3), 2 + 2 * counts->cols);
    rs_check_status(L, rs_information_null(counts, tested, blocks.profiles ? &blocks : NULL, random, null), NULL);
    return 1;
}

static size_t index_in(lua_State *L, double number, size_t limit) {
    if (!(number >= 1 && number <= (double)limit))
        rs_fail(L, "a bound names %g; use numbers from 1 to %zu", number, limit);
    return (size_t)number - 1;
}

/* Reads rows of (region, plus, minus, offset), in order of region, into scratch memory that it pushes. */
static rs_regions check_regions(lua_State *L, const rs_matrix *forms, const rs_matrix *rows, size_t count) {
    size_t *first = rs_push_scratch(L, count + 1, sizeof *first);
    rs_bound *bounds = rs_push_scratch(L, rows->rows, sizeof *bounds);
    size_t started = 0;
    for (size_t i = 0; i < rows->rows; i++) {
        const double *row = rs_matrix_row(rows, i);
        size_t region = index_in(L, row[0], count);
        if (region + 1 < started)
            rs_fail(L, "the bounds are out of order; sort them by region");
        while (started <= region)
            first[started++] = i;
        bounds[i] = (rs_bound){index_in(L, row[1], forms->rows), index_in(L, row[2], forms->rows), row[3]};
    }
    while (started <= count)
        first[started++] = rows->rows;
    return (rs_regions){forms, count, first, bounds};
}

static int content_volumes(lua_State *L) {
    rs_matrix *forms = rs_check_matrix(L, 1);
    rs_matrix *bounds = rs_check_matrix(L, 2);
    size_t count = rs_check_size(L, 3);
    size_t draws = rs_check_size(L, 4);
    rs_random random = *rs_check_random(L, 5);
    luaL_argcheck(L, rs_matrix_size(forms) > 0 && rs_matrix_is_finite(forms), 1, "needs finite numbers");
    luaL_argcheck(L, bounds->cols == 4 && rs_matrix_is_finite(bounds), 2, "needs four finite columns");
    luaL_argcheck(L, draws <= 1e12, 4, "is too many");
    rs_regions regions = check_regions(L, forms, bounds, count);
    rs_check_status(L, rs_region_volumes(&regions, draws, random, rs_push_matrix(L, count, 2 + 2 * forms->cols)), NULL);
    return 1;
}

static int content_nearest(lua_State *L) {
    rs_matrix *points = rs_check_matrix(L, 1);
    bool others = lua_isnoneornil(L, 2);
    rs_matrix *queries = others ? points : rs_check_matrix(L, 2);
    luaL_argcheck(L, queries->cols == points->cols, 2, "has other dimensions than the points");
    rs_check_status(L, rs_nearest_points(points, queries, others, rs_push_matrix(L, queries->rows, 2)), NULL);
    return 1;
}

static int content_grid(lua_State *L) {
    rs_matrix *points = rs_check_matrix(L, 1);
    size_t rows = rs_check_size(L, 2);
    size_t cols = rs_check_size(L, 3);
    rs_grid grid = {rs_check_size(L, 4) - 1, rs_check_size(L, 5) - 1, luaL_checknumber(L, 6), luaL_checknumber(L, 7),
                    luaL_checknumber(L, 8)};
    luaL_argcheck(L, rows > 0 && cols > 0, 2, "needs a cell");
    luaL_argcheck(L, grid.across < points->cols && grid.down < points->cols, 4, "no such column");
    lua_pushinteger(L, (lua_Integer)rs_count_in_grid(points, grid, rs_push_matrix(L, rows, cols)));
    return 2;
}

static int content_uniform_in_box(lua_State *L) {
    rs_random *random = rs_check_random(L, 1);
    rs_matrix *box = rs_check_matrix(L, 3);
    luaL_argcheck(L, box->rows == 2 && box->cols > 0, 3, "needs a row of low ends and a row of spans");
    rs_matrix *out = rs_push_matrix(L, rs_check_size(L, 2), box->cols);
    rs_uniform_in_box(random, rs_matrix_row(box, 0), rs_matrix_row(box, 1), out);
    rs_check_status(L, rs_cancel_status(), NULL);
    return 1;
}

static int content_encode(lua_State *L) {
    static const char *const codes[] = {"real", "binary", "gaussian", NULL};
    static const size_t fewest[] = {1, 1, 2}, most[] = {1, 52, 100000};
    const rs_matrix *m = rs_check_matrix(L, 1);
    rs_encoding encoding = {luaL_checkoption(L, 2, NULL, codes), rs_check_size(L, 3), luaL_checknumber(L, 4),
                            luaL_checknumber(L, 5), luaL_optnumber(L, 6, 1)};
    luaL_argcheck(L, encoding.units >= fewest[encoding.code] && encoding.units <= most[encoding.code], 3,
                  "is out of range");
    luaL_argcheck(L, encoding.high > encoding.low && isfinite(encoding.high - encoding.low), 5,
                  "must end a finite range");
    bool within = rs_encode(&encoding, m, rs_push_matrix(L, m->rows, m->cols * encoding.units)->data);
    rs_check_status(L, rs_cancel_status(), NULL);
    return within;
}

static int content_rising(lua_State *L) {
    const rs_matrix *m = rs_check_matrix(L, 1);
    size_t count = rs_matrix_size(m);
    luaL_argcheck(L, count <= RS_MOST_RANKED && rs_matrix_is_finite(m), 1, "is too long, or not finite");
    rs_ranked *sorted = rs_push_scratch(L, count, sizeof *sorted);
    size_t *order = rs_push_scratch(L, count, sizeof *order);
    rs_check_status(L, rs_sort(m->data, count, sorted), NULL);
    for (size_t i = 0; i < count; i++)
        order[i] = sorted[i].index;
    rs_push_indices(L, order, count);
    return 1;
}

int luaopen_repspace_core_content(lua_State *L) {
    static const luaL_Reg functions[] = {{"shares", content_shares},
                                         {"best_sets", content_best_sets},
                                         {"likelihood_ratios", content_likelihood_ratios},
                                         {"null", content_null},
                                         {"volumes", content_volumes},
                                         {"nearest", content_nearest},
                                         {"grid", content_grid},
                                         {"uniform_in_box", content_uniform_in_box},

                                         {"encode", content_encode},
                                         {"rising", content_rising},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
