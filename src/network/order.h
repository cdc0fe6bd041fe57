/* The order in which a network meets the rows of one part of its split, a batch at a time.
 *
 * Where gradients go back through time, a batch is of whole sequences side by side: the first row of each, then the
 * second of each that has one, and so on, with the longest first. Otherwise it is the next few rows, and sequences run
 * on from one batch to the next. */
#ifndef RS_ORDER_H
#define RS_ORDER_H
#include "base/memory.h"
#include "network/problem.h"
#include "random/random.h"

/* What comes before a row: these, or another row of its batch. */
static const size_t RS_NOTHING_BEFORE = SIZE_MAX, RS_LAST_BATCH = SIZE_MAX - 1;

/* Rows of a batch, from `first`, that each follow one of those from `before`. */
typedef struct {
    size_t first, count, before;
} rs_time_step;

typedef struct {
    size_t lanes, count, step_count;
    size_t *rows; /* `lanes` numbers for each of the `count`: one for each network */
    rs_time_step *steps;
} rs_minibatch;

typedef struct {
    const rs_sequences *sequences;
    bool side_by_side;
    size_t rows, count; /* The items are rows, or sequences if there are any. */
    size_t *items, *order;
    size_t next, within; /* an item, and a row of it */
} rs_order;

static inline bool rs_side_by_side(const rs_problem *problem) { return problem->sequences && problem->through > 0; }

/* The most rows in a batch of that size. */
size_t rs_batch_capacity(const rs_problem *problem, size_t size);

/* It has the sequences that begin among `rows`. */
void rs_order_init(rs_order *order, const rs_problem *problem, const size_t *rows, size_t count, rs_arena *arena);

/* Starts again: in a new order with `random`, and in the first one without. */
void rs_order_restart(rs_order *order, rs_random *random);

/* Fills one lane of the batch, unless the rows have run out. */
bool rs_order_next(rs_order *order, size_t size, rs_minibatch *batch, size_t lane);
#endif
