/* Scaled conjugate gradient (Møller 1993), with the exact curvature in place of his finite difference.
 * Along a direction p, with gradient g and Hessian H, the step is -p'g / (p'Hp + lambda p'p). */
#include "network/optimiser.h"
#include "network/vector.h"

#include <math.h>

static const double FIRST_LAMBDA = 5e-7, MAX_LAMBDA = 1e100;

typedef struct {
    rs_objective *objective;
    size_t size;
    double *at, *trial, *gradient, *old_gradient, *direction;
    double loss, validation_loss;
    double gradient_squared, length_squared, descent; /* `descent` is minus the slope along the direction. */
    double curvature, lambda, lambda_applied;         /* Møller's delta, lambda and lambda-bar. */
} search;

static void swap(double **a, double **b) {
    double *held = *a;
    *a = *b;
    *b = held;
}

static void set_direction(search *s, const double *direction) {
    rs_objective_set_direction(s->objective, direction);
    rs_objective_slopes(s->objective, &s->objective->training);
    rs_objective_slopes(s->objective, &s->objective->validation);
}

/* Moves to the point where the training loss was last taken, `step` along the direction. */
static void accept_point(search *s, double step) {
    rs_objective *o = s->objective;
    if (o->validation.count > 0)
        s->validation_loss = rs_objective_loss(o, &o->validation, s->at, step);
    rs_objective_advance(o, &o->training, step);
    rs_objective_advance(o, &o->validation, step);
    swap(&s->gradient, &s->old_gradient);
    rs_objective_gradient(o, s->at, s->gradient, NULL);
    s->gradient_squared = rs_vector()->dot(s->gradient, s->gradient, s->size);
}

static void update_direction(search *s, double beta) {
    rs_vector()->axpby(beta, s->direction, -1, s->gradient, s->direction, s->size);
    s->length_squared = rs_vector()->dot(s->direction, s->direction, s->size);
    s->descent = -rs_vector()->dot(s->direction, s->gradient, s->size);
}

/* Raises the curvature by lambda, and lambda itself if the curvature would not be positive. */
static void damp(search *s) {
    s->curvature += (s->lambda - s->lambda_applied) * s->length_squared;
    if (s->curvature <= 0) {
        double raised = 2 * (s->lambda - s->curvature / s->length_squared);
        s->curvature = s->lambda * s->length_squared - s->curvature;
        s->lambda = raised;
    }
}

/* One epoch. Returns whether it moved; if not, the direction and its curvature serve again. */
static bool try_step(search *s, bool restart) {
    damp(s);
    double step = s->descent / s->curvature;
    rs_vector()->axpby(step, s->direction, 1, s->at, s->trial, s->size);
    double loss = rs_objective_loss(s->objective, &s->objective->training, s->trial, step);
    double gain = 2 * (s->loss - loss) / (step * s->descent); /* The fall in loss, over the fall expected. */
    if (!isfinite(gain))
        gain = -1;
    s->lambda_applied = gain >= 0 ? 0 : s->lambda;
    if (gain >= 0.75)
        s->lambda /= 4;
    else if (gain < 0.25)
        s->lambda += s->curvature * (1 - gain) / s->length_squared;
    if (gain < 0)
        return false;
    swap(&s->at, &s->trial);
    s->loss = loss;
    accept_point(s, step);
    update_direction(
        s, restart ? 0 : (s->gradient_squared - rs_vector()->dot(s->gradient, s->old_gradient, s->size)) / s->descent);
    return true;
}

rs_stop rs_scg(const rs_optimiser *settings, rs_objective *objective, const rs_split *split, double *parameters,
               rs_monitor *monitor, rs_arena *arena) {
    search s = {.objective = objective, .size = objective->problem->model.size, .at = parameters};
    double **vectors[] = {&s.trial, &s.gradient, &s.old_gradient, &s.direction};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = rs_arena_zeros(arena, s.size, sizeof(double));
    if (arena->failed)
        return RS_STOP_NO_MEMORY;
    rs_objective_select(objective, &objective->training, split->rows, split->training);
    rs_objective_select(objective, &objective->validation, split->rows + split->training, split->validation);
    set_direction(&s, s.at); /* The starting weights are one step from zero. */
    s.loss = rs_objective_loss(objective, &objective->training, s.at, 1);
    accept_point(&s, 1);
    update_direction(&s, 0);
    s.lambda = FIRST_LAMBDA;

    bool moved = true;
    for (size_t epoch = 1;; epoch++) {
        rs_stop stop = rs_monitor_observe(monitor, s.at, s.loss, s.validation_loss);
        if (stop != RS_STOP_NONE)
            return stop;
        if (sqrt(s.gradient_squared) <= settings->min_gradient)
            return RS_STOP_GRADIENT;
        if (!(s.lambda <= MAX_LAMBDA))
            return RS_STOP_STALLED;
        if (moved) {
            set_direction(&s, s.direction);
            s.curvature = rs_objective_curvature(objective, s.at, s.direction);
        }
        moved = try_step(&s, epoch % settings->restart_every == 0);
    }
}
