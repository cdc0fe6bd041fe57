/* Random contingency tables with given margins; random_table.h has the method and its source. */
#include "content/random_table.h"

#include "base/elementary.h"
#include "base/threads.h"

#include <string.h>

/* How many of `marked` samples are among `drawn` of `total`: P(k) = C(marked, k) C(total - marked, drawn - k) /
 * C(total, drawn). `f` holds log factorials. The counts and their products are exact as doubles. */
static double hypergeometric(double total, double marked, double drawn, const double *f, double uniform) {
    if (marked == total || drawn == total || marked == 0 || drawn == 0)
        return marked < drawn ? marked : drawn;
    int64_t n = (int64_t)total, m = (int64_t)marked, d = (int64_t)drawn;
    int64_t mode = (int64_t)((drawn + 1) * (marked + 1) / (total + 2));
    double at_mode =
        rs_exp(f[m] - f[mode] - f[m - mode] + f[n - m] - f[d - mode] - f[n - m + mode - d] - f[n] + f[d] + f[n - d]);
    double up = (double)mode, down = up, above = at_mode, below = at_mode, spare = total - marked - drawn;
    for (uniform -= at_mode; uniform >= 0 && above + below > 0; up++, down--) {
        above *= (marked - up) * (drawn - up) / ((up + 1) * (spare + up + 1));
        below *= down * (spare + down) / ((marked - down + 1) * (drawn - down + 1));
        uniform = uniform - above;
        if (uniform < 0)
            return up + 1;
        uniform = uniform - below;
        if (uniform < 0)
            return down - 1;
    }
    return (double)mode;
}

static void draw_cells(const rs_table_margins *margins, const double *log_factorial, rs_random random, rs_arena *arena,
                       rs_matrix *table) {
    double *left_in_col = rs_arena_take(arena, table->cols, sizeof *left_in_col), left = margins->total;
    if (arena->failed)
        return;
    memcpy(left_in_col, margins->of_col, table->cols * sizeof *left_in_col);
    rs_random_fill_uniform(&random, 0, 1, table->data, rs_matrix_size(table));
    for (size_t row = 0; row < table->rows && !rs_cancelled(); left -= margins->of_row[row++]) {
        double *cells = rs_matrix_row(table, row), total = left, drawn = margins->of_row[row];
        for (size_t col = 0; col < table->cols; col++) {
            cells[col] = hypergeometric(total, left_in_col[col], drawn, log_factorial, cells[col]);
            total -= left_in_col[col];
            left_in_col[col] -= cells[col];
            drawn -= cells[col];
        }
    }
}

/* A step of Fisher and Yates's shuffle: takes one of the items from `first` to before `end`. */
static size_t take(size_t *items, size_t first, size_t end, double uniform) {
    size_t at = first + (size_t)(int64_t)(uniform * (double)(int64_t)(end - first)), taken = items[at];
    items[at] = items[first];
    return taken;
}

static void shuffle_samples(const rs_table_margins *margins, rs_random random, rs_arena *arena, rs_matrix *table) {
    size_t count = (size_t)margins->total, *cols = rs_arena_take(arena, count, sizeof *cols);
    double *uniform = rs_arena_take(arena, count, sizeof *uniform);
    if (arena->failed)
        return;
    rs_random_fill_uniform(&random, 0, 1, uniform, count);
    memset(table->data, 0, rs_matrix_size(table) * sizeof *table->data);
    for (size_t col = 0, i = 0; col < table->cols; col++)
        for (size_t end = i + (size_t)margins->of_col[col]; i < end; i++)
            cols[i] = col;
    for (size_t row = 0, i = 0; row < table->rows; row++)
        for (size_t end = i + (size_t)margins->of_row[row]; i < end; i++)
            rs_matrix_row(table, row)[take(cols, i, count, uniform[i])]++;
}

void rs_random_table(const rs_table_margins *margins, const double *log_factorial, rs_random random, rs_arena *arena,
                     rs_matrix *table) {
    enum { SAMPLES_FOR_A_CELL = 25, MOST_SHUFFLED = 1 << 18 }; /* beyond either, drawing cells is quicker */
    if (margins->total < SAMPLES_FOR_A_CELL * (double)rs_matrix_size(table) && margins->total < MOST_SHUFFLED)
        shuffle_samples(margins, random, arena, table);
    else
        draw_cells(margins, log_factorial, random, arena, table);
}

void rs_random_table_of_blocks(const rs_table_blocks *blocks, rs_random random, rs_arena *arena, rs_matrix *table) {
    size_t count = blocks->profiles->rows, *classes = rs_arena_take(arena, count, sizeof *classes);
    double *uniform = rs_arena_take(arena, count, sizeof *uniform);
    if (arena->failed)
        return;
    rs_random_fill_uniform(&random, 0, 1, uniform, count);
    memset(table->data, 0, rs_matrix_size(table) * sizeof *table->data);
    memcpy(classes, blocks->classes, count * sizeof *classes);
    for (size_t i = 0, end = 0; i < count; i++) {
        while (end < count && blocks->strata[end] == blocks->strata[i])
            end++;
        double *cells = rs_matrix_row(table, take(classes, i, end, uniform[i]));
        for (size_t col = 0; col < table->cols; col++)
            cells[col] += rs_matrix_row(blocks->profiles, i)[col];
    }
}
