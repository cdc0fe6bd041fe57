/* The states of a trained layer: f(weights inputs + biases). */
#include "network/apply.h"

#include "base/each.h"
#include "base/elementary.h"
#include "base/thread_scratch.h"
#include "network/product.h"
#include "network/score.h"

#include <string.h>

/* Here vectors run along the units, so that rows need no transposing. */
enum { ROWS = 48, SEGMENT = 256, SHARED_WORK = 1 << 19 };

typedef struct {
    const rs_problem *problem;
    const rs_layer *layer;
    size_t width;       /* the units, padded */
    double *transposed; /* a row for each input, then the biases */
    rs_matrix *out;
    rs_thread_scratch *scratch;
} forward_pass;

/* The biases take in the inputs' centre. */
static void transpose_layer(const forward_pass *f, const rs_matrix *from) {
    const rs_layer *layer = f->layer;
    double *biases = f->transposed + layer->inputs * f->width;
    for (const rs_source *source = layer->sources; source < layer->sources + layer->source_count; source++) {
        for (size_t j = 0; j < source->count; j++) {
            double *row = f->transposed + (source->first + j) * f->width;
            double centre =
                source->kind == RS_FROM_NUMBERS ? rs_inputs_centre(f->problem->inputs[source->index], j) : 0;
            for (size_t u = 0; u < layer->units; u++) {
                row[u] += rs_matrix_row(from, u)[source->first + j];
                biases[u] += centre * row[u];
            }
        }
    }
    for (size_t u = 0; u < layer->units; u++)
        biases[u] += rs_matrix_row(from, u)[layer->inputs];
}

static void add_product(const forward_pass *f, const double *below, size_t step, size_t rows, size_t first,
                        size_t count, double *sums) {
    size_t width = f->width;
    rs_multiply()->doubles(
        &(rs_product){rows, count, width, below, step, 1, f->transposed + first * width, width, sums, width, true});
}

static void add_input(const forward_pass *f, const rs_source *source, size_t row, size_t rows, double *segments,
                      double *sums) {
    const rs_inputs *inputs = f->problem->inputs[source->index];
    for (size_t i = 0; i < rows && inputs->codes; i++)
        for (size_t u = 0; u < f->width; u++)
            sums[i * f->width + u] += f->transposed[(source->first + inputs->codes[row + i]) * f->width + u];
    for (size_t first = 0; first < source->count && !inputs->codes; first += SEGMENT) {
        size_t count = rs_min(SEGMENT, source->count - first);
        for (size_t i = 0; i < rows; i++)
            rs_inputs_read(inputs, row + i, first, count, segments + i * (SEGMENT + RS_LINE));
        add_product(f, segments, SEGMENT + RS_LINE, rows, source->first + first, count, sums);
    }
}

static void softmax(double *logits, size_t count) {
    double top = logits[0], total = 0;
    for (size_t u = 0; u < count; u++)
        top = logits[u] > top ? logits[u] : top;
    for (size_t u = 0; u < count; u++) {
        logits[u] = rs_exp(logits[u] - top);
        total += logits[u];
    }
    for (size_t u = 0; u < count; u++)
        logits[u] /= total;
}

static void write_row(const rs_model *model, const double *states, double *out) {
    const rs_layer *last = rs_model_output(model);
    memcpy(out, states, last->units * sizeof *out);
    for (size_t group = 0; last->activation->kind == RS_SOFTMAX && group < model->group_count;
         out += model->groups[group++])
        softmax(out, model->groups[group]);
}

/* A recurrent layer's sums wait in `out` for its own states. */
static rs_status forward_rows(void *context, size_t block) {
    const forward_pass *f = context;
    const rs_layer *layer = f->layer;
    double *sums = rs_thread_scratch_get(f->scratch);
    if (!sums)
        return RS_NO_MEMORY;
    size_t row = block * ROWS, rows = rs_min(ROWS, f->out->rows - row), width = f->width;
    for (size_t i = 0; i < rows; i++) {
        memcpy(sums + i * width, f->transposed + layer->inputs * width, width * sizeof *sums);
        for (size_t u = 0; u < layer->units && f->problem->start; u++)
            sums[i * width + u] += f->problem->start[(row + i) * layer->units + u];
    }
    for (const rs_source *source = layer->sources; source < layer->sources + layer->source_count; source++)
        if (source->kind != RS_FROM_ITSELF)
            add_input(f, source, row, rows, sums + ROWS * width, sums);
    if (!rs_layer_recurrence(layer))
        layer->activation->apply(sums, rows * width);
    for (size_t i = 0; i < rows; i++) {
        if (f->out->cols < layer->units)
            f->out->data[row + i] = (double)rs_score_class(sums + i * width, layer->units) + 1;
        else
            write_row(&f->problem->model, sums + i * width, rs_matrix_row(f->out, row + i));
    }
    return RS_OK;
}

/* Before a sequence, the states are those of sums of zero. */
static rs_status follow_sequence(void *context, size_t s) {
    const forward_pass *f = context;
    const rs_sequences *sequences = f->problem->sequences;
    double *states = rs_thread_scratch_get(f->scratch);
    if (!states)
        return RS_NO_MEMORY;
    size_t units = f->layer->units, first = rs_layer_recurrence(f->layer)->first;
    memset(states, 0, 2 * f->width * sizeof *states);
    const double *before = states + f->width;
    f->layer->activation->apply(states + f->width, f->width);
    for (size_t i = sequences->starts[s]; i < sequences->starts[s + 1] && !rs_cancelled(); i++) {
        double *row = rs_matrix_row(f->out, sequences->rows[i]);
        memcpy(states, row, units * sizeof *row);
        add_product(f, before, 0, 1, first, units, states);
        f->layer->activation->apply(states, f->width);
        before = memcpy(row, states, units * sizeof *row);
    }
    return RS_OK;
}

rs_status rs_apply(const rs_problem *problem, const rs_matrix *weights, rs_matrix *out) {
    const rs_layer *layer = problem->model.layers;
    size_t width = rs_round_up(layer->units, RS_LINE);
    rs_thread_scratch scratch = {.bytes = ROWS * (width + SEGMENT + RS_LINE) * sizeof(double)};
    rs_arena arena = {0};
    forward_pass f = {problem, layer,   width, rs_arena_zeros(&arena, layer->inputs + 1, width * sizeof(double)),
                      out,     &scratch};
    bool shared = (double)out->rows * (double)problem->model.size >= SHARED_WORK;
    if (!arena.failed) {
        transpose_layer(&f, weights);
        arena.failed = rs_each(rs_blocks(out->rows, ROWS), shared, forward_rows, &f) == RS_NO_MEMORY;
    }
    if (!arena.failed && rs_layer_recurrence(layer))
        arena.failed = rs_each(problem->sequences->count, shared, follow_sequence, &f) == RS_NO_MEMORY;
    rs_thread_scratch_release(&scratch);
    return rs_arena_finish(&arena);
}
