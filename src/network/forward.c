/* The forward pass of a batch. A unit's sum is its bias, plus each source in turn, with its own layer last. */
#include "network/backprop_pass.h"

enum { READ_ROWS = 16 };

typedef struct {
    const rs_backprop *pass;
    const rs_backprop_layer *layer;
    size_t size, pieces; /* the rows or sequences in a task, and how many tasks a batch makes */
} forward_task;

static void read_input(const rs_backprop *b, const rs_backprop_input *input, rs_span rows) {
    size_t lanes = b->batch.lanes;
    const size_t *chosen = b->batch.rows + rows.first * lanes;
    if (input->codes) {
        for (size_t i = 0; i < rows.count * lanes; i++)
            input->codes[rows.first * lanes + i] = input->from.inputs.codes[chosen[i]];
        return;
    }
    rs_block out = rs_block_of(b, input->numbers, input->step, rows, (rs_span){0, input->step});
    b->arithmetic->read(&input->from, chosen, &out);
}

/* The fixed part of the first layer's sums waits among its errors. */
static void read_rows(const void *pass, size_t index) {
    const rs_backprop *b = pass;
    rs_span rows = rs_piece(b->batch.count, READ_ROWS, index);
    for (size_t i = 0; i < b->problem->input_count; i++)
        read_input(b, &b->inputs[i], rows);
    read_input(b, &b->targets, rows);
    if (b->problem->start)
        read_input(b, &(rs_backprop_input){{.inputs = b->start}, b->layers->step, b->layers->errors, NULL}, rows);
}

static void add_source(const rs_backprop *b, const rs_backprop_layer *layer, const rs_source *source, size_t panel,
                       rs_span rows, const rs_block *sums) {
    rs_block weights = rs_panel_rows(b, b->weights, layer, panel, rs_source_rows(source));
    if (source->kind == RS_FROM_LABEL) {
        b->arithmetic->look_up(sums, &weights, b->inputs[source->index].codes + rows.first * b->batch.lanes);
        return;
    }
    rs_block from = rs_source_block(b, source, rows, (rs_span){0, source->count});
    rs_block_product(b, &from, &weights, sums, true);
}

static void sum_panel(const void *task, size_t index) {
    const forward_task *t = task;
    const rs_backprop *b = t->pass;
    const rs_backprop_layer *layer = t->layer;
    const rs_layer *shape = layer->shape;
    size_t panel = index / t->pieces;
    rs_span rows = rs_piece(b->batch.count, t->size, index % t->pieces), cols = rs_panel_cols(b, layer, panel);
    rs_block sums = rs_block_of(b, layer->states, layer->step, rows, cols);
    rs_block biases = rs_panel_rows(b, b->weights, layer, panel, (rs_span){shape->inputs, 1});
    biases.step = 0;
    b->arithmetic->add(&sums, &biases, false);
    if (b->problem->start && layer == b->layers) {
        rs_block start = rs_block_of(b, layer->errors, layer->step, rows, cols);
        b->arithmetic->add(&sums, &start, true);
    }
    for (const rs_source *source = shape->sources; source < shape->sources + shape->source_count; source++)
        if (source != layer->recurrence)
            add_source(b, layer, source, panel, rows, &sums);
    if (!layer->recurrence && shape != rs_model_output(&b->problem->model))
        b->arithmetic->activate(shape->activation, &sums);
}

static void follow_sequences(const void *task, size_t index) {
    const forward_task *t = task;
    const rs_backprop *b = t->pass;
    const rs_backprop_layer *layer = t->layer;
    rs_span sequences = rs_piece(b->batch.steps->count, t->size, index), all = {0, layer->cols};
    for (const rs_time_step *step = b->batch.steps; step < b->batch.steps + b->batch.step_count; step++) {
        rs_span rows = rs_step_rows(step, sequences);
        if (rows.count == 0 || rs_budget_stopped(b->budget))
            return;
        rs_block before = rs_block_of(b, layer->before, layer->step, rows, all);
        rs_block last = {step->before == RS_LAST_BATCH ? layer->carried : layer->initial, 1, layer->cols, 0};
        if (step->before < RS_LAST_BATCH)
            last =
                rs_block_of(b, layer->states, layer->step, (rs_span){step->before + sequences.first, rows.count}, all);
        b->arithmetic->add(&before, &last, false);
        for (size_t panel = 0; panel < layer->panels; panel++) {
            rs_block sums = rs_block_of(b, layer->states, layer->step, rows, rs_panel_cols(b, layer, panel));
            rs_block ahead = rs_block_of(b, layer->ahead, 0, rows, rs_panel_cols(b, layer, panel));
            if (b->has_ahead && step->before == RS_LAST_BATCH)
                b->arithmetic->add(&sums, &ahead, true);
            else
                add_source(b, layer, layer->recurrence, panel, rows, &sums);
            b->arithmetic->activate(layer->shape->activation, &sums);
        }
    }
}

static void recur(const rs_backprop *b, const rs_backprop_layer *layer) {
    forward_task t = {b, layer, .size = rs_task_sequences(b)};
    rs_budget_run(b->budget, b->shared, follow_sequences, &t, rs_blocks(b->batch.steps->count, t.size));
    rs_block last =
        rs_block_of(b, layer->states, layer->step, (rs_span){b->batch.count - 1, 1}, (rs_span){0, layer->cols});
    b->arithmetic->add(&(rs_block){layer->carried, 1, layer->cols, 0}, &last, false);
}

void rs_backprop_forward(rs_backprop *b, double factor) {
    const rs_backprop_layer *output = &b->layers[b->problem->model.depth - 1];
    rs_budget_run(b->budget, b->shared, read_rows, b, rs_blocks(b->batch.count, READ_ROWS));
    for (const rs_backprop_layer *layer = b->layers; layer <= output; layer++) {
        forward_task t = {b, layer, .size = rs_task_rows(b, layer)};
        t.pieces = rs_blocks(b->batch.count, t.size);
        rs_budget_run(b->budget, b->shared, sum_panel, &t, layer->panels * t.pieces);
        if (layer->recurrence)
            recur(b, layer);
    }
    b->has_ahead = false;
    if (rs_budget_stopped(b->budget))
        return;
    rs_block states = {output->states, b->batch.count, output->cols, output->step};
    b->arithmetic->score(
        &(rs_outputs){b->problem, states, b->targets.numbers, output->errors, b->spare, b->losses, factor});
}
