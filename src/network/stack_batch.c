/* Copies rows of the data into the layouts that the products of training need. */
#include "network/stack_batch.h"

#include "network/vector.h"

#include <string.h>

enum { AHEAD = 3 }; /* rows, which are in no order that the processor could foresee */

void rs_batch_allocate(rs_batch *batch, const rs_model *model, size_t rows, bool learns, rs_arena *arena) {
    const rs_layer *first = model->layers;
    size_t capacity = rs_round_up(rows, RS_BLOCK);
    *batch = (rs_batch){.capacity = capacity};
    batch->by_input = rs_arena_take(arena, capacity, first->inputs * sizeof(float));
    if (learns)
        batch->by_sample = rs_arena_take(arena, capacity, rs_round_up(first->stride, RS_BLOCK) * sizeof(float));
    batch->targets = rs_arena_take(arena, capacity, rs_model_output(model)->units * sizeof(double));
    batch->sums = rs_arena_take(arena, capacity, first->units * sizeof(double));
    batch->slopes = rs_arena_take(arena, capacity, first->units * sizeof(float));
    batch->totals = rs_arena_zeros(arena, capacity / RS_BLOCK, sizeof(double));
    for (size_t l = 0; l < model->depth; l++) {
        size_t units = model->layers[l].units;
        batch->states[l] = rs_arena_take(arena, capacity, (units + 1) * sizeof(double));
        if (learns || l + 1 == model->depth)
            batch->errors[l] = rs_arena_take(arena, capacity, units * sizeof(double));
        for (size_t row = 0; row < capacity && batch->states[l]; row++)
            batch->states[l][(row / RS_BLOCK * (units + 1) + units) * RS_BLOCK + row % RS_BLOCK] = 1;
    }
}

double rs_batch_row_bytes(const rs_model *model) {
    double bytes = 8 * (double)(model->layers->stride + RS_BLOCK) + 12 * (double)model->layers->units +
                   8 * (double)rs_model_output(model)->units;
    for (size_t l = 0; l < model->depth; l++)
        bytes += 16 * (double)(model->layers[l].units + 1);
    return bytes;
}

static void fill_inputs(rs_batch *batch, const rs_inputs *inputs, const size_t *rows, size_t block) {
    enum { SEGMENT = 4 * RS_BLOCK };
    size_t samples = rs_batch_samples(batch, block);
    for (size_t first = 0; first <= inputs->count; first += SEGMENT) {
        size_t count = rs_min(SEGMENT, inputs->count - first);
        size_t padded = rs_min(SEGMENT, rs_round_up(count + 1, RS_BLOCK));
        float rounded[RS_BLOCK][SEGMENT];
        double row[SEGMENT] = {0};
        if (count < SEGMENT)
            row[count] = 1; /* The input of the biases. */
        for (size_t i = 0; i < RS_BLOCK; i++) {
            if (i + AHEAD < samples)
                rs_inputs_prefetch(inputs, rows[i + AHEAD], first, count);
            if (i < samples)
                rs_inputs_read(inputs, rows[i], first, count, row);
            rs_vector()->narrow(row, i < samples, rounded[i], padded);
            for (size_t j = 0; j < padded && batch->by_sample; j += RS_BLOCK)
                memcpy(batch->by_sample + (first + j) * batch->capacity + (block * RS_BLOCK + i) * RS_BLOCK,
                       rounded[i] + j, RS_BLOCK * sizeof(float));
        }
        rs_vector()->transpose_floats(rounded[0], SEGMENT, count,
                                      batch->by_input + (block * inputs->count + first) * RS_BLOCK);
    }
}

static void fill_targets(double *out, const rs_inputs *targets, const size_t *rows, size_t samples) {
    enum { SEGMENT = 128 };
    if (samples < RS_BLOCK)
        memset(out, 0, targets->count * RS_BLOCK * sizeof *out);
    for (size_t first = 0; first < targets->count; first += SEGMENT) {
        size_t count = rs_min(SEGMENT, targets->count - first);
        for (size_t i = 0; i < samples; i++) {
            double row[SEGMENT];
            rs_inputs_read(targets, rows[i], first, count, row);
            for (size_t j = 0; j < count; j++)
                out[(first + j) * RS_BLOCK + i] = row[j];
        }
    }
}

void rs_batch_fill_block(rs_batch *batch, const rs_problem *problem, const size_t *rows, size_t block) {
    size_t samples = rs_batch_samples(batch, block);
    size_t units = problem->model.layers->units;
    rows += block * RS_BLOCK;
    fill_inputs(batch, problem->inputs[0], rows, block);
    fill_targets(batch->targets + block * problem->targets->count * RS_BLOCK, problem->targets, rows, samples);
    double *sums = memset(batch->sums + block * units * RS_BLOCK, 0, units * RS_BLOCK * sizeof(double));
    for (size_t i = 0; i < samples && problem->start; i++)
        for (size_t u = 0; u < units; u++)
            sums[u * RS_BLOCK + i] = problem->start[rows[i] * units + u];
}
