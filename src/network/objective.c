#include "network/objective.h"

#include "network/product.h"
#include "network/unit.h"
#include "network/vector.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum {
    CHUNK_BLOCKS = 32,     /* Part of the numerics: single-precision sums end here. */
    UNIT_GROUP = 6,        /* units of an upper layer in one task of the gradient */
    SHARED_WORK = 1 << 22, /* Fewer multiplications than this in a pass are not worth sharing. */
};

typedef struct {
    rs_objective *objective;
    rs_batch *batch;
    const rs_model *model;
    const double *parameters, *direction;
    const size_t *rows;
    double *gradient;
    double step;
    size_t first_block, blocks, layer; /* the part of the gradient */
} pass;

static pass pass_over(rs_objective *objective, rs_batch *batch, const double *parameters) {
    return (pass){
        .objective = objective, .batch = batch, .model = &objective->problem->model, .parameters = parameters};
}

static void run(const pass *p, void (*task)(const pass *, size_t), size_t count) {
    const rs_crew *crew = p->objective->crew;
    int threads = p->objective->most_threads == 1 ? 1 : rs_crew_share(crew);
    if (threads <= 1 || count == 1) { /* Entering a parallel region costs as much as a small network's whole pass. */
        for (size_t i = 0; i < count && !rs_crew_stopped(crew); i++)
            task(p, i);
        return;
    }
    /* A fixed schedule keeps each block in the cache of the core that last used it. */
#pragma omp parallel for num_threads(threads) schedule(static)
    for (size_t i = 0; i < count; i++)
        if (!rs_crew_stopped(crew))
            task(p, i);
}

static size_t scratch_size(const rs_model *model) { return 2 * model->widest * RS_BLOCK; }

static void init_decay(rs_objective *o, const rs_model *model, rs_arena *arena) {
    o->decays = rs_arena_zeros(arena, model->size, sizeof(double));
    o->penalised = rs_arena_take(arena, model->size, sizeof(double));
    for (const rs_layer *layer = model->layers; layer <= rs_model_output(model) && !arena->failed; layer++)
        for (size_t u = 0; u < layer->units; u++)
            for (size_t j = 0; j < layer->inputs; j++)
                o->decays[layer->offset + u * layer->stride + j] = o->problem->decay;
}

void rs_objective_init(rs_objective *o, const rs_problem *problem, size_t training_rows, size_t validation_rows,
                       const rs_crew *crew, rs_arena *arena) {
    const rs_model *model = &problem->model;
    const rs_layer *first = model->layers;
    bool shared = (double)training_rows * (double)model->size >= SHARED_WORK;
    *o = (rs_objective){.problem = problem, .crew = crew, .most_threads = shared ? crew->threads : 1};
    rs_batch_allocate(&o->training, model, training_rows, true, arena);
    rs_batch_allocate(&o->validation, model, validation_rows, false, arena);
    size_t chunk_rows = rs_min(o->training.capacity, CHUNK_BLOCKS * RS_BLOCK);
    o->chunk_step = chunk_rows + RS_LANES; /* A power of two would send every unit to the same cache set. */
    o->chunk_errors = rs_arena_take(arena, first->units, o->chunk_step * sizeof(float));
    o->chunk_gradient = rs_arena_take(arena, first->units, rs_round_up(first->stride, RS_BLOCK) * sizeof(float));
    for (size_t l = 1; l < model->depth; l++)
        o->chunk_states[l] = rs_arena_zeros(arena, chunk_rows, model->layers[l].stride * sizeof(double));
    o->direction = rs_arena_take(arena, first->units, first->stride * sizeof(float));
    o->shifts = rs_arena_take(arena, first->units, sizeof(double));
    o->centre = rs_arena_zeros(arena, first->stride, sizeof(double));
    o->scratch = rs_arena_take(arena, o->most_threads, scratch_size(model) * sizeof(double));
    if (problem->decay > 0)
        init_decay(o, model, arena);
    for (size_t j = 0; j <= first->inputs && !arena->failed; j++)
        o->centre[j] = j < first->inputs ? rs_inputs_centre(problem->inputs, j) : 1;
}

static double *states_of(const pass *p, size_t l, size_t block) {
    return p->batch->states[l] + block * (p->model->layers[l].units + 1) * RS_BLOCK;
}

static double *errors_of(const pass *p, size_t l, size_t block) {
    return p->batch->errors[l] + block * p->model->layers[l].units * RS_BLOCK;
}

static size_t first_layer_at(const pass *p, size_t block) { return block * p->model->layers->units * RS_BLOCK; }

/* One block of the first layer's sums, or of zeros, moved by `step` along the direction. */
static void move_sums(const pass *p, size_t block, bool from_zero, double step, double *out) {
    size_t at = first_layer_at(p, block);
    rs_slopes slopes = {p->batch->slopes + at, p->objective->shifts, p->objective->scale};
    rs_units()->advance(from_zero ? NULL : p->batch->sums + at, step, slopes, p->model->layers->units, out);
}

/* out (+)= the layer's part of `vector`, as weights, times a block from below; with `biased`, its unit of ones too. */
static void feed(const rs_layer *layer, const double *vector, const double *below, bool biased, bool add, double *out) {
    rs_multiply()->doubles(&(rs_product){layer->units, layer->inputs + biased, RS_BLOCK, vector + layer->offset,
                                         layer->stride, 1, below, RS_BLOCK, out, RS_BLOCK, add});
}

static double mean_of_totals(const pass *p) {
    double total = 0;
    for (size_t block = 0; block < p->batch->blocks; block++)
        total += p->batch->totals[block];
    return total / ((double)p->batch->count * (double)p->objective->problem->loss_width);
}

/* The decay times the sum of the squared weights. It leaves the decay times each weight in `penalised`. */
static double penalty(rs_objective *o, const double *vector) {
    if (!o->decays)
        return 0;
    size_t size = o->problem->model.size;
    for (size_t i = 0; i < size; i++)
        o->penalised[i] = o->decays[i] * vector[i];
    return rs_vector()->dot(o->penalised, vector, size);
}

static void select_block(const pass *p, size_t block) {
    rs_batch_fill_block(p->batch, p->objective->problem, p->rows, block);
}

void rs_objective_select(rs_objective *o, rs_batch *batch, const size_t *rows, size_t count) {
    pass p = pass_over(o, batch, NULL);
    p.rows = rows;
    batch->count = count;
    batch->blocks = rs_blocks(count, RS_BLOCK);
    run(&p, select_block, batch->blocks);
}

void rs_objective_aim(rs_objective *o, const double *direction) {
    const rs_layer *first = o->problem->model.layers;
    size_t size = first->units * first->stride;
    double length = sqrt(rs_vector()->dot(direction, direction, size));
    o->scale = isnormal(length) ? ldexp(1, ilogb(length)) : 1;
    rs_vector()->narrow(direction, 1 / o->scale, o->direction, size);
    for (size_t u = 0; u < first->units; u++)
        o->shifts[u] = rs_vector()->dot(direction + u * first->stride, o->centre, first->stride);
}

static void slopes_of_block(const pass *p, size_t block) {
    const rs_layer *first = p->model->layers;
    rs_multiply()->floats(&(rs_product){first->units, first->inputs, RS_BLOCK, p->objective->direction, first->stride,
                                        1, p->batch->by_input + block * first->inputs * RS_BLOCK, RS_BLOCK,
                                        p->batch->slopes + first_layer_at(p, block), RS_BLOCK, false});
}

void rs_objective_slopes(rs_objective *o, rs_batch *batch) {
    pass p = pass_over(o, batch, NULL);
    run(&p, slopes_of_block, batch->blocks);
}

static void advance_block(const pass *p, size_t block) {
    move_sums(p, block, false, p->step, p->batch->sums + first_layer_at(p, block));
}

void rs_objective_advance(rs_objective *o, rs_batch *batch, double step) {
    pass p = pass_over(o, batch, NULL);
    p.step = step;
    run(&p, advance_block, batch->blocks);
}

static void forward_block(const pass *p, size_t block) {
    size_t last = p->model->depth - 1;
    for (size_t l = 0; l <= last; l++) {
        const rs_layer *layer = &p->model->layers[l];
        if (l == 0)
            move_sums(p, block, false, p->step, states_of(p, 0, block));
        else
            feed(layer, p->parameters, states_of(p, l - 1, block), true, false, states_of(p, l, block));
        rs_units()->activate(layer->activation, states_of(p, l, block), layer->units * RS_BLOCK);
    }
    const double *targets = p->batch->targets + block * p->model->layers[last].units * RS_BLOCK;
    p->batch->totals[block] = rs_units()->score(p->model, states_of(p, last, block), targets,
                                                rs_batch_samples(p->batch, block), errors_of(p, last, block));
}

double rs_objective_loss(rs_objective *o, rs_batch *batch, const double *parameters, double step) {
    pass p = pass_over(o, batch, parameters);
    p.step = step;
    run(&p, forward_block, batch->blocks);
    return mean_of_totals(&p) + (batch == &o->training ? penalty(o, parameters) / 2 : 0);
}

double rs_objective_loss_afresh(rs_objective *o, rs_batch *batch, const double *parameters) {
    if (batch->count == 0)
        return 0;
    rs_objective_aim(o, parameters);
    rs_objective_slopes(o, batch);
    return rs_objective_loss(o, batch, parameters, 1);
}

/* Passes one block's errors down, and lays out what the gradient's products need. */
static void backward_block(const pass *p, size_t index) {
    const rs_objective *o = p->objective;
    size_t block = p->first_block + index;
    for (size_t l = p->model->depth - 1; l > 0; l--) {
        const rs_layer *layer = &p->model->layers[l];
        const double *below = states_of(p, l - 1, block);
        rs_multiply()->doubles(&(rs_product){layer->inputs, layer->units, RS_BLOCK, p->parameters + layer->offset, 1,
                                             layer->stride, errors_of(p, l, block), RS_BLOCK,
                                             errors_of(p, l - 1, block), RS_BLOCK, false});
        rs_units()->chain(layer[-1].activation, below, errors_of(p, l - 1, block), layer->inputs);
        rs_vector()->turn_doubles(below, layer->inputs + 1, o->chunk_states[l] + index * RS_BLOCK * layer->stride,
                                  layer->stride);
    }
    for (size_t u = 0; u < p->model->layers->units; u++)
        rs_vector()->narrow(errors_of(p, 0, block) + u * RS_BLOCK, 1,
                            o->chunk_errors + u * o->chunk_step + index * RS_BLOCK, RS_BLOCK);
}

static void add_first_panel(const pass *p, size_t panel) {
    const rs_objective *o = p->objective;
    const rs_layer *first = p->model->layers;
    size_t input = panel * RS_BLOCK;
    size_t cols = rs_min(RS_BLOCK, first->stride - input);
    size_t row = p->first_block * RS_BLOCK;
    float *sums = o->chunk_gradient + input * first->units;
    rs_multiply()->floats(&(rs_product){
        first->units, rs_min(p->blocks * RS_BLOCK, p->batch->count - row), cols, o->chunk_errors, o->chunk_step, 1,
        p->batch->by_sample + input * p->batch->capacity + row * RS_BLOCK, RS_BLOCK, sums, RS_BLOCK, false});
    for (size_t u = 0; u < first->units; u++)
        rs_vector()->widen(sums + u * RS_BLOCK, p->first_block > 0, p->gradient + u * first->stride + input, cols);
}

static void add_unit_group(const pass *p, size_t l, size_t unit) {
    const rs_layer *layer = &p->model->layers[l];
    for (size_t index = 0; index < p->blocks; index++)
        rs_multiply()->doubles(
            &(rs_product){rs_min(UNIT_GROUP, layer->units - unit), rs_batch_samples(p->batch, p->first_block + index),
                          layer->stride, errors_of(p, l, p->first_block + index) + unit * RS_BLOCK, RS_BLOCK, 1,
                          p->objective->chunk_states[l] + index * RS_BLOCK * layer->stride, layer->stride,
                          p->gradient + layer->offset + unit * layer->stride, layer->stride, true});
}

static size_t gradient_tasks(const rs_model *model, size_t l) {
    return l == 0 ? rs_blocks(model->layers->stride, RS_BLOCK) : rs_blocks(model->layers[l].units, UNIT_GROUP);
}

/* Each task has its own part of a layer's gradient, and sums it over the chunk's rows in order. */
static void add_gradient(const pass *p, size_t task) {
    if (p->layer == 0)
        add_first_panel(p, task);
    else
        add_unit_group(p, p->layer, task * UNIT_GROUP);
}

void rs_objective_gradient(rs_objective *o, const double *parameters, double *gradient) {
    pass p = pass_over(o, &o->training, parameters);
    const rs_layer *first = p.model->layers;
    size_t upper = first->units * first->stride;
    p.gradient = gradient;
    memset(gradient + upper, 0, (p.model->size - upper) * sizeof *gradient);
    for (; p.first_block < p.batch->blocks; p.first_block += CHUNK_BLOCKS) {
        p.blocks = rs_min(CHUNK_BLOCKS, p.batch->blocks - p.first_block);
        run(&p, backward_block, p.blocks);
        for (p.layer = 0; p.layer < p.model->depth; p.layer++)
            run(&p, add_gradient, gradient_tasks(p.model, p.layer));
    }

    double share = 1 / ((double)p.batch->count * (double)o->problem->loss_width);
    for (double *unit = gradient; unit < gradient + upper; unit += first->stride) {
        double of_bias = share * unit[first->inputs];
        rs_vector()->mix(share, unit, of_bias, o->centre, unit, first->stride);
        unit[first->inputs] = of_bias;
    }
    rs_vector()->mix(share, gradient + upper, 0, gradient + upper, gradient + upper, p.model->size - upper);
    if (o->decays) {
        penalty(o, parameters);
        rs_vector()->mix(1, gradient, 1, o->penalised, gradient, p.model->size);
    }
}

/* Forward differentiation. The errors that the gradient left stand in for all that lies above each layer. */
static void curvature_of_block(const pass *p, size_t block) {
    const rs_objective *o = p->objective;
    double *changes = o->scratch + (o->most_threads > 1 ? omp_get_thread_num() : 0) * scratch_size(p->model);
    double *below = changes + scratch_size(p->model) / 2;
    double total = 0;
    size_t last = p->model->depth - 1;
    move_sums(p, block, true, 1, changes);
    for (size_t l = 0; l <= last; l++) {
        const rs_layer *layer = &p->model->layers[l];
        if (l > 0) {
            double *swapped = below;
            below = changes;
            changes = swapped;
            rs_units()->chain(layer[-1].activation, states_of(p, l - 1, block), below, layer->inputs);
            feed(layer, p->direction, below, false, false, changes);
            total += 2 * rs_vector()->dot(errors_of(p, l, block), changes, layer->units * RS_BLOCK);
            feed(layer, p->parameters, below, false, false, changes);
            feed(layer, p->direction, states_of(p, l - 1, block), true, true, changes);
        }
        total +=
            rs_units()->bend(layer->activation, states_of(p, l, block), errors_of(p, l, block), changes, layer->units);
    }
    p->batch->totals[block] = total + rs_units()->bend_of_loss(p->model, states_of(p, last, block), changes,
                                                               rs_batch_samples(p->batch, block));
}

double rs_objective_curvature(rs_objective *o, const double *parameters, const double *direction) {
    pass p = pass_over(o, &o->training, parameters);
    p.direction = direction;
    run(&p, curvature_of_block, p.batch->blocks);
    return mean_of_totals(&p) + penalty(o, direction);
}
