#include "statistics/mantel.h"

#include "base/memory.h"
#include "base/threads.h"
#include "statistics/pairs.h"

#include <float.h>
#include <omp.h>
#include <string.h>

/* Orders are taken a batch at a time, so that each strip of `a` is read from memory once for them all. */
enum { BATCH = 16, PARALLEL_WORK = 1 << 20 };

typedef struct {
    const rs_mantel *mantel;
    size_t width;  /* n, rounded up to a step */
    float *strips; /* a: for each strip, its columns from the step that holds the diagonal; 0 on and below that */
    float *square; /* b */
} rough_copy;

typedef struct {
    size_t *orders;
    uint32_t *places;
    float *scratch;
} workspace;

/* Each lane adds an eighth of a row; the rest covers rounding the inputs and adding the lanes. */
double rs_mantel_error(size_t n) { return ((double)n / 8 + 12) * FLT_EPSILON / 2; }

static size_t strip_start(size_t row) { return row / RS_STEP * RS_STEP; }

static void fill_strips(const rough_copy *copy) {
    size_t n = copy->mantel->n;
    float *out = copy->strips;
    for (size_t top = 0; top < n && !rs_cancelled(); top += RS_STRIP)
        for (size_t j = strip_start(top); j < copy->width; j++)
            for (size_t i = top; i < top + RS_STRIP; i++)
                *out++ = i < j && j < n ? (float)copy->mantel->a[rs_pair_at(n, i, j)] : 0;
}

static void fill_square(const rough_copy *copy) {
    size_t n = copy->mantel->n;
    for (size_t top = 0; top < n && !rs_cancelled(); top += RS_STEP)
        for (size_t j = top + 1; j < n; j++)
            for (size_t i = top; i < rs_min(top + RS_STEP, j); i++)
                copy->square[i * copy->width + j] = copy->square[j * copy->width + i] =
                    (float)copy->mantel->b[rs_pair_at(n, i, j)];
}

static void add_rough_sums(const rough_copy *copy, const workspace *work, size_t count, double *sums) {
    const rs_mantel_kernel *kernel = rs_mantel_kernels();
    size_t n = copy->mantel->n;
    size_t width = copy->width;
    for (size_t p = 0; p < count; p++)
        for (size_t j = 0; j < width; j++)
            work->places[p * width + j] = j < n ? kernel->place(work->orders[p * n + j]) : 0;
    const float *a = copy->strips;
    for (size_t top = 0; top < n && !rs_cancelled(); top += RS_STRIP) {
        size_t start = strip_start(top);
        for (size_t p = 0; p < count; p++) {
            const float *rows[RS_STRIP];
            for (size_t r = 0; r < RS_STRIP; r++)
                rows[r] = copy->square + work->orders[p * n + rs_min(top + r, n - 1)] * width;
            sums[p] += kernel->strip(a, work->places + p * width + start, width - start, rows, width, work->scratch);
        }
        a += (width - start) * RS_STRIP;
    }
}

static double precise_sum(const rs_mantel *mantel, const size_t *order) {
    size_t n = mantel->n;
    const double *a = mantel->a;
    double total = 0;
    for (size_t i = 0; i < n && (i % 256 != 255 || !rs_cancelled()); i++) {
        double sum = 0;
        for (size_t j = i + 1; j < n; j++)
            sum += *a++ * mantel->b[rs_pair_at(n, rs_min(order[i], order[j]), rs_max(order[i], order[j]))];
        total += sum;
    }
    return total;
}

static void run_batch(const rough_copy *copy, const workspace *work, const rs_orders *orders, uint64_t first,
                      size_t count, double *sums) {
    const rs_mantel *mantel = copy->mantel;
    double batch[BATCH];
    for (size_t p = 0; p < count; p++) {
        size_t *order = work->orders + p * mantel->n;
        rs_orders_get(orders, first + p, mantel->n, order);
        batch[p] = copy->square ? 0 : precise_sum(mantel, order);
    }
    if (copy->square)
        add_rough_sums(copy, work, count, batch);
    memcpy(sums, batch, count * sizeof *sums);
}

rs_status rs_mantel_sums(const rs_mantel *mantel, const rs_orders *orders, uint64_t first, size_t count, bool rough,
                         double *sums) {
    size_t width = rs_round_up(mantel->n, RS_STEP);
    bool worth_threads = (double)count * (double)rs_pair_total(mantel->n) > PARALLEL_WORK;
    size_t threads = worth_threads ? rs_min((size_t)rs_threads(), rs_blocks(count, BATCH)) : 1;
    rs_arena arena = {0};
    rough_copy copy = {.mantel = mantel, .width = width};
    if (rough) {
        copy.strips = rs_arena_take(&arena, width * (width + RS_STEP) / 2, sizeof(float));
        copy.square = rs_arena_zeros(&arena, mantel->n * width, sizeof(float));
    }
    workspace all = {rs_arena_take(&arena, threads * BATCH * width, sizeof *all.orders),
                     rs_arena_take(&arena, threads * BATCH * width, sizeof *all.places),
                     rs_arena_take(&arena, threads * RS_STRIP * width, sizeof *all.scratch)};
    if (arena.failed) {
        rs_arena_release(&arena);
        return RS_NO_MEMORY;
    }
    if (rough) {
        fill_strips(&copy);
        fill_square(&copy);
    }
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t done = 0; done < count; done += BATCH) {
        size_t own = (size_t)omp_get_thread_num() * width;
        workspace work = {all.orders + own * BATCH, all.places + own * BATCH, all.scratch + own * RS_STRIP};
        if (!rs_cancelled())
            run_batch(&copy, &work, orders, first + done, rs_min(BATCH, count - done), sums + done);
    }
    rs_arena_release(&arena);
    return rs_cancel_status();
}
