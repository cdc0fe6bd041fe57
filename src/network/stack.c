/* The mean loss of a stack of layers, and its second derivative along a direction. */
#include "network/stack.h"

#include "network/product.h"
#include "network/stack_loss.h"
#include "network/stack_pass.h"
#include "network/vector.h"

#include <math.h>
#include <omp.h>

enum { SHARED_WORK = 1 << 22 }; /* Fewer multiplications than this in a pass are not worth sharing. */

static size_t scratch_size(const rs_model *model) { return 2 * model->widest * RS_BLOCK; }

static size_t first_layer_at(const rs_pass *p, size_t block) { return block * p->model->layers->units * RS_BLOCK; }

/* One block of the first layer's sums, or of zeros, moved by `step` along the direction. */
static void move_sums(const rs_pass *p, size_t block, bool from_zero, double step, double *out) {
    size_t at = first_layer_at(p, block);
    rs_slopes slopes = {p->batch->slopes + at, p->stack->shifts, p->stack->scale};
    rs_vector()->advance(from_zero ? NULL : p->batch->sums + at, step, slopes, p->model->layers->units, out);
}

/* out (+)= the layer's part of `vector`, as weights, times a block from below; with `biased`, its unit of ones too. */
static void feed(const rs_layer *layer, const double *vector, const double *below, bool biased, bool add, double *out) {
    rs_multiply()->doubles(&(rs_product){layer->units, layer->inputs + biased, RS_BLOCK, vector + layer->offset,
                                         layer->stride, 1, below, RS_BLOCK, out, RS_BLOCK, add});
}

static double mean_of_totals(const rs_pass *p) {
    double total = 0;
    for (size_t block = 0; block < p->batch->blocks; block++)
        total += p->batch->totals[block];
    return total / ((double)p->batch->count * (double)p->stack->problem->loss_width);
}

static void select_block(const void *pass, size_t block) {
    const rs_pass *p = pass;
    rs_batch_fill_block(p->batch, p->stack->problem, p->rows, block);
}

/* Puts rows in a batch, with the first layer's sums as they would be if its parameters were all zero. */
static void select_rows(rs_stack *o, rs_batch *batch, const size_t *rows, size_t count) {
    rs_pass p = rs_pass_over(o, batch, NULL);
    p.rows = rows;
    batch->count = count;
    batch->blocks = rs_blocks(count, RS_BLOCK);
    rs_pass_run(&p, select_block, batch->blocks);
}

static void round_direction(const void *pass, size_t unit) {
    const rs_pass *p = pass;
    const rs_stack *o = p->stack;
    size_t stride = p->model->layers->stride;
    const double *weights = p->direction + unit * stride;
    o->shifts[unit] = rs_vector()->dot(weights, o->centre, stride);
    o->squares[unit] = rs_vector()->dot(weights, weights, stride);
    rs_vector()->narrow(weights, 1 / o->scale, o->direction + unit * stride, stride);
}

/* The scale is a power of two near the direction's length. The last one usually serves again, which saves a pass. */
static void scale_direction(rs_stack *o, const double *direction) {
    rs_pass p = rs_pass_over(o, NULL, NULL);
    p.direction = direction;
    rs_pass_run(&p, round_direction, p.model->layers->units);
    double squares = 0, last = o->scale;
    for (size_t u = 0; u < p.model->layers->units; u++)
        squares += o->squares[u];
    o->scale = isnormal(sqrt(squares)) ? ldexp(1, ilogb(sqrt(squares))) : 1;
    if (o->scale != last)
        rs_pass_run(&p, round_direction, p.model->layers->units);
}

/* A task is a group of units with one block. */
static void find_slopes(const void *pass, size_t task) {
    const rs_pass *p = pass;
    const rs_layer *first = p->model->layers;
    size_t groups = rs_blocks(first->units, p->units), unit = task % groups * p->units, block = task / groups;
    rs_multiply()->floats(&(rs_product){
        rs_min(p->units, first->units - unit), first->inputs, RS_BLOCK, p->stack->direction + unit * first->stride,
        first->stride, 1, p->batch->by_input + block * first->inputs * RS_BLOCK, RS_BLOCK,
        p->batch->slopes + first_layer_at(p, block) + unit * RS_BLOCK, RS_BLOCK, false});
}

static void set_direction(void *stack, const double *direction) {
    rs_stack *o = stack;
    scale_direction(o, direction);
    for (rs_batch *batch = o->parts; batch < o->parts + RS_PARTS; batch++) {
        rs_pass p = rs_pass_over(o, batch, NULL);
        p.units = rs_pass_first_units(&p);
        rs_pass_run(&p, find_slopes, batch->blocks * rs_blocks(p.model->layers->units, p.units));
    }
}

static void advance_block(const void *pass, size_t block) {
    const rs_pass *p = pass;
    move_sums(p, block, false, p->step, p->batch->sums + first_layer_at(p, block));
}

/* Cross-entropy takes in the outputs' activation. */
static bool is_activated(const rs_pass *p, size_t l) { return l + 1 < p->model->depth || p->stack->problem->squared; }

static void forward_block(const void *pass, size_t block) {
    const rs_pass *p = pass;
    size_t last = p->model->depth - 1;
    for (size_t l = 0; l <= last; l++) {
        const rs_layer *layer = &p->model->layers[l];
        if (l == 0)
            move_sums(p, block, false, p->step, rs_pass_states(p, 0, block));
        else
            feed(layer, p->parameters, rs_pass_states(p, l - 1, block), true, false, rs_pass_states(p, l, block));
        if (is_activated(p, l))
            layer->activation->apply(rs_pass_states(p, l, block), layer->units * RS_BLOCK);
    }
    size_t count = p->model->layers[last].units * RS_BLOCK;
    double *states = rs_pass_states(p, last, block), *errors = rs_pass_errors(p, last, block);
    p->batch->totals[block] = rs_loss()->value(p->stack->problem, states, p->batch->targets + block * count,
                                               rs_batch_samples(p->batch, block), errors);
    if (is_activated(p, last))
        p->model->layers[last].activation->times_derivative(states, errors, count);
}

static double loss(void *stack, rs_part part, const double *parameters, double step) {
    rs_stack *o = stack;
    rs_pass p = rs_pass_over(o, &o->parts[part], parameters);
    p.step = step;
    rs_pass_run(&p, forward_block, p.batch->blocks);
    return mean_of_totals(&p);
}

static void move(void *stack, const double *parameters, double step, double *gradient) {
    rs_stack *o = stack;
    for (rs_batch *batch = o->parts; batch < o->parts + RS_PARTS; batch++) {
        rs_pass p = rs_pass_over(o, batch, NULL);
        p.step = step;
        rs_pass_run(&p, advance_block, batch->blocks);
    }
    rs_stack_gradient(o, parameters, gradient);
}

/* Forward differentiation, as in Pearlmutter (1994). The errors that the gradient left stand in for all that lies above
 * each layer. */
static void curvature_of_block(const void *pass, size_t block) {
    const rs_pass *p = pass;
    const rs_stack *o = p->stack;
    double *changes = o->scratch + (o->most_threads > 1 ? (size_t)omp_get_thread_num() : 0) * scratch_size(p->model);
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
            feed(layer, p->direction, below, false, false, changes);
            total += 2 * rs_vector()->dot(rs_pass_errors(p, l, block), changes, layer->units * RS_BLOCK);
            feed(layer, p->parameters, below, false, false, changes);
            feed(layer, p->direction, rs_pass_states(p, l - 1, block), true, true, changes);
        }
        if (!is_activated(p, l))
            break;
        const double *states = rs_pass_states(p, l, block);
        total += rs_loss()->layer_second_derivative(layer, states, rs_pass_errors(p, l, block), changes);
        layer->activation->times_derivative(states, changes, layer->units * RS_BLOCK);
    }
    p->batch->totals[block] = total + rs_loss()->second_derivative(o->problem, rs_pass_states(p, last, block), changes,
                                                                   rs_batch_samples(p->batch, block));
}

static double curvature(void *stack, const double *parameters, const double *direction) {
    rs_stack *o = stack;
    rs_pass p = rs_pass_over(o, &o->parts[RS_TRAINING], parameters);
    p.direction = direction;
    rs_pass_run(&p, curvature_of_block, p.batch->blocks);
    return mean_of_totals(&p);
}

static void allocate(rs_stack *o, const rs_split *split, rs_arena *arena) {
    const rs_model *model = &o->problem->model;
    const rs_layer *first = model->layers;
    for (rs_part part = 0; part < RS_PARTS; part++)
        rs_batch_allocate(&o->parts[part], model, rs_part_size(split, part), part == RS_TRAINING, arena);
    size_t chunk_rows = rs_min(o->parts[RS_TRAINING].capacity, RS_CHUNK_BLOCKS * RS_BLOCK);
    o->chunk_step = chunk_rows + RS_LANES; /* A power of two would send every unit to the same cache set. */
    o->chunk_errors = rs_arena_take(arena, first->units, o->chunk_step * sizeof(float));
    o->chunk_gradient = rs_arena_take(arena, first->units, first->stride * sizeof(float));
    for (size_t l = 1; l < model->depth; l++)
        o->chunk_states[l] = rs_arena_zeros(arena, chunk_rows, model->layers[l].stride * sizeof(double));
    o->direction = rs_arena_take(arena, first->units, first->stride * sizeof(float));
    o->shifts = rs_arena_take(arena, first->units, sizeof(double));
    o->squares = rs_arena_zeros(arena, first->units, sizeof(double));
    o->centre = rs_arena_zeros(arena, first->stride, sizeof(double));
    o->scratch = rs_arena_take(arena, o->most_threads, scratch_size(model) * sizeof(double));
}

rs_objective rs_stack_objective(const rs_problem *problem, const rs_split *split, const rs_thread_budget *budget,
                                rs_arena *arena) {
    rs_stack *o = rs_arena_take(arena, 1, sizeof *o);
    if (!o)
        return (rs_objective){0};
    bool shared = (double)split->training * (double)problem->model.size >= SHARED_WORK;
    *o = (rs_stack){.problem = problem, .budget = budget, .most_threads = shared ? budget->threads : 1, .scale = 1};
    allocate(o, split, arena);
    size_t inputs = problem->model.layers->inputs;
    for (size_t j = 0; j <= inputs && !arena->failed; j++)
        o->centre[j] = j < inputs ? rs_inputs_centre(problem->inputs[0], j) : 1;
    for (rs_part part = 0; part < RS_PARTS && !arena->failed; part++)
        select_rows(o, &o->parts[part], rs_part_rows(split, part), rs_part_size(split, part));
    return (rs_objective){o, set_direction, loss, move, curvature};
}
