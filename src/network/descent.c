/* Minibatch gradient descent on weights w, with gradient g. After each step, w is multiplied by 1 - shrink.
 * Momentum (Rumelhart, Hinton and Williams 1986): v = momentum v + rate g, then w -= v.
 * Adam (Kingma and Ba 2015): w -= rate m / (sqrt(v) + epsilon), for the unbiased moving averages m of g and v of g^2.
 */
#include "network/backprop.h"
#include "network/optimiser.h"

#include <math.h>

static const double BETA1 = 0.9, BETA2 = 0.999, EPSILON = 1e-8;

/* Past these, a network alone is as fast as in a lane, or the lanes' copy of the data is too large. The very smallest
 * gain from lanes with larger batches too, since alone they would be mostly padding. */
enum { LANE_WEIGHTS = 4096, LANE_BATCH = 8, FEW_WEIGHTS = 256, FEW_WEIGHTS_BATCH = 256, LANE_NUMBERS = 1 << 24 };

typedef struct {
    const rs_optimiser *settings;
    rs_backprop pass;
    rs_learner *learners;
    size_t count;
    rs_order orders[RS_LANES][RS_PARTS];
    rs_update update;              /* Without means, the gradient is added straight to the weights. */
    double mean_bias, square_bias; /* The weight that each of Adam's averages still gives to its first value, zero. */
} descent;

size_t rs_descent_lanes(const rs_optimiser *settings, const rs_problem *problem) {
    size_t weights = 0, looked_up = 0, columns = problem->targets->count + RS_LANES;
    for (const rs_layer *layer = problem->model.layers; layer <= rs_model_output(&problem->model); layer++)
        for (const rs_source *source = layer->sources; source < layer->sources + layer->source_count; source++)
            *(source->kind == RS_FROM_LABEL ? &looked_up : &weights) += layer->units * source->count;
    for (size_t i = 0; i < problem->input_count; i++)
        columns += problem->inputs[i]->codes ? 0 : problem->inputs[i]->count + RS_LANES;
    bool few_categories = looked_up <= weights + FEW_WEIGHTS; /* Lanes go through them all. */
    weights += looked_up;
    bool tiny = weights <= LANE_WEIGHTS && settings->batch <= (weights <= FEW_WEIGHTS ? FEW_WEIGHTS_BATCH : LANE_BATCH);
    bool suits = few_categories && tiny && problem->targets->x.rows <= LANE_NUMBERS / columns;
    return suits && !problem->sequences && !problem->start ? rs_arithmetics()->lanes.lanes : 1;
}

static void take_step(descent *d, bool warm) {
    const rs_optimiser *settings = d->settings;
    const rs_problem *problem = d->pass.problem;
    double rate = warm ? settings->warm_rate : settings->rate;
    double factor = !settings->summed  ? 1 / ((double)d->pass.batch.count * (double)problem->loss_width)
                    : problem->squared ? 0.5
                                       : 1;
    if (!d->update.means) {
        rs_backprop_forward(&d->pass, -rate * factor);
        rs_backprop_backward(&d->pass, d->pass.weights, NULL);
        return;
    }
    d->update.rate = (float)rate;
    d->update.momentum = (float)(warm ? settings->warm_momentum : settings->momentum);
    if (settings->method == RS_ADAM) {
        d->mean_bias = d->mean_bias < 1e-20 ? 0 : d->mean_bias * BETA1;
        d->square_bias = d->square_bias < 1e-20 ? 0 : d->square_bias * BETA2;
        double root = sqrt(1 - d->square_bias);
        d->update.rate = (float)(rate * root / (1 - d->mean_bias));
        d->update.epsilon = (float)(EPSILON * root);
        d->update.momentum = (float)BETA1;
    }
    rs_backprop_forward(&d->pass, factor);
    rs_backprop_backward(&d->pass, NULL, &d->update);
}

static bool next_batch(descent *d, rs_part part, size_t size) {
    for (size_t lane = 0; lane < d->count; lane++)
        if (!rs_order_next(&d->orders[lane][part], size, &d->pass.batch, lane))
            return false;
    return !rs_budget_stopped(d->pass.budget);
}

/* Gives each lane's mean loss on a part. Where it learns, a batch's loss is that before its step. */
static void run_part(descent *d, rs_part part, size_t epoch, double losses[][RS_PARTS]) {
    const rs_problem *problem = d->pass.problem;
    bool learns = part == RS_TRAINING && epoch > 0;
    size_t rows = 0, most = part == RS_TRAINING && !learns ? d->settings->start_rows : SIZE_MAX;
    size_t batch = d->settings->batch;
    double totals[RS_LANES];
    if (d->orders[0][part].rows == 0)
        return;
    for (size_t lane = 0; lane < d->count; lane++)
        rs_order_restart(&d->orders[lane][part], part == RS_TRAINING ? &d->learners[lane].order_random : NULL);
    for (; rows < most && next_batch(d, part, learns ? batch : rs_backprop_most(problem, batch));
         rows += d->pass.batch.count) {
        if (learns)
            take_step(d, epoch <= d->settings->warm_epochs);
        else
            rs_backprop_forward(&d->pass, 0);
    }
    rs_backprop_take_losses(&d->pass, totals);
    for (size_t lane = 0; lane < d->count; lane++)
        losses[lane][part] = totals[lane] / ((double)rows * (double)problem->loss_width);
}

typedef struct {
    const rs_backprop *pass;
    size_t lane;
} lane_of_pass;

static void write_lane(const void *source, double *out) {
    const lane_of_pass *from = source;
    rs_backprop_export(from->pass, from->lane, from->pass->weights, out);
}

static void prepare(descent *d, const rs_problem *problem, rs_arena *arena) {
    const rs_optimiser *settings = d->settings;
    const rs_arithmetic *arithmetic = d->count > 1 ? &rs_arithmetics()->lanes : &rs_arithmetics()->floats;
    rs_backprop_init(&d->pass, problem, arithmetic, settings->batch, d->learners->monitor.budget, arena);
    d->update = (rs_update){.beta2 = (float)BETA2,
                            .decay = (float)problem->decay,
                            .kept = (float)(1 - settings->shrink),
                            .weights = (float *)d->pass.weights};
    if (settings->method == RS_ADAM)
        d->update.squares = rs_arena_zeros(arena, d->pass.size, arithmetic->bytes);
    if (d->update.squares || settings->momentum + settings->warm_momentum + settings->shrink + problem->decay > 0)
        d->update.means = rs_arena_zeros(arena, d->pass.size, arithmetic->bytes);
    for (size_t lane = 0; lane < d->count && !arena->failed; lane++) {
        const rs_split *split = &d->learners[lane].split;
        rs_backprop_import(&d->pass, lane, d->learners[lane].parameters);
        for (rs_part part = 0; part < RS_PARTS; part++)
            rs_order_init(&d->orders[lane][part], problem, rs_part_rows(split, part), rs_part_size(split, part), arena);
    }
}

void rs_descent(const rs_optimiser *settings, const rs_problem *problem, rs_learner *learners, size_t count,
                rs_arena *arena) {
    descent d = {settings, .learners = learners, .count = count, .mean_bias = 1, .square_bias = 1};
    prepare(&d, problem, arena);
    for (size_t epoch = 0, going = count; going > 0 && !arena->failed; epoch++) {
        double losses[RS_LANES][RS_PARTS] = {0};
        for (rs_part part = 0; part < RS_PARTS; part++)
            run_part(&d, part, epoch, losses);
        /* A lane that has stopped runs on unwatched. */
        for (size_t lane = 0; lane < count; lane++) {
            rs_monitor *monitor = &learners[lane].monitor;
            if (monitor->stop == RS_STOP_NONE)
                going -= !rs_monitor_observe(monitor, losses[lane], RS_STOP_NONE, write_lane,
                                             &(lane_of_pass){&d.pass, lane});
        }
    }
}
