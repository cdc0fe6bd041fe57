/* Lays out the arrays of backpropagation, and moves weights into and out of them. */
#include "network/backprop_pass.h"

#include <string.h>

enum {
    PANEL_BYTES = 256,
    THIN_BATCH = 4,           /* With fewer rows than this, a product is fastest along wide panels. */
    THIN_PANEL = 192,         /* units */
    SHARED_WORK = 1 << 22,    /* Fewer multiplications than this in a batch are not worth sharing. */
    ROUNDED_BYTES = 32 << 20, /* Larger data is rounded as it is read, unless it is for lanes. */
};

double rs_backprop_bytes(const rs_problem *problem, size_t bytes, size_t batch) {
    const rs_model *model = &problem->model;
    double row = 2 * (double)(rs_model_output(model)->units + 2 * (size_t)RS_LANES), weights = 0;
    for (size_t i = 0; i < problem->input_count; i++)
        row += problem->inputs[i]->codes ? 1 : (double)(problem->inputs[i]->count + 2 * (size_t)RS_LANES);
    for (const rs_layer *layer = model->layers; layer <= rs_model_output(model); layer++) {
        double cols = (double)rs_round_up(layer->units, RS_LANES);
        row += (rs_layer_recurrence(layer) ? 4 : 2) * (cols + RS_LANES);
        weights += cols * (double)(layer->inputs + 1);
    }
    size_t rows = rs_batch_capacity(problem, rs_backprop_most(problem, batch));
    double rounded = fmin(ROUNDED_BYTES, (double)problem->targets->x.rows * row * sizeof(double));
    return rounded + (double)bytes * ((double)rows * row + 4 * weights); /* with two averages and a transpose */
}

/* A step that is a large power of two would send every row to the same cache sets. */
static size_t row_step(const rs_arithmetic *a, size_t count) {
    size_t cols = rs_round_up(count, a->line);
    return cols * a->bytes % 512 == 0 && a->lanes == 1 ? cols + a->line : cols;
}

static void init_input(const rs_backprop *b, rs_backprop_input *input, rs_inputs from, size_t step, size_t rows,
                       rs_arena *arena) {
    const rs_arithmetic *a = b->arithmetic;
    *input = (rs_backprop_input){.from.inputs = from, .step = step};
    if (from.codes && input != &b->targets) {
        input->codes = rs_arena_take(arena, rows, a->lanes * sizeof *input->codes);
        return;
    }
    input->numbers = rs_arena_take(arena, rows, step * a->bytes);
    size_t row_bytes = rs_round_up(from.count, RS_LANES) * a->bytes / a->lanes;
    if (a->lanes > 1 || (!from.codes && from.x.rows <= ROUNDED_BYTES / row_bytes))
        input->from.rounded = rs_arena_take(arena, from.x.rows, row_bytes);
    if (input->from.rounded)
        rs_budget_run(b->budget, b->shared, a->round, &input->from, from.x.rows);
}

static void init_recurrence(const rs_backprop *b, rs_backprop_layer *layer, size_t rows, rs_arena *arena) {
    size_t row_bytes = layer->step * b->arithmetic->bytes, through = b->problem->through;
    layer->before = rs_arena_take(arena, rows, row_bytes);
    layer->carried = rs_arena_zeros(arena, 1, row_bytes);
    layer->ahead = rs_arena_zeros(arena, 1, row_bytes);
    layer->initial = rs_arena_zeros(arena, 1, row_bytes);
    if (layer->initial)
        b->arithmetic->activate(layer->shape->activation, &(rs_block){layer->initial, 1, layer->cols, layer->step});
    if (through > 0)
        layer->transposed = rs_arena_take(arena, layer->shape->units, row_bytes);
    if (through > 0 && through < b->problem->sequences->longest - 1)
        layer->lagged = rs_arena_take(arena, rows, row_bytes);
}

static void init_layer(rs_backprop *b, size_t l, size_t rows, rs_arena *arena) {
    const rs_arithmetic *a = b->arithmetic;
    const rs_layer *shape = &b->problem->model.layers[l];
    rs_backprop_layer *layer = &b->layers[l];
    *layer =
        (rs_backprop_layer){shape, rs_layer_recurrence(shape), rs_round_up(shape->units, a->line), .offset = b->size};
    layer->step = l + 1 == b->problem->model.depth ? layer->cols : row_step(a, shape->units);
    layer->panels = rs_blocks(layer->cols, b->panel);
    layer->lowest = l;
    for (const rs_source *source = shape->sources; source < shape->sources + shape->source_count; source++)
        layer->lowest = rs_min(layer->lowest, source->kind == RS_FROM_LAYER ? source->index : l);
    layer->states = rs_arena_take(arena, rows, layer->step * a->bytes);
    layer->errors = rs_arena_take(arena, rows, layer->step * a->bytes);
    b->size += layer->cols * (shape->inputs + 1);
    if (layer->recurrence)
        init_recurrence(b, layer, rows, arena);
}

static double multiplications(const rs_model *model) {
    double count = 0;
    for (const rs_layer *layer = model->layers; layer <= rs_model_output(model); layer++)
        for (const rs_source *source = layer->sources; source < layer->sources + layer->source_count; source++)
            count += (double)layer->units * (source->kind == RS_FROM_LABEL ? 1 : (double)source->count);
    return count;
}

void rs_backprop_init(rs_backprop *b, const rs_problem *problem, const rs_arithmetic *a, size_t batch,
                      const rs_thread_budget *budget, rs_arena *arena) {
    const rs_model *model = &problem->model;
    size_t usual = rs_batch_capacity(problem, batch),
           rows = rs_batch_capacity(problem, rs_backprop_most(problem, batch));
    *b = (rs_backprop){.problem = problem, .arithmetic = a, .budget = budget, .batch.lanes = a->lanes};
    b->multiply = a->lanes > 1                ? rs_multiply()->lanes
                  : a->bytes == sizeof(float) ? rs_multiply()->floats
                                              : rs_multiply()->doubles;
    b->shared = a->lanes == 1 && (double)usual * multiplications(model) >= SHARED_WORK;
    b->panel = a->lanes > 1 ? model->widest : usual < THIN_BATCH ? THIN_PANEL : PANEL_BYTES / a->bytes;
    for (size_t l = 0; l < model->depth; l++)
        init_layer(b, l, rows, arena);
    size_t outputs = b->layers[model->depth - 1].cols;
    for (size_t i = 0; i < problem->input_count; i++)
        init_input(b, &b->inputs[i], rs_inputs_whole(problem->inputs[i]), row_step(a, problem->inputs[i]->count), rows,
                   arena);
    init_input(b, &b->targets, *problem->targets, outputs, rows, arena);
    b->start =
        rs_inputs_as_given(&(rs_matrix){problem->targets->x.rows, model->layers->units, (double *)problem->start});
    b->batch.rows = rs_arena_zeros(arena, rows, a->lanes * sizeof *b->batch.rows);
    b->batch.steps = rs_arena_zeros(arena, problem->sequences ? rows : 1, sizeof *b->batch.steps);
    b->weights = rs_arena_zeros(arena, b->size, a->bytes);
    b->spare = rs_arena_take(arena, rows, outputs * a->bytes);
    b->losses = rs_arena_zeros(arena, outputs, a->lanes * sizeof *b->losses);
    b->scratch = rs_arena_take(arena, b->shared ? budget->threads : 1, b->panel * b->panel * a->bytes);
    b->one = rs_arena_take(arena, 1, a->bytes);
    for (size_t lane = 0; lane < a->lanes && b->one; lane++)
        a->import(&(double){1}, 1, 1, &(rs_block){b->one, 1, 1, 1}, lane);
}

/* Imports `from`, or else exports to `out`. */
static void exchange(const rs_backprop *b, size_t lane, char *array, const double *from, double *out) {
    for (const rs_backprop_layer *layer = b->layers; layer < b->layers + b->problem->model.depth; layer++) {
        const rs_layer *shape = layer->shape;
        for (size_t panel = 0; panel < layer->panels; panel++) {
            rs_span units = rs_panel_units(b, layer, panel);
            rs_block block = rs_panel_rows(b, array, layer, panel, (rs_span){0, shape->inputs + 1});
            size_t at = shape->offset + units.first * shape->stride;
            if (from)
                b->arithmetic->import(from + at, shape->stride, units.count, &block, lane);
            else
                b->arithmetic->export(&block, lane, units.count, out + at, shape->stride);
        }
    }
}

void rs_backprop_import(rs_backprop *b, size_t lane, const double *parameters) {
    exchange(b, lane, b->weights, parameters, NULL);
}

void rs_backprop_export(const rs_backprop *b, size_t lane, const void *from, double *parameters) {
    exchange(b, lane, (char *)from, NULL, parameters);
}

void rs_backprop_take_losses(rs_backprop *b, double *losses) {
    const rs_backprop_layer *output = &b->layers[b->problem->model.depth - 1];
    size_t lanes = b->arithmetic->lanes;
    memset(losses, 0, lanes * sizeof *losses);
    for (size_t u = 0; u < output->shape->units; u++)
        for (size_t lane = 0; lane < lanes; lane++)
            losses[lane] += b->losses[u * lanes + lane];
    memset(b->losses, 0, output->cols * lanes * sizeof *b->losses);
}
