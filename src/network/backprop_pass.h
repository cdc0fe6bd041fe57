/* The parts of a pass's arrays that its tasks work on. */
#ifndef RS_BACKPROP_PASS_H
#define RS_BACKPROP_PASS_H
#include "network/backprop.h"

/* A task has at most this many rows of a batch. */
enum { RS_TASK_ROWS = 128 };

typedef struct {
    size_t first, count;
} rs_span;

/* Piece `index` of `total` things in pieces of `size`. */
static inline rs_span rs_piece(size_t total, size_t size, size_t index) {
    return (rs_span){index * size, rs_min(size, total - index * size)};
}

/* A panel's units, with padding and without. */
static inline rs_span rs_panel_cols(const rs_backprop *b, const rs_backprop_layer *layer, size_t panel) {
    return rs_piece(layer->cols, b->panel, panel);
}
static inline rs_span rs_panel_units(const rs_backprop *b, const rs_backprop_layer *layer, size_t panel) {
    return rs_piece(layer->shape->units, b->panel, panel);
}

static inline rs_block rs_block_of(const rs_backprop *b, char *array, size_t step, rs_span rows, rs_span cols) {
    return (rs_block){array + (rows.first * step + cols.first) * b->arithmetic->bytes, rows.count, cols.count, step};
}

/* Some rows of a panel, in the weights or in an array that is laid out like them. */
static inline rs_block rs_panel_rows(const rs_backprop *b, char *array, const rs_backprop_layer *layer, size_t panel,
                                     rs_span rows) {
    rs_span cols = rs_panel_cols(b, layer, panel);
    size_t offset = layer->offset + cols.first * (layer->shape->inputs + 1);
    return rs_block_of(b, array, cols.count, rows, (rs_span){offset, cols.count});
}

static inline rs_span rs_source_rows(const rs_source *source) { return (rs_span){source->first, source->count}; }

/* The numbers that a source other than a label gives. */
static inline rs_block rs_source_block(const rs_backprop *b, const rs_source *source, rs_span rows, rs_span cols) {
    if (source->kind == RS_FROM_NUMBERS)
        return rs_block_of(b, b->inputs[source->index].numbers, b->inputs[source->index].step, rows, cols);
    const rs_backprop_layer *from = &b->layers[source->index];
    return rs_block_of(b, source->kind == RS_FROM_ITSELF ? from->before : from->states, from->step, rows, cols);
}

/* out (+)= left right, over the rows of `right`. */
static inline void rs_block_product(const rs_backprop *b, const rs_block *left, const rs_block *right,
                                    const rs_block *out, bool add) {
    b->multiply(&(rs_product){out->rows, right->rows, out->cols, left->data, left->step, 1, right->data, right->step,
                              out->data, out->step, add});
}

/* The rows in a task that has one panel of a layer. They are fewer if the panels would not go evenly round the threads.
 */
static inline size_t rs_task_rows(const rs_backprop *b, const rs_backprop_layer *layer) {
    if (!b->shared)
        return RS_TASK_ROWS;
    size_t threads = (size_t)rs_threads_per_network(b->budget), pieces = rs_blocks(b->batch.count, RS_TASK_ROWS);
    return rs_max(RS_LINE, rs_blocks(b->batch.count, layer->panels % threads ? rs_round_up(pieces, threads) : pieces));
}

/* Threads share a recurrent layer by sequences. How many go together in a task. */
static inline size_t rs_task_sequences(const rs_backprop *b) {
    return rs_blocks(b->batch.steps->count, b->shared ? (size_t)rs_threads_per_network(b->budget) : 1);
}

/* Those rows of a step that belong to some sequences. There may be none. */
static inline rs_span rs_step_rows(const rs_time_step *step, rs_span sequences) {
    size_t left = step->count - rs_min(step->count, sequences.first);
    return (rs_span){step->first + sequences.first, rs_min(sequences.count, left)};
}
#endif
