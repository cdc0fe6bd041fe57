/* One pass of a stack of layers over a batch, cut into tasks that threads share. */
#ifndef RS_STACK_PASS_H
#define RS_STACK_PASS_H
#include "network/stack.h"

/* Part of the numerics: the gradient's single-precision sums end after this many blocks. */
enum { RS_CHUNK_BLOCKS = 32 };

typedef struct {
    rs_stack *stack;
    rs_batch *batch;
    const rs_model *model;
    const double *parameters, *direction;
    const size_t *rows;
    double *gradient;
    double step;
    size_t first_block, blocks, layer, units; /* the part of the work, or of it that a task takes */
} rs_pass;

static inline rs_pass rs_pass_over(rs_stack *stack, rs_batch *batch, const double *parameters) {
    return (rs_pass){.stack = stack, .batch = batch, .model = &stack->problem->model, .parameters = parameters};
}

/* How many of the first layer's units go in a task: few enough to stay in the cache, in groups of equal size. */
static inline size_t rs_pass_first_units(const rs_pass *p) {
    enum { MOST = 36 };
    size_t units = rs_max(p->model->layers->units, 1);
    return rs_blocks(units, rs_max(rs_blocks(units, MOST), 1));
}

static inline void rs_pass_run(const rs_pass *p, rs_budget_task task, size_t count) {
    rs_budget_run(p->stack->budget, p->stack->most_threads > 1, task, p, count);
}

static inline double *rs_pass_states(const rs_pass *p, size_t l, size_t block) {
    return p->batch->states[l] + block * (p->model->layers[l].units + 1) * RS_BLOCK;
}

static inline double *rs_pass_errors(const rs_pass *p, size_t l, size_t block) {
    return p->batch->errors[l] + block * p->model->layers[l].units * RS_BLOCK;
}
#endif
