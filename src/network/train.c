/* One training run: draws the splits and the initial weights, then calls the optimiser. */
#include "network/train.h"

#include "network/backprop.h"
#include "network/gram.h"
#include "network/stack_batch.h"

#include <stdlib.h>

double rs_run_bytes(const rs_training_run *run) {
    enum { SCG_VECTORS = 10, DESCENT_VECTORS = 2 };
    const rs_problem *problem = &run->problem;
    bool scg = run->optimiser.method == RS_SCG;
    size_t vectors = (scg ? SCG_VECTORS : DESCENT_VECTORS) + run->schedule.snapshot_count;
    double bytes = (double)run->count * (double)problem->model.size * sizeof(double) * (double)vectors;
    enum { LISTS_OF_ROWS = 3 };
    bytes += (double)run->count * (double)problem->targets->x.rows * sizeof(size_t) * LISTS_OF_ROWS;
    if (!scg)
        return bytes +
               rs_backprop_bytes(problem, sizeof(float) * (run->count > 1 ? RS_LANES : 1), run->optimiser.batch);
    if (!rs_is_stack(problem))
        return bytes + rs_backprop_bytes(problem, sizeof(double), rs_general_batch(problem));
    return bytes + rs_batch_row_bytes(&problem->model) * (double)(problem->targets->x.rows + 3 * (size_t)RS_BLOCK);
}

static bool find_start(rs_training_run *run, const rs_thread_budget *budget) {
    const rs_layer *first = run->problem.model.layers;
    double *start = rs_arena_take(&run->results, run->wide->x.rows, first->units * sizeof *start);
    run->problem.start = start;
    return start && rs_gram_start(run->wide, first, run->weight_randoms[0], budget, start) == RS_OK;
}

static bool prepare(rs_training_run *run, size_t i, const rs_thread_budget *budget, rs_arena *arena) {
    const rs_model *model = &run->problem.model;
    rs_learner *learner = &run->learners[i];
    rs_monitor *monitor = &learner->monitor;
    monitor->schedule = &run->schedule;
    monitor->budget = budget;
    monitor->size = model->size;
    monitor->validates = learner->split.validation > 0;
    monitor->kept = rs_arena_zeros(&run->results, 1 + run->schedule.snapshot_count, model->size * sizeof(double));
    learner->split.rows = rs_arena_take(arena, rs_split_size(&learner->split), sizeof *learner->split.rows);
    learner->parameters = rs_arena_zeros(arena, model->size, sizeof *learner->parameters);
    if (arena->failed || !monitor->kept ||
        rs_split_draw(&learner->split, run->split_randoms[i], run->classes) != RS_OK ||
        (run->wide && !run->problem.start && !find_start(run, budget)))
        return false;
    if (!run->watches_test)
        learner->split.test = 0;
    for (size_t l = run->wide ? 1 : 0; l < model->depth; l++)
        rs_initialise_layer(model, l, run->problem.inputs, &run->initial[l], run->weight_randoms[i],
                            learner->parameters);
    return true;
}

static void train(rs_training_run *run, size_t first, size_t count, const rs_thread_budget *budget) {
    rs_arena arena = {0};
    bool ready = !rs_budget_stopped(budget);
    for (size_t i = first; i < first + count && ready; i++)
        ready = prepare(run, i, budget, &arena);
    if (ready && run->optimiser.method == RS_SCG)
        rs_scg(&run->optimiser, &run->problem, &run->learners[first], &arena);
    else if (ready)
        rs_descent(&run->optimiser, &run->problem, &run->learners[first], count, &arena);
    rs_arena_release(&arena);
    for (size_t i = first; i < first + count; i++)
        if (run->learners[i].monitor.stop == RS_STOP_NONE)
            run->learners[i].monitor.stop = rs_budget_stopped(budget) ? RS_STOP_CANCELLED : RS_STOP_NO_MEMORY;
}

void rs_run_train(rs_training_run *run, const rs_thread_budget *budget) {
    size_t lanes = run->optimiser.method == RS_SCG ? 1 : rs_descent_lanes(&run->optimiser, &run->problem);
    for (size_t first = 0; first < run->count; first += lanes)
        train(run, first, rs_min(lanes, run->count - first), budget);
}

void rs_run_release(rs_training_run *run) {
    rs_arena_release(&run->results);
    for (size_t i = 0; i < run->count; i++) {
        rs_monitor *monitor = &run->learners[i].monitor;
        free(monitor->history);
        monitor->history = monitor->kept = NULL;
    }
}
