/* Swaps from many starts find a good order. Branch and bound then proves or betters it, where that is quick. */
#include "statistics/relabel.h"

#include "base/memory.h"
#include "base/threads.h"
#include "matrix/matrix.h"
#include "matrix/pairs.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* The whole tree for RS_ALWAYS_EXHAUSTIVE points has 9,864,100 nodes. */
enum { MOST_NODES = 10000000, MOST_TO_PROVE = 24, FEWEST_STARTS = 4, MOST_STARTS = 1000 };
static const double SEARCH_WORK = 4e8, TIE = 1e-12;

/* Both are square. */
typedef struct {
    size_t n;
    double *a, *b;
} problem;

/* The sum of squared differences, which falls as the sum of products rises. */
static double misfit(const problem *p, const size_t *order) {
    double sum = 0;
    for (size_t i = 0; i < p->n; i++)
        for (size_t j = 0; j < i; j++) {
            double difference = p->a[i * p->n + j] - p->b[order[i] * p->n + order[j]];
            sum += difference * difference;
        }
    return sum;
}

static void add_multiple(double *restrict into, double factor, const double *restrict row, size_t n) {
    for (size_t k = 0; k < n; k++)
        into[k] += factor * row[k];
}

/* gains(i, k) is the sum of products that place i would have if it held point k. `change` is scratch. */
static void swap_places(const problem *p, size_t r, size_t s, size_t *order, double *gains, double *change) {
    size_t n = p->n;
    for (size_t k = 0; k < n; k++)
        change[k] = p->b[order[s] * n + k] - p->b[order[r] * n + k];
    for (size_t i = 0; i < n; i++)
        add_multiple(gains + i * n, p->a[r * n + i] - p->a[s * n + i], change, n);
    size_t point = order[r];
    order[r] = order[s];
    order[s] = point;
}

/* Gives each place in turn its best swap, until none helps. `gains` is scratch for n + 1 rows. */
static void climb(const problem *p, size_t *order, double *gains) {
    size_t n = p->n;
    memset(gains, 0, n * n * sizeof *gains);
    for (size_t i = 0; i < n && !rs_cancelled(); i++)
        for (size_t j = 0; j < n; j++)
            add_multiple(gains + i * n, p->a[i * n + j], p->b + order[j] * n, n);
    for (size_t r = 0, idle = 0; idle < n && !rs_cancelled(); r = (r + 1) % n) {
        size_t partner = r;
        double best = TIE;
        for (size_t s = 0; s < n; s++) {
            double gain = gains[r * n + order[s]] - gains[r * n + order[r]] + gains[s * n + order[r]] -
                          gains[s * n + order[s]] + 2 * p->a[r * n + s] * p->b[order[r] * n + order[s]];
            if (gain > best)
                best = gain, partner = s;
        }
        idle = partner == r ? idle + 1 : 0;
        if (partner != r)
            swap_places(p, r, partner, order, gains, gains + n * n);
    }
}

/* The points from the most central to the most remote. `sums` is scratch. */
static void sort_by_remoteness(double *square, size_t n, double *sums, size_t *sorted) {
    rs_matrix_reduce_rows(RS_SUM, &(rs_matrix){n, n, square}, sums);
    for (size_t i = 0; i < n; i++) {
        size_t at = i;
        for (; at > 0 && sums[sorted[at - 1]] > sums[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = i;
    }
}

/* The first start pairs points that are equally remote; the rest are random. `orders` holds a row for each. */
static void search(const problem *p, rs_random random, size_t starts, size_t threads, size_t *orders, double *gains,
                   size_t *best) {
    size_t n = p->n;
    sort_by_remoteness(p->a, n, gains, orders + n);
    sort_by_remoteness(p->b, n, gains, orders + 2 * n);
    for (size_t i = 0; i < n; i++)
        orders[orders[n + i]] = orders[2 * n + i];
    double misfits[MOST_STARTS];
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t start = 0; start < starts; start++) {
        rs_random own = rs_random_fork(random, start);
        if (start > 0)
            rs_random_permutation(&own, orders + start * n, n);
        climb(p, orders + start * n, gains + (size_t)omp_get_thread_num() * n * (n + 1));
        misfits[start] = misfit(p, orders + start * n);
    }
    size_t winner = 0;
    for (size_t start = 1; start < starts; start++)
        winner = misfits[start] < misfits[winner] - TIE ? start : winner;
    memcpy(best, orders + winner * n, n * sizeof *best);
}

typedef struct {
    const problem *problem;
    rs_relabelling *out;
    size_t order[MOST_TO_PROVE], nodes;
    double least;
} proof;

/* Tries each remaining point at `place`. A partial misfit can only grow, so most branches end early. */
static void branch(proof *f, size_t place, double so_far) {
    size_t n = f->problem->n;
    if (place == n) {
        if (so_far < f->least - TIE) {
            f->least = so_far, f->out->ties = 0;
            memcpy(f->out->order, f->order, n * sizeof *f->order);
        }
        f->out->ties++;
        return;
    }
    const double *a = f->problem->a + place * n;
    size_t displaced = f->order[place];
    for (size_t k = place; k < n && ++f->nodes <= MOST_NODES; k++) {
        size_t point = f->order[k];
        const double *b = f->problem->b + point * n;
        double sum = so_far;
        for (size_t j = 0; j < place; j++)
            sum += (a[j] - b[f->order[j]]) * (a[j] - b[f->order[j]]);
        if (sum > f->least + TIE)
            continue;
        f->order[k] = displaced, f->order[place] = point;
        branch(f, place + 1, sum);
        f->order[place] = displaced, f->order[k] = point;
    }
}

static bool prove(const problem *p, rs_relabelling *out) {
    proof f = {.problem = p, .out = out, .least = misfit(p, out->order)};
    memcpy(f.order, out->order, p->n * sizeof *f.order);
    branch(&f, 0, 0);
    return f.nodes <= MOST_NODES;
}

rs_status rs_relabel(const double *a, const double *b, size_t n, rs_random random, rs_relabelling *out) {
    double affordable = fmax(FEWEST_STARTS, fmin(MOST_STARTS, SEARCH_WORK / ((double)n * (double)n * (double)n)));
    size_t starts = n <= RS_ALWAYS_EXHAUSTIVE ? FEWEST_STARTS : (size_t)affordable;
    size_t threads = n <= RS_ALWAYS_EXHAUSTIVE ? 1 : rs_min((size_t)rs_threads(), starts);
    rs_arena arena = {0};
    problem p = {n, rs_arena_take(&arena, n * n, sizeof *p.a), rs_arena_take(&arena, n * n, sizeof *p.b)};
    size_t *orders = rs_arena_take(&arena, starts * n, sizeof *orders);
    double *gains = rs_arena_take(&arena, threads * n * (n + 1), sizeof *gains);
    if (!arena.failed) {
        for (size_t i = 0; i < n; i++) {
            rs_pair_row(a, n, i, p.a + i * n);
            rs_pair_row(b, n, i, p.b + i * n);
        }
        search(&p, random, starts, threads, orders, gains, out->order);
        out->ties = 0;
        out->exhaustive = n <= MOST_TO_PROVE && prove(&p, out);
    }
    return rs_arena_finish(&arena);
}
