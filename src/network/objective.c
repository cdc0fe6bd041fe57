/* Chooses a problem's objective, and adds decay / 2 times the squared weights to its training loss. */
#include "network/objective.h"

#include "network/vector.h"

bool rs_is_stack(const rs_problem *problem) {
    const rs_model *model = &problem->model;
    for (size_t l = 0; l < model->depth; l++) {
        const rs_source *source = model->layers[l].sources;
        bool in_line = l == 0 ? source->index == 0 : source->kind == RS_FROM_LAYER && source->index == l - 1;
        if (!rs_layer_is_plain(&model->layers[l]) || !in_line)
            return false;
    }
    return !problem->squared || rs_model_output(model)->activation->kind != RS_SOFTMAX;
}

typedef struct {
    rs_objective plain;
    size_t size;
    double *decays, *penalised; /* Biases and padding have no decay. */
} decayed;

/* The decay times the sum of the squared weights. */
static double penalty(const decayed *d, const double *vector) {
    for (size_t i = 0; i < d->size; i++)
        d->penalised[i] = d->decays[i] * vector[i];
    return rs_vector()->dot(d->penalised, vector, d->size);
}

static void set_direction(void *self, const double *direction) {
    const decayed *d = self;
    d->plain.set_direction(d->plain.self, direction);
}

static double loss(void *self, rs_part part, const double *parameters, double step) {
    const decayed *d = self;
    return d->plain.loss(d->plain.self, part, parameters, step) +
           (part == RS_TRAINING ? penalty(d, parameters) / 2 : 0);
}

static void move(void *self, const double *parameters, double step, double *gradient) {
    const decayed *d = self;
    d->plain.move(d->plain.self, parameters, step, gradient);
    for (size_t i = 0; i < d->size; i++)
        gradient[i] += d->decays[i] * parameters[i];
}

static double curvature(void *self, const double *parameters, const double *direction) {
    const decayed *d = self;
    return d->plain.curvature(d->plain.self, parameters, direction) + penalty(d, direction);
}

rs_objective rs_objective_new(const rs_problem *problem, const rs_split *split, const rs_thread_budget *budget,
                              rs_arena *arena) {
    const rs_model *model = &problem->model;
    rs_objective plain =
        (rs_is_stack(problem) ? rs_stack_objective : rs_general_objective)(problem, split, budget, arena);
    decayed *d = problem->decay > 0 ? rs_arena_take(arena, 1, sizeof *d) : NULL;
    if (!d)
        return plain;
    *d = (decayed){plain, model->size, rs_arena_zeros(arena, model->size, sizeof(double)),
                   rs_arena_take(arena, model->size, sizeof(double))};
    for (const rs_layer *layer = model->layers; layer <= rs_model_output(model) && !arena->failed; layer++)
        for (size_t u = 0; u < layer->units; u++)
            for (size_t j = 0; j < layer->inputs; j++)
                d->decays[layer->offset + u * layer->stride + j] = problem->decay;
    return (rs_objective){d, set_direction, loss, move, curvature};
}
