/* Shares of mutual information, and their permutation null; information.h has the formula and its source. */
#include "content/information.h"

#include "base/each.h"
#include "base/elementary.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROUND_OFF 1e-12

typedef struct {
    double rate; /* p(region | class) */
    size_t row;
} candidate;

typedef struct {
    double *of_class, *of_region, total;
    candidate *candidates;
    const double *logs; /* Of each number up to the total, if the table holds counts; or else NULL. */
} margins;

static margins margins_of(const rs_matrix *joint, rs_arena *arena) {
    margins m = {rs_arena_zeros(arena, joint->rows, sizeof(double)), rs_arena_zeros(arena, joint->cols, sizeof(double)),
                 0, rs_arena_take(arena, joint->rows, sizeof(candidate)), NULL};
    for (size_t x = 0; x < joint->rows && !arena->failed; x++)
        for (size_t y = 0; y < joint->cols; y++) {
            double cell = rs_matrix_row(joint, x)[y];
            m.of_class[x] += cell;
            m.of_region[y] += cell;
            m.total += cell;
        }
    return m;
}

static inline double share(const margins *m, double both, double of_class, size_t region) {
    if (both <= 0)
        return 0;
    double of_region = m->of_region[region];
    const double *logs = m->logs;
    double gain = logs ? (logs[(long)both] - logs[(long)of_class]) - (logs[(long)of_region] - logs[(long)m->total])
                       : rs_log((both / of_class) / (of_region / m->total));
    return fabs(gain) < ROUND_OFF ? 0 : both / m->total * gain / M_LN2;
}

static inline double x_log_x(const margins *m, double x) {
    return x <= 0 ? 0 : x * (m->logs ? m->logs[(long)x] : rs_log(x));
}

static inline double likelihood_ratio(const margins *m, double both, size_t row, size_t region) {
    double of_class = m->of_class[row], of_region = m->of_region[region], total = m->total;
    if (both * total <= of_class * of_region)
        return 0;
    double cells = x_log_x(m, both) + x_log_x(m, of_class - both) + x_log_x(m, of_region - both) +
                   x_log_x(m, total - of_class - of_region + both);
    double sides =
        x_log_x(m, of_class) + x_log_x(m, total - of_class) + x_log_x(m, of_region) + x_log_x(m, total - of_region);
    return 2 * (cells - sides + x_log_x(m, total));
}

static int by_falling_rate(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    return rs_compare(b->rate, a->rate, a->row, b->row);
}

/* On the short lists of a permutation test, qsort's calls would take most of the time. */
static void sort_candidates(candidate *list, size_t count) {
    enum { FEW = 128 };
    if (count > FEW) {
        qsort(list, count, sizeof *list, by_falling_rate);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        candidate next = list[i];
        size_t at = i;
        for (; at > 0 && list[at - 1].rate < next.rate; at--)
            list[at] = list[at - 1];
        list[at] = next;
    }
}

/* The share is convex in (p(set, region), p(set)), so the best set is the first `*size` of the classes in falling
 * order of p(region | class). None below p(region) can add to it. They are left at the start of m->candidates. */
static double best_set(const rs_matrix *joint, const margins *m, size_t region, size_t *size) {
    size_t count = 0;
    double overall = m->of_region[region] / m->total;
    for (size_t x = 0; x < joint->rows; x++) {
        double rate = rs_matrix_row(joint, x)[region] / m->of_class[x];
        m->candidates[count] = (candidate){rate, x};
        count += rate > overall;
    }
    sort_candidates(m->candidates, count);
    double best = 0, both = 0, of_set = 0;
    *size = 0;
    for (size_t i = 0; i < count; i++) {
        both += rs_matrix_row(joint, m->candidates[i].row)[region];
        of_set += m->of_class[m->candidates[i].row];
        double value = share(m, both, of_set, region);
        if (value > best * (1 + ROUND_OFF)) {
            best = value;
            *size = i + 1;
        }
    }
    return best;
}

rs_status rs_information_shares(const rs_matrix *joint, rs_matrix *shares) {
    rs_arena arena = {0};
    margins m = margins_of(joint, &arena);
    for (size_t x = 0; x < joint->rows && !arena.failed; x++)
        for (size_t y = 0; y < joint->cols; y++)
            rs_matrix_row(shares, x)[y] = share(&m, rs_matrix_row(joint, x)[y], m.of_class[x], y);
    return rs_arena_finish(&arena);
}

rs_status rs_information_best_sets(const rs_matrix *joint, rs_matrix *chosen, double *shares) {
    rs_arena arena = {0};
    margins m = margins_of(joint, &arena);
    memset(chosen->data, 0, rs_matrix_size(chosen) * sizeof *chosen->data);
    for (size_t y = 0; y < joint->cols && !arena.failed && !rs_cancelled(); y++) {
        size_t size = 0;
        shares[y] = best_set(joint, &m, y, &size);
        for (size_t i = 0; i < size; i++)
            rs_matrix_row(chosen, m.candidates[i].row)[y] = 1;
    }
    return rs_arena_finish(&arena);
}

rs_status rs_information_likelihood_ratios(const rs_matrix *counts, rs_matrix *ratios) {
    rs_arena arena = {0};
    margins m = margins_of(counts, &arena);
    for (size_t x = 0; x < counts->rows && !arena.failed; x++)
        for (size_t y = 0; y < counts->cols; y++)
            rs_matrix_row(ratios, x)[y] = likelihood_ratio(&m, rs_matrix_row(counts, x)[y], x, y);
    return rs_arena_finish(&arena);
}

static void summarise(const rs_matrix *table, const rs_matrix *tested, const margins *m, double *out) {
    double bits = 0, greatest_ratio = 0;
    for (size_t y = 0; y < table->cols; y++) {
        double greatest = 0;
        for (size_t x = 0; x < table->rows; x++) {
            double both = rs_matrix_row(table, x)[y], value = share(m, both, m->of_class[x], y);
            double ratio = rs_matrix_row(tested, x)[y] != 0 ? likelihood_ratio(m, both, x, y) : 0;
            bits += value;
            greatest = value > greatest ? value : greatest;
            greatest_ratio = ratio > greatest_ratio ? ratio : greatest_ratio;
        }
        size_t size = 0;
        out[2 + y] = greatest;
        out[2 + table->cols + y] = best_set(table, m, y, &size);
    }
    out[0] = bits;
    out[1] = greatest_ratio;
}

/* The logarithms of the factorials of 0 to `total`, and then of those numbers themselves. */
static double *log_tables(size_t total, rs_arena *arena) {
    double *table = rs_arena_take(arena, total + 1, 2 * sizeof *table);
    for (size_t n = 0; table && n <= total; n++) {
        double log_n = table[total + 1 + n] = n < 2 ? 0 : rs_log((double)n);
        table[n] = n < 2 ? 0 : table[n - 1] + log_n;
    }
    return table;
}

typedef struct {
    const rs_matrix *counts, *tested;
    const rs_table_blocks *blocks;
    margins margins;
    const double *log_factorial;
    rs_random random;
    rs_matrix *null;
} null_work;

static rs_status summarise_random_table(void *context, size_t number) {
    const null_work *work = context;
    rs_arena arena = {0};
    rs_matrix table = *work->counts;
    margins m = work->margins;
    table.data = rs_arena_take(&arena, rs_matrix_size(&table), sizeof *table.data);
    m.candidates = rs_arena_take(&arena, table.rows, sizeof *m.candidates);
    rs_random random = rs_random_fork(work->random, number);
    if (!arena.failed && work->blocks)
        rs_random_table_of_blocks(work->blocks, random, &arena, &table);
    else if (!arena.failed)
        rs_random_table(&(rs_table_margins){m.of_class, m.of_region, m.total}, work->log_factorial, random, &arena,
                        &table);
    if (!arena.failed && !rs_cancelled())
        summarise(&table, work->tested, &m, rs_matrix_row(work->null, number));
    return rs_arena_finish(&arena);
}

rs_status rs_information_null(const rs_matrix *counts, const rs_matrix *tested, const rs_table_blocks *blocks,
                              rs_random random, rs_matrix *null) {
    rs_arena arena = {0};
    margins m = margins_of(counts, &arena);
    const double *log_factorial = blocks ? NULL : log_tables((size_t)m.total, &arena);
    if (arena.failed)
        return rs_arena_finish(&arena);
    m.logs = blocks ? NULL : log_factorial + (size_t)m.total + 1;
    null_work work = {counts, tested, blocks, m, log_factorial, random, null};
    rs_status status = rs_each(null->rows, true, summarise_random_table, &work);
    rs_arena_release(&arena);
    return status;
}
