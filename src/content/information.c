#include "content/information.h"

#include "base/elementary.h"
#include "base/memory.h"
#include "base/threads.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ROUND_OFF 1e-12

enum { DRAWS_AT_ONCE = 512 };

typedef struct {
    double rate; /* p(region | class) */
    size_t row;
} candidate;

typedef struct {
    double *of_class, *of_region, total;
    candidate *candidates;
} margins;

static margins margins_of(const rs_matrix *joint, rs_arena *arena) {
    margins m = {rs_arena_zeros(arena, joint->rows, sizeof(double)), rs_arena_zeros(arena, joint->cols, sizeof(double)),
                 0, rs_arena_take(arena, joint->rows, sizeof(candidate))};
    for (size_t x = 0; x < joint->rows && !arena->failed; x++)
        for (size_t y = 0; y < joint->cols; y++) {
            double cell = rs_matrix_row(joint, x)[y];
            m.of_class[x] += cell;
            m.of_region[y] += cell;
            m.total += cell;
        }
    return m;
}

static double share(double both, double of_class, double of_region, double total) {
    if (both <= 0)
        return 0;
    double ratio = (both / of_class) / (of_region / total);
    return fabs(ratio - 1) < ROUND_OFF ? 0 : both / total * rs_log(ratio) / M_LN2;
}

static int by_falling_rate(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    if (a->rate != b->rate)
        return a->rate > b->rate ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* The share is convex in (p(set, region), p(set)), so the best set is the first `*size` of the classes in falling
 * order of p(region | class). They are left at the start of m->candidates. */
static double best_set(const rs_matrix *joint, const margins *m, size_t region, size_t *size) {
    size_t count = 0;
    for (size_t x = 0; x < joint->rows; x++)
        if (rs_matrix_row(joint, x)[region] > 0)
            m->candidates[count++] = (candidate){rs_matrix_row(joint, x)[region] / m->of_class[x], x};
    qsort(m->candidates, count, sizeof *m->candidates, by_falling_rate);
    double best = 0, both = 0, of_set = 0;
    *size = 0;
    for (size_t i = 0; i < count; i++) {
        both += rs_matrix_row(joint, m->candidates[i].row)[region];
        of_set += m->of_class[m->candidates[i].row];
        double value = share(both, of_set, m->of_region[region], m->total);
        if (value > best * (1 + ROUND_OFF)) {
            best = value;
            *size = i + 1;
        }
    }
    return best;
}

static rs_status release(rs_arena *arena) {
    rs_status status = arena->failed ? RS_NO_MEMORY : rs_cancel_status();
    rs_arena_release(arena);
    return status;
}

rs_status rs_information_shares(const rs_matrix *joint, rs_matrix *shares) {
    rs_arena arena = {0};
    margins m = margins_of(joint, &arena);
    for (size_t x = 0; x < joint->rows && !arena.failed; x++)
        for (size_t y = 0; y < joint->cols; y++)
            rs_matrix_row(shares, x)[y] = share(rs_matrix_row(joint, x)[y], m.of_class[x], m.of_region[y], m.total);
    return release(&arena);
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
    return release(&arena);
}

/* Draws each region's samples from an urn of class numbers; the last region takes what is left. */
static void deal(const margins *m, rs_random random, uint32_t *urn, rs_matrix *table) {
    size_t left = 0;
    for (size_t x = 0; x < table->rows; x++)
        for (size_t end = left + (size_t)m->of_class[x]; left < end; left++)
            urn[left] = (uint32_t)x;
    memset(table->data, 0, rs_matrix_size(table) * sizeof *table->data);
    double draws[DRAWS_AT_ONCE];
    for (size_t y = 0; y + 1 < table->cols; y++)
        for (size_t wanted = (size_t)m->of_region[y], now = 0; wanted > 0; wanted -= now) {
            now = rs_min(wanted, DRAWS_AT_ONCE);
            rs_random_fill_uniform(&random, 0, 1, draws, now);
            if (rs_cancelled())
                return;
            for (size_t i = 0; i < now; i++) {
                size_t at = (size_t)(draws[i] * (double)left);
                rs_matrix_row(table, urn[at])[y]++;
                urn[at] = urn[--left];
            }
        }
    for (size_t i = 0; i < left; i++)
        rs_matrix_row(table, urn[i])[table->cols - 1]++;
}

static void summarise(const rs_matrix *table, const margins *m, double *out) {
    out[0] = 0;
    for (size_t y = 0; y < table->cols; y++) {
        double greatest = 0;
        for (size_t x = 0; x < table->rows; x++) {
            double value = share(rs_matrix_row(table, x)[y], m->of_class[x], m->of_region[y], m->total);
            out[0] += value;
            greatest = fmax(greatest, value);
        }
        size_t size = 0;
        out[1 + y] = greatest;
        out[1 + table->cols + y] = best_set(table, m, y, &size);
    }
}

rs_status rs_information_null(const rs_matrix *counts, rs_random random, rs_matrix *null) {
    bool failed = false;
#pragma omp parallel reduction(|| : failed)
    {
        rs_arena arena = {0};
        margins m = margins_of(counts, &arena);
        uint32_t *urn = rs_arena_take(&arena, (size_t)m.total, sizeof *urn);
        rs_matrix table = {counts->rows, counts->cols, rs_arena_take(&arena, rs_matrix_size(counts), sizeof(double))};
        failed = arena.failed;
#pragma omp for schedule(dynamic, 16)
        for (size_t i = 0; i < null->rows; i++) {
            if (failed || rs_cancelled())
                continue;
            deal(&m, rs_random_fork(random, i), urn, &table);
            summarise(&table, &m, rs_matrix_row(null, i));
        }
        rs_arena_release(&arena);
    }
    return failed ? RS_NO_MEMORY : rs_cancel_status();
}
