#include "similarity/frames.h"

#include "base/memory.h"
#include "similarity/each.h"

#include <cblas.h>
#include <math.h>

/* Rows are taken in runs, whose number depends on the shape alone. */
static size_t run_count(size_t rows, size_t cols) { return rs_min(1 + rs_min(rows * cols >> 16, rows / 64), 256); }
static size_t run_start(size_t rows, size_t runs, size_t run) { return rows * run / runs; }

typedef struct {
    const rs_source *source;
    const double *origin; /* The first point. Differences from it are exact where the offset is large. */
    size_t runs;
    double *sums, *reach; /* Of those differences, a row for each run. */
    double scale, *lengths;
    rs_matrix *out;
} centring;

static const double *point_of(const rs_source *s, size_t i) { return rs_matrix_row(&s->numbers, rs_source_row(s, i)); }

static rs_status survey_run(void *context, size_t run) {
    const centring *c = context;
    size_t n = c->out->rows, width = c->out->cols;
    double *sums = c->sums + run * width, *reach = c->reach + run * width;
    for (size_t i = run_start(n, c->runs, run), end = run_start(n, c->runs, run + 1); i < end; i++) {
        const double *point = point_of(c->source, i);
#pragma omp simd
        for (size_t k = 0; k < width; k++) {
            double gap = point[k] - c->origin[k];
            sums[k] += gap;
            reach[k] = fabs(gap) > reach[k] ? fabs(gap) : reach[k];
        }
    }
    return RS_OK;
}

static rs_status centre_run(void *context, size_t run) {
    const centring *c = context;
    size_t n = c->out->rows, width = c->out->cols;
    for (size_t i = run_start(n, c->runs, run), end = run_start(n, c->runs, run + 1); i < end; i++) {
        const double *point = point_of(c->source, i);
        double *out = rs_matrix_row(c->out, i), squares = 0, scale = c->scale;
#pragma omp simd reduction(+ : squares)
        for (size_t k = 0; k < width; k++) {
            out[k] = (point[k] - c->origin[k] - c->sums[k]) * scale;
            squares += out[k] * out[k];
        }
        c->lengths[i] = squares;
    }
    return RS_OK;
}

/* Leaves the mean in the first row of `sums`. */
static void combine_runs(centring *c, rs_centring *about) {
    size_t width = c->out->cols;
    double largest = 0, error = 0;
    for (size_t run = 1; run < c->runs; run++)
        for (size_t k = 0; k < width; k++) {
            c->sums[k] += c->sums[run * width + k];
            c->reach[k] = fmax(c->reach[k], c->reach[run * width + k]);
        }
    for (size_t k = 0; k < width; k++)
        largest = fmax(largest, c->reach[k]);
    c->scale = ldexp(1, -rs_exponent_of(largest));
    about->varying = 0;
    for (size_t k = 0; k < width; k++) {
        c->sums[k] /= (double)c->out->rows;
        double own = (RS_ROUND_OFF * (fabs(c->origin[k]) + c->reach[k]) + c->source->noise) * c->scale;
        error += c->reach[k] > 0 ? own * own : 0;
        about->varying += c->reach[k] > 0;
    }
    about->noise = sqrt(error);
}

rs_status rs_frame_centred(const rs_source *source, rs_matrix *out, double *lengths, rs_centring *about) {
    centring c = {source, point_of(source, 0), run_count(out->rows, out->cols), .lengths = lengths, .out = out};
    rs_arena arena = {0};
    c.sums = rs_arena_zeros(&arena, c.runs * out->cols, sizeof *c.sums);
    c.reach = rs_arena_zeros(&arena, c.runs * out->cols, sizeof *c.reach);
    rs_status status = arena.failed ? RS_NO_MEMORY : rs_each(c.runs, c.runs > 4, survey_run, &c);
    if (status == RS_OK) {
        combine_runs(&c, about);
        status = rs_each(c.runs, c.runs > 4, centre_run, &c);
    }
    rs_arena_release(&arena);
    return status;
}

/* Returns the round-off in a coordinate. */
static double find_direction(const double *point, size_t width, bool centre, double *out) {
    double largest = 0, mean = 0, squares = 0;
#pragma omp simd reduction(max : largest)
    for (size_t k = 0; k < width; k++)
        largest = fabs(point[k]) > largest ? fabs(point[k]) : largest;
    double scale = ldexp(1, -rs_exponent_of(largest)), origin = centre ? point[0] * scale : 0;
    for (size_t k = 0; centre && k < width; k++)
        mean += point[k] * scale - origin;
    mean /= (double)width;
    for (size_t k = 0; k < width; k++) {
        out[k] = point[k] * scale - origin - mean;
        squares += out[k] * out[k];
    }
    double error = RS_ROUND_OFF * largest * scale;
    double factor = squares > (double)width * error * error ? 1 / sqrt(2 * squares) : NAN;
    for (size_t k = 0; k < width; k++)
        out[k] *= factor;
    return centre ? error * factor : 0;
}

rs_status rs_frame_directions(const rs_matrix *points, bool centre, rs_matrix *out, double *noise) {
    double most = 0;
#pragma omp parallel for reduction(max : most) if (rs_matrix_size(points) > 4 * (size_t)RS_PARALLEL_SIZE)
    for (size_t i = 0; i < points->rows; i++)
        if (!rs_cancelled())
            most = fmax(most, find_direction(rs_matrix_row(points, i), points->cols, centre, rs_matrix_row(out, i)));
    *noise = most;
    return rs_cancel_status();
}

typedef struct {
    const rs_matrix *x, *other;
    rs_matrix *out;
    bool of_rows;
    size_t side;
} blas_job;

static rs_status gram_tile(void *context, size_t index) {
    enum { DEPTH = 4096 };
    const blas_job *g = context;
    const rs_matrix *x = g->x;
    size_t size = g->out->rows, depth = g->of_rows ? x->cols : x->rows;
    size_t across = g->of_rows ? x->cols : 1, along = g->of_rows ? 1 : x->cols;
    rs_tile t = rs_tile_at(size, g->side, rs_tile_count(size, g->side) - 1 - index);
    double *out = rs_matrix_row(g->out, t.row) + t.col;
    for (size_t k = 0; k < depth && !rs_cancelled(); k += DEPTH) {
        const double *a = x->data + t.row * across + k * along, *b = x->data + t.col * across + k * along;
        int deep = (int)rs_min(DEPTH, depth - k);
        CBLAS_TRANSPOSE first = g->of_rows ? CblasNoTrans : CblasTrans, second = g->of_rows ? CblasTrans : CblasNoTrans;
        if (t.row == t.col)
            cblas_dsyrk(CblasRowMajor, CblasUpper, first, (int)t.height, deep, 1, a, (int)x->cols, k > 0, out,
                        (int)size);
        else
            cblas_dgemm(CblasRowMajor, first, second, (int)t.height, (int)t.width, deep, 1, a, (int)x->cols, b,
                        (int)x->cols, k > 0, out, (int)size);
    }
    for (size_t r = 0; r < t.height; r++)
        for (size_t c = rs_tile_start(t, r); c < t.width; c++)
            rs_matrix_row(g->out, t.col + c)[t.row + r] = out[r * size + c];
    return RS_OK;
}

rs_status rs_frame_gram(const rs_matrix *x, bool of_rows, rs_matrix *out) {
    size_t cuts = rs_max(out->rows > 128 ? 2 : 1, rs_blocks(out->rows, 512));
    blas_job g = {x, .out = out, .of_rows = of_rows, .side = rs_blocks(out->rows, cuts)};
    return rs_each(rs_tile_count(out->rows, g.side), true, gram_tile, &g);
}

static rs_status divide_rows(void *context, size_t index) {
    const blas_job *d = context;
    int width = (int)d->out->cols, rows = (int)rs_min(d->side, d->out->rows - index * d->side);
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, rows, width, 1, d->other->data, width,
                rs_matrix_row(d->out, index * d->side), width);
    return RS_OK;
}

rs_status rs_frame_divide(rs_matrix *x, const rs_matrix *lower) {
    blas_job d = {.other = lower, .out = x, .side = 512};
    return rs_each(rs_blocks(x->rows, d.side), rs_matrix_size(x) * x->cols > RS_TEAM_WORK, divide_rows, &d);
}
