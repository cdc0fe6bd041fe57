/* Some rows of the data, laid out for the products, with memory for every layer's states. */
#ifndef RS_STACK_BATCH_H
#define RS_STACK_BATCH_H
#include "base/memory.h"
#include "network/problem.h"

/* Arrays hold one block after another. */
typedef struct {
    size_t count, blocks, capacity;
    float *by_input;  /* for the sums: each input's RS_BLOCK samples */
    float *by_sample; /* for the gradient, or NULL: panels of RS_BLOCK inputs, each with `capacity` samples */
    double *targets;
    double *sums; /* of the first layer */
    float *slopes;
    double *states[RS_MAX_LAYERS]; /* Each block ends with a unit that is always 1, for the next layer's biases. */
    double *errors[RS_MAX_LAYERS];
    double *totals; /* one number from each block */
} rs_batch;

void rs_batch_allocate(rs_batch *batch, const rs_model *model, size_t rows, bool learns, rs_arena *arena);

/* The bytes that rs_batch_allocate takes for each row, at most. */
double rs_batch_row_bytes(const rs_model *model);

/* Fills one block from its part of the batch's `rows`, with the first layer's sums at their fixed part. */
void rs_batch_fill_block(rs_batch *batch, const rs_problem *problem, const size_t *rows, size_t block);

static inline size_t rs_batch_samples(const rs_batch *batch, size_t block) {
    return rs_min(RS_BLOCK, batch->count - block * RS_BLOCK);
}
#endif
