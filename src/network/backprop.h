/* Backpropagation (Rumelhart, Hinton and Williams 1986) for any wiring, and through time (Werbos 1990).
 *
 * A batch goes through one layer at a time, so that only a layer's own recurrence is worked step by step. States have
 * a row for each row of the batch. A layer's weights are cut into panels of a few units, which threads share; a panel
 * has a row for each input, and then one of biases. */
#ifndef RS_BACKPROP_H
#define RS_BACKPROP_H
#include "network/arithmetic.h"
#include "network/order.h"
#include "network/thread_budget.h"
#include "network/vector.h"

typedef struct {
    const rs_layer *shape;
    const rs_source *recurrence;
    size_t cols, step, offset; /* of its padded units, of its states, and of its first panel, in elements */
    size_t panels, lowest;     /* `lowest` is the first layer that it reads, or else itself. */
    char *states, *errors;

    /* With recurrence: the state before each row, before a sequence, and at the end of the last batch. */
    char *before, *initial, *carried;
    char *transposed, *lagged; /* its own weights; the errors that have gone back by some steps */
    char *ahead;               /* what its state will add to the next row's sums */
} rs_backprop_layer;

/* One input of a batch: its numbers, or for a label its codes. */
typedef struct {
    rs_rows from;
    size_t step;
    char *numbers;
    uint32_t *codes;
} rs_backprop_input;

typedef struct {
    const rs_problem *problem;
    const rs_arithmetic *arithmetic;
    void (*multiply)(const rs_product *product);
    const rs_thread_budget *budget;
    bool shared;

    /* With a plain step after each row, most of the time goes in fetching recurrent weights. So the backward pass, as
     * it changes them, also works out each layer's `ahead`, and sets this until the next forward pass has used those.
     */
    bool has_ahead;

    size_t size, panel; /* elements in all the weights; units in a full panel */
    char *weights;
    rs_backprop_layer layers[RS_MAX_LAYERS];

    rs_minibatch batch; /* The caller fills it. */
    rs_backprop_input inputs[RS_MAX_INPUTS], targets;
    rs_inputs start;
    char *spare, *one, *scratch; /* like the output's states; the element 1; a square of panels for each thread */
    double *losses;
} rs_backprop;

/* Forward passes may have this many rows, however small a batch is. */
static inline size_t rs_backprop_most(const rs_problem *problem, size_t batch) {
    return rs_side_by_side(problem) ? batch : rs_max(batch, RS_BLOCK);
}

/* Roughly what rs_backprop_init takes, for elements of that many bytes. */
double rs_backprop_bytes(const rs_problem *problem, size_t bytes, size_t batch);

/* Lanes cannot follow sequences or the Gram route. It has failed if the arena has. */
void rs_backprop_init(rs_backprop *pass, const rs_problem *problem, const rs_arithmetic *arithmetic, size_t batch,
                      const rs_thread_budget *budget, rs_arena *arena);

/* Between the model's vector of parameters and one lane of the weights, or of an array that is laid out like them. */
void rs_backprop_import(rs_backprop *pass, size_t lane, const double *parameters);
void rs_backprop_export(const rs_backprop *pass, size_t lane, const void *from, double *parameters);

/* Runs the batch, and adds up its loss. The gradient will be that of `factor` times the summed loss. */
void rs_backprop_forward(rs_backprop *pass, double factor);

/* The summed loss of each lane since the last call. */
void rs_backprop_take_losses(rs_backprop *pass, double *losses);

/* Adds the gradient of the batch to `sums`, which may be the weights themselves. Or else it gives each part of it to
 * `update` while that is still in the cache. */
void rs_backprop_backward(rs_backprop *pass, void *sums, const rs_update *update);
#endif
