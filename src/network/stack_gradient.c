/* The gradient of a stack of layers, by backpropagation (Rumelhart, Hinton and Williams 1986).
 * Each task has some of a layer's units, and sums their gradient over a chunk's rows in order. */
#include "network/product.h"
#include "network/stack_pass.h"
#include "network/vector.h"

#include <string.h>

enum { UPPER_UNITS = 6 };

/* Passes one block's errors down, and lays out what the gradient's products need. */
static void backward_block(const void *pass, size_t index) {
    const rs_pass *p = pass;
    const rs_stack *o = p->stack;
    size_t block = p->first_block + index;
    for (size_t l = p->model->depth - 1; l > 0; l--) {
        const rs_layer *layer = &p->model->layers[l];
        const double *below = rs_pass_states(p, l - 1, block);
        rs_multiply()->doubles(&(rs_product){layer->inputs, layer->units, RS_BLOCK, p->parameters + layer->offset, 1,
                                             layer->stride, rs_pass_errors(p, l, block), RS_BLOCK,
                                             rs_pass_errors(p, l - 1, block), RS_BLOCK, false});
        layer[-1].activation->times_derivative(below, rs_pass_errors(p, l - 1, block), layer->inputs * RS_BLOCK);
        rs_vector()->transpose_doubles(below, layer->inputs + 1, o->chunk_states[l] + index * RS_BLOCK * layer->stride,
                                       layer->stride);
    }
    for (size_t u = 0; u < p->model->layers->units; u++)
        rs_vector()->narrow(rs_pass_errors(p, 0, block) + u * RS_BLOCK, 1,
                            o->chunk_errors + u * o->chunk_step + index * RS_BLOCK, RS_BLOCK);
}

static bool is_last_chunk(const rs_pass *p) { return p->first_block + p->blocks == p->batch->blocks; }

static double mean_factor(const rs_pass *p) {
    return 1 / ((double)p->batch->count * (double)p->stack->problem->loss_width);
}

/* A task is a group of the first layer's units with one panel of the inputs. */
static void multiply_panel(const void *pass, size_t task) {
    const rs_pass *p = pass;
    const rs_stack *o = p->stack;
    size_t stride = p->model->layers->stride, panels = rs_blocks(stride, RS_BLOCK);
    size_t unit = task / panels * p->units, units = rs_min(p->units, p->model->layers->units - unit);
    size_t input = task % panels * RS_BLOCK, row = p->first_block * RS_BLOCK;
    rs_multiply()->floats(&(rs_product){units, rs_min(p->blocks * RS_BLOCK, p->batch->count - row),
                                        rs_min(RS_BLOCK, stride - input), o->chunk_errors + unit * o->chunk_step,
                                        o->chunk_step, 1,
                                        p->batch->by_sample + input * p->batch->capacity + row * RS_BLOCK, RS_BLOCK,
                                        o->chunk_gradient + unit * stride + input, stride, false});
}

static void add_first_unit(const void *pass, size_t unit) {
    const rs_pass *p = pass;
    size_t stride = p->model->layers->stride, bias = p->model->layers->inputs;
    double *gradient = p->gradient + unit * stride;
    rs_vector()->widen(p->stack->chunk_gradient + unit * stride, p->first_block > 0, gradient, stride);
    if (!is_last_chunk(p))
        return;
    double of_bias = mean_factor(p) * gradient[bias];
    rs_vector()->axpby(mean_factor(p), gradient, of_bias, p->stack->centre, gradient, stride);
    gradient[bias] = of_bias;
}

static void add_upper_group(const void *pass, size_t group) {
    const rs_pass *p = pass;
    const rs_layer *layer = &p->model->layers[p->layer];
    size_t unit = group * p->units, units = rs_min(p->units, layer->units - unit);
    double *gradient = p->gradient + layer->offset + unit * layer->stride;
    for (size_t index = 0, block = p->first_block; index < p->blocks; index++, block++)
        rs_multiply()->doubles(&(rs_product){units, rs_batch_samples(p->batch, block), layer->stride,
                                             rs_pass_errors(p, p->layer, block) + unit * RS_BLOCK, RS_BLOCK, 1,
                                             p->stack->chunk_states[p->layer] + index * RS_BLOCK * layer->stride,
                                             layer->stride, gradient, layer->stride, block > 0});
    if (is_last_chunk(p))
        rs_vector()->axpby(mean_factor(p), gradient, 0, gradient, gradient, units * layer->stride);
}

void rs_stack_gradient(rs_stack *o, const double *parameters, double *gradient) {
    rs_pass p = rs_pass_over(o, &o->parts[RS_TRAINING], parameters);
    p.gradient = gradient;
    const rs_layer *first = p.model->layers;
    for (; p.first_block < p.batch->blocks; p.first_block += RS_CHUNK_BLOCKS) {
        p.blocks = rs_min(RS_CHUNK_BLOCKS, p.batch->blocks - p.first_block);
        rs_pass_run(&p, backward_block, p.blocks);
        p.units = rs_pass_first_units(&p);
        rs_pass_run(&p, multiply_panel, rs_blocks(first->units, p.units) * rs_blocks(first->stride, RS_BLOCK));
        rs_pass_run(&p, add_first_unit, first->units);
        p.units = UPPER_UNITS;
        for (p.layer = 1; p.layer < p.model->depth; p.layer++)
            rs_pass_run(&p, add_upper_group, rs_blocks(p.model->layers[p.layer].units, UPPER_UNITS));
    }
    for (const rs_layer *layer = p.model->layers; layer <= rs_model_output(p.model); layer++) {
        size_t used = layer->units * layer->stride;
        memset(gradient + layer->offset + used, 0, (rs_round_up(used, RS_LANES) - used) * sizeof *gradient);
    }
}
