/* Scaled conjugate gradient (Møller 1993).
 * Along a direction p, with gradient g and Hessian H, the step is -p'g / (p'Hp + lambda p'p). */
#include "network/optimiser.h"
#include "network/vector.h"

#include <math.h>
#include <string.h>

static const double FIRST_LAMBDA = 5e-7, MAX_LAMBDA = 1e100;

typedef struct {
    rs_objective objective;
    const rs_split *split;
    size_t size;
    double *at, *trial, *gradient, *old_gradient, *direction;
    double losses[RS_PARTS];
    double gradient_squared, length_squared, descent; /* `descent` is minus the slope along the direction. */
    double curvature, lambda, lambda_applied;         /* Møller's delta, lambda and lambda-bar. */
} search;

static void swap(double **a, double **b) {
    double *held = *a;
    *a = *b;
    *b = held;
}

/* Moves to the point where the training loss was last taken, `step` along the direction. */
static void accept_point(search *s, double step) {
    for (rs_part part = RS_VALIDATION; part < RS_PARTS; part++)
        if (rs_part_size(s->split, part) > 0)
            s->losses[part] = s->objective.loss(s->objective.self, part, s->at, step);
    swap(&s->gradient, &s->old_gradient);
    s->objective.move(s->objective.self, s->at, step, s->gradient);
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
    double loss = s->objective.loss(s->objective.self, RS_TRAINING, s->trial, step);
    double gain =
        2 * (s->losses[RS_TRAINING] - loss) / (step * s->descent); /* The fall in loss, over the fall expected. */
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
    s->losses[RS_TRAINING] = loss;
    accept_point(s, step);
    update_direction(
        s, restart ? 0 : (s->gradient_squared - rs_vector()->dot(s->gradient, s->old_gradient, s->size)) / s->descent);
    return true;
}

static void write_point(const void *source, double *out) {
    const search *s = source;
    memcpy(out, s->at, s->size * sizeof *out);
}

void rs_scg(const rs_optimiser *settings, const rs_problem *problem, rs_learner *learner, rs_arena *arena) {
    const rs_objective o = rs_objective_new(problem, &learner->split, learner->monitor.budget, arena);
    search s = {o, &learner->split, problem->model.size, .at = learner->parameters, .lambda = FIRST_LAMBDA};
    double **vectors[] = {&s.trial, &s.gradient, &s.old_gradient, &s.direction};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = rs_arena_zeros(arena, s.size, sizeof(double));
    if (arena->failed)
        return;
    o.set_direction(o.self, s.at); /* The starting weights are one step from zero. */
    s.losses[RS_TRAINING] = o.loss(o.self, RS_TRAINING, s.at, 1);
    accept_point(&s, 1);
    update_direction(&s, 0);

    bool moved = true;
    for (size_t epoch = 1;; epoch++) {
        rs_stop reason = sqrt(s.gradient_squared) <= settings->min_gradient ? RS_STOP_GRADIENT
                         : s.lambda <= MAX_LAMBDA                           ? RS_STOP_NONE
                                                                            : RS_STOP_STALLED;
        if (!rs_monitor_observe(&learner->monitor, s.losses, reason, write_point, &s))
            return;
        if (moved) {
            o.set_direction(o.self, s.direction);
            s.curvature = o.curvature(o.self, s.at, s.direction);
        }
        moved = try_step(&s, epoch % settings->restart_every == 0);
    }
}
