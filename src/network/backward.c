/* The backward pass of a batch. A layer's weights change as soon as they have passed their errors down, while they
 * are still in the cache. */
#include "network/backprop_pass.h"

#include <omp.h>
#include <string.h>

typedef struct {
    const rs_backprop *pass;
    const rs_backprop_layer *layer;
    size_t size, pieces; /* the rows, sequences or inputs in a task, and how many tasks a panel or a batch makes */
    char *sums;
    const rs_update *update;
} backward_task;

static char *scratch(const rs_backprop *b) {
    return b->scratch + (b->shared ? (size_t)omp_get_thread_num() : 0) * b->panel * b->panel * b->arithmetic->bytes;
}

/* errors (+)= those of one panel of `reader`, times the transpose of its weights from `inputs`. */
static void pass_down(const rs_backprop *b, const rs_backprop_layer *reader, size_t panel, rs_span inputs, rs_span rows,
                      const rs_block *errors, bool add) {
    rs_span units = rs_panel_units(b, reader, panel);
    rs_block above = rs_block_of(b, reader->errors, reader->step, rows, units);
    rs_block weights = rs_panel_rows(b, b->weights, reader, panel, inputs);
    size_t bytes = b->arithmetic->bytes;
    if (b->batch.lanes > 1) { /* Any element is a whole vector, so a row serves as a column. */
        for (size_t i = 0; i < rows.count; i++)
            rs_block_product(b, &weights, &(rs_block){above.data + i * above.step * bytes, units.count, 1, 1},
                             &(rs_block){errors->data + i * errors->step * bytes, inputs.count, 1, 1}, add);
    } else if (rows.count == 1) {
        b->arithmetic->times_transpose(&above, &weights, errors, add);
    } else {
        rs_block transposed = {scratch(b), units.count, errors->cols, errors->cols};
        b->arithmetic->transpose(&weights, &transposed);
        rs_block_product(b, &above, &transposed, errors, add);
    }
}

static bool goes_all_the_way(const rs_backprop *b, const rs_backprop_layer *layer) {
    return layer->transposed && b->problem->through >= b->batch.step_count - 1;
}

static void gather_errors(const void *task, size_t index) {
    const backward_task *t = task;
    const rs_backprop *b = t->pass;
    const rs_backprop_layer *layer = t->layer;
    rs_span rows = rs_piece(b->batch.count, t->size, index % t->pieces);
    rs_span cols = rs_panel_cols(b, layer, index / t->pieces), units = rs_panel_units(b, layer, index / t->pieces);
    rs_block errors = rs_block_of(b, layer->errors, layer->step, rows, cols);
    bool add = false;
    for (const rs_backprop_layer *reader = layer + 1; reader < b->layers + b->problem->model.depth; reader++) {
        for (size_t s = 0; s < reader->shape->source_count; s++) {
            const rs_source *source = &reader->shape->sources[s];
            bool reads = source->kind == RS_FROM_LAYER && b->layers + source->index == layer;
            for (size_t panel = 0; reads && panel < reader->panels; panel++, add = true)
                pass_down(b, reader, panel, (rs_span){source->first + units.first, units.count}, rows, &errors, add);
        }
    }
    rs_block states = rs_block_of(b, layer->states, layer->step, rows, cols);
    if (!goes_all_the_way(b, layer))
        b->arithmetic->times_derivative(layer->shape->activation, &states, &errors);
}

static void transpose_recurrence(const void *task, size_t panel) {
    const backward_task *t = task;
    const rs_backprop *b = t->pass;
    const rs_backprop_layer *layer = t->layer;
    rs_block weights = rs_panel_rows(b, b->weights, layer, panel, rs_source_rows(layer->recurrence));
    rs_block out =
        rs_block_of(b, layer->transposed, layer->step, rs_panel_units(b, layer, panel), (rs_span){0, layer->cols});
    b->arithmetic->transpose(&weights, &out);
}

/* The errors in `array` at a step (+)= those at the next step times the transposed weights, and then times f'. */
static void step_back(const backward_task *t, char *array, size_t step, rs_span sequences, bool add) {
    const rs_backprop *b = t->pass;
    const rs_backprop_layer *layer = t->layer;
    rs_span all = {0, layer->cols}, rows = rs_step_rows(&b->batch.steps[step], sequences);
    rs_span later = step + 1 < b->batch.step_count ? rs_step_rows(&b->batch.steps[step + 1], sequences) : (rs_span){0};
    if (rows.count == 0)
        return;
    rs_block errors = rs_block_of(b, array, layer->step, rows, all), followed = errors;
    rs_block states = rs_block_of(b, layer->states, layer->step, rows, all);
    if (!add)
        memset(errors.data, 0, rows.count * layer->step * b->arithmetic->bytes);
    followed.rows = later.count;
    if (later.count > 0) {
        rs_block next = rs_block_of(b, array, layer->step, later, all);
        rs_block transposed = {layer->transposed, layer->shape->units, layer->cols, layer->step};
        rs_block_product(b, &next, &transposed, &followed, true);
    }
    b->arithmetic->times_derivative(layer->shape->activation, &states, &errors);
}

/* Without a limit, one sweep from the end carries every error. With one, each sweep takes all of them one step further
 * (Williams and Peng 1990). */
static void back_through_time(const void *task, size_t index) {
    const backward_task *t = task;
    const rs_backprop *b = t->pass;
    const rs_backprop_layer *layer = t->layer;
    rs_span sequences = rs_piece(b->batch.steps->count, t->size, index), all = {0, layer->cols};
    if (goes_all_the_way(b, layer)) {
        for (size_t step = b->batch.step_count; step-- > 0 && !rs_budget_stopped(b->budget);)
            step_back(t, layer->errors, step, sequences, true);
        return;
    }
    for (size_t lag = 0; lag <= b->problem->through && !rs_budget_stopped(b->budget); lag++) {
        for (size_t step = 0; step + lag < b->batch.step_count; step++) {
            rs_span rows = rs_step_rows(&b->batch.steps[step], sequences);
            if (rows.count == 0 || rs_budget_stopped(b->budget))
                break;
            rs_block errors = rs_block_of(b, layer->errors, layer->step, rows, all);
            rs_block lagged = rs_block_of(b, layer->lagged, layer->step, rows, all);
            if (lag == 0) {
                b->arithmetic->add(&lagged, &errors, false);
            } else {
                step_back(t, layer->lagged, step, sequences, false);
                b->arithmetic->add(&errors, &lagged, true);
            }
        }
    }
}

static void find_errors(const rs_backprop *b, const rs_backprop_layer *layer) {
    backward_task t = {b, layer, .size = rs_task_rows(b, layer)};
    t.pieces = rs_blocks(b->batch.count, t.size);
    rs_budget_run(b->budget, b->shared, gather_errors, &t, layer->panels * t.pieces);
    if (!layer->transposed)
        return;
    rs_budget_run(b->budget, b->shared, transpose_recurrence, &t, layer->panels);
    t.size = rs_task_sequences(b);
    rs_budget_run(b->budget, b->shared, back_through_time, &t, rs_blocks(b->batch.steps->count, t.size));
}

/* Adds to `out` the gradient of some of a source's weights into a panel, or without a source that of the biases. For an
 * update, a product overwrites it. */
static void add_gradient(const backward_task *t, size_t panel, const rs_source *source, size_t first,
                         const rs_block *out) {
    const rs_backprop *b = t->pass;
    for (size_t piece = 0; piece * RS_TASK_ROWS < b->batch.count; piece++) {
        rs_span rows = rs_piece(b->batch.count, RS_TASK_ROWS, piece);
        rs_block errors = rs_block_of(b, t->layer->errors, t->layer->step, rows, rs_panel_cols(b, t->layer, panel));
        if (source && source->kind == RS_FROM_LABEL) {
            b->arithmetic->add_by_code(out, first, &errors,
                                       b->inputs[source->index].codes + rows.first * b->batch.lanes);
            continue;
        }
        rs_block from =
            source ? rs_source_block(b, source, rows, (rs_span){first, out->rows}) : (rs_block){.data = b->one};
        b->multiply(&(rs_product){out->rows, rows.count, out->cols, from.data, 1, from.step, errors.data, errors.step,
                                  out->data, out->step, !t->update || piece > 0});
    }
}

/* Some rows of a panel, from `first` of those that belong to the source. */
static void change_rows(const backward_task *t, size_t panel, const rs_source *source, size_t first, rs_span rows) {
    const rs_backprop *b = t->pass;
    rs_block out = rs_panel_rows(b, t->update ? b->weights : t->sums, t->layer, panel, rows);
    if (b->has_ahead && source && source == t->layer->recurrence) {
        size_t col = rs_panel_cols(b, t->layer, panel).first;
        rs_multiply()->step_ahead(&(rs_step_ahead){out.rows, out.cols, (float *)out.data,
                                                   (float *)t->layer->ahead + col, (float *)t->layer->before,
                                                   (float *)t->layer->errors + col, (float *)t->layer->states});
        return;
    }
    if (!t->update) {
        add_gradient(t, panel, source, first, &out);
        return;
    }
    size_t at = (size_t)(out.data - b->weights) / sizeof(float), bytes = out.rows * out.cols * b->arithmetic->bytes;
    out.data = source && source->kind == RS_FROM_LABEL ? memset(scratch(b), 0, bytes) : scratch(b);
    add_gradient(t, panel, source, first, &out);
    rs_update update = *t->update;
    update.decay = source ? update.decay : 0;
    rs_vector()->update(&update, at, bytes / sizeof(float), (const float *)out.data);
}

static void change_weights(const void *task, size_t index) {
    const backward_task *t = task;
    const rs_layer *shape = t->layer->shape;
    rs_span inputs = rs_piece(shape->inputs, t->size, index % t->pieces);
    for (const rs_source *source = shape->sources; source < shape->sources + shape->source_count; source++) {
        size_t first = rs_max(inputs.first, source->first);
        size_t end = rs_min(inputs.first + inputs.count, source->first + source->count);
        if (first < end)
            change_rows(t, index / t->pieces, source, first - source->first, (rs_span){first, end - first});
    }
    if (inputs.first + inputs.count == shape->inputs && !shape->fixed_biases)
        change_rows(t, index / t->pieces, NULL, 0, (rs_span){shape->inputs, 1});
}

static void change_layer(const rs_backprop *b, const rs_backprop_layer *layer, void *sums, const rs_update *update) {
    bool in_pieces = update || (b->shared && !b->has_ahead);
    backward_task t = {b, layer, in_pieces ? b->panel : layer->shape->inputs, .sums = sums, update};
    t.pieces = in_pieces ? rs_blocks(layer->shape->inputs, t.size) : 1;
    rs_budget_run(b->budget, b->shared, change_weights, &t, layer->panels * t.pieces);
}

void rs_backprop_backward(rs_backprop *b, void *sums, const rs_update *update) {
    size_t depth = b->problem->model.depth;
    bool plain_step = sums == b->weights;
    b->has_ahead = plain_step && b->problem->through == 0 && b->batch.count == 1;
    for (size_t l = depth; l-- > 0;) {
        if (l + 1 < depth)
            find_errors(b, &b->layers[l]);
        for (const rs_backprop_layer *layer = b->layers + l; layer < b->layers + depth; layer++)
            if (layer->lowest == l)
                change_layer(b, layer, sums, update);
    }
}
