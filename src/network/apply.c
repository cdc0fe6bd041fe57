#include "network/apply.h"

#include "base/memory.h"
#include "base/threads.h"
#include "network/product.h"
#include "network/unit.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* Here vectors run along the units, so that rows come and go without being turned. */
enum { ROWS = 48, RUN = 256, SHARED_WORK = 1 << 21 };

typedef struct {
    const rs_model *model;
    const rs_inputs *inputs;
    const double *start;
    double *turned[RS_MAX_LAYERS]; /* a row for each input, then the biases */
} runner;

static size_t padded(const rs_layer *layer) { return rs_round_up(layer->units, RS_LINE); }

/* The first layer's biases take in the inputs' centre. */
static void turn_layer(const rs_layer *layer, const rs_matrix *from, const rs_inputs *inputs, double *out) {
    double *biases = out + layer->inputs * padded(layer);
    for (size_t j = 0; j <= layer->inputs; j++) {
        double *row = out + j * padded(layer);
        double centre = j < layer->inputs && inputs ? rs_inputs_centre(inputs, j) : 0;
        for (size_t u = 0; u < layer->units; u++) {
            row[u] += rs_matrix_row(from, u)[j];
            biases[u] += centre * row[u];
        }
    }
}

static void add_product(const runner *r, size_t l, const double *below, size_t step, size_t rows, size_t first,
                        size_t count, double *sums) {
    size_t width = padded(&r->model->layers[l]);
    rs_multiply()->doubles(
        &(rs_product){rows, count, width, below, step, 1, r->turned[l] + first * width, width, sums, width, true});
}

static void add_inputs(const runner *r, size_t row, size_t rows, double *runs, double *sums) {
    const rs_layer *layer = r->model->layers;
    for (size_t i = 0; i < rows && r->start; i++)
        for (size_t u = 0; u < layer->units; u++)
            sums[i * padded(layer) + u] += r->start[(row + i) * layer->units + u];
    for (size_t first = 0; first < layer->inputs; first += RUN) {
        size_t count = rs_min(RUN, layer->inputs - first);
        for (size_t i = 0; i < rows; i++)
            rs_inputs_read(r->inputs, row + i, first, count, runs + i * (RUN + RS_LINE));
        add_product(r, 0, runs, RUN + RS_LINE, rows, first, count, sums);
    }
}

static void softmax(const rs_model *model, double *sums, size_t rows) {
    size_t width = padded(rs_model_output(model));
    for (size_t group = 0, first = 0; group < model->group_count; first += model->groups[group++]) {
        for (double *at = sums + first; at < sums + rows * width; at += width) {
            double top = at[0];
            for (size_t u = 1; u < model->groups[group]; u++)
                top = at[u] > top ? at[u] : top;
            for (size_t u = 0; u < model->groups[group]; u++)
                at[u] -= top;
        }
    }
    rs_matrix all = {1, rows * width, sums};
    rs_matrix_map(RS_MAP_EXP, &all, &all);
    for (size_t group = 0, first = 0; group < model->group_count; first += model->groups[group++]) {
        for (double *at = sums + first; at < sums + rows * width; at += width) {
            double total = 0;
            for (size_t u = 0; u < model->groups[group]; u++)
                total += at[u];
            for (size_t u = 0; u < model->groups[group]; u++)
                at[u] /= total;
        }
    }
}

static size_t states_size(const rs_model *model) { return ROWS * rs_round_up(model->widest, RS_LINE); }

static void run_rows(const runner *r, size_t row, double *scratch, rs_matrix *out) {
    size_t rows = rs_min(ROWS, out->rows - row);
    double *states[] = {scratch, scratch + states_size(r->model)};
    double *sums = scratch;
    for (size_t l = 0; l < r->model->depth; l++) {
        const rs_layer *layer = &r->model->layers[l];
        size_t width = padded(layer);
        sums = states[l % 2];
        for (size_t i = 0; i < rows; i++)
            memcpy(sums + i * width, r->turned[l] + layer->inputs * width, width * sizeof *sums);
        if (l == 0)
            add_inputs(r, row, rows, scratch + 2 * states_size(r->model), sums);
        else
            add_product(r, l, states[(l - 1) % 2], padded(layer - 1), rows, 0, layer->inputs, sums);
        rs_units()->activate(layer->activation, sums, rows * width);
    }
    const rs_layer *last = rs_model_output(r->model);
    if (last->activation == RS_SOFTMAX)
        softmax(r->model, sums, rows);
    for (size_t i = 0; i < rows; i++)
        memcpy(rs_matrix_row(out, row + i), sums + i * padded(last), out->cols * sizeof *sums);
}

rs_status rs_apply(const rs_model *model, const rs_matrix *layers, const rs_inputs *inputs, const double *start,
                   rs_matrix *out) {
    runner r = {model, inputs, start, {0}};
    bool shared = (double)out->rows * (double)model->size >= SHARED_WORK;
    int threads = shared ? (int)rs_min(rs_threads(), rs_blocks(out->rows, ROWS)) : 1;
    size_t scratch_size = 2 * states_size(model) + ROWS * (RUN + RS_LINE);
    rs_arena arena = {0};
    double *scratch = rs_arena_take(&arena, threads, scratch_size * sizeof *scratch);
    for (size_t l = 0; l < model->depth; l++)
        r.turned[l] = rs_arena_zeros(&arena, model->layers[l].inputs + 1, padded(&model->layers[l]) * sizeof(double));
    bool failed = arena.failed;
    for (size_t l = 0; l < model->depth && !failed; l++)
        turn_layer(&model->layers[l], &layers[l], l == 0 ? inputs : NULL, r.turned[l]);
#pragma omp parallel for num_threads(threads) schedule(guided)
    for (size_t row = 0; row < out->rows; row += ROWS)
        if (!failed && !rs_cancelled())
            run_rows(&r, row, scratch + omp_get_thread_num() * scratch_size, out);
    return rs_arena_finish(&arena);
}
