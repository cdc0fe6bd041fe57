/* The objective of any wiring, in double precision. As in Møller (1993), the curvature along a direction p is the
 * finite difference p'(g(w + sigma p) - g(w)) / sigma of gradients g. */
#include "network/backprop.h"
#include "network/objective.h"
#include "network/vector.h"

#include <math.h>
#include <string.h>

static const double PROBE_LENGTH = 1e-6;

typedef struct {
    rs_backprop pass;
    rs_order parts[RS_PARTS];
    size_t size;
    double *sums;         /* The gradient, laid out as the pass has its weights. */
    double *probe, *here; /* a point near this one, and then its gradient; the gradient at this one */
} general;

static void set_direction(void *self, const double *direction) { (void)self, (void)direction; }

/* Most steps are accepted, so the training loss brings its gradient with it. */
static double loss(void *self, rs_part part, const double *parameters, double step) {
    general *g = self;
    rs_backprop *pass = &g->pass;
    rs_order *order = &g->parts[part];
    double total = 0, count = (double)order->rows * (double)pass->problem->loss_width;
    (void)step;
    rs_backprop_import(pass, 0, parameters);
    if (part == RS_TRAINING)
        memset(g->sums, 0, pass->size * sizeof *g->sums);
    for (rs_order_restart(order, NULL);
         !rs_budget_stopped(pass->budget) && rs_order_next(order, rs_general_batch(pass->problem), &pass->batch, 0);) {
        rs_backprop_forward(pass, 1 / count);
        if (part == RS_TRAINING)
            rs_backprop_backward(pass, g->sums, NULL);
    }
    rs_backprop_take_losses(pass, &total);
    return total / count;
}

static void move(void *self, const double *parameters, double step, double *gradient) {
    general *g = self;
    (void)parameters, (void)step;
    rs_backprop_export(&g->pass, 0, g->sums, g->here);
    memcpy(gradient, g->here, g->size * sizeof *gradient);
}

static double curvature(void *self, const double *parameters, const double *direction) {
    general *g = self;
    double sigma = PROBE_LENGTH / sqrt(rs_vector()->dot(direction, direction, g->size));
    rs_vector()->axpby(sigma, direction, 1, parameters, g->probe, g->size);
    loss(g, RS_TRAINING, g->probe, 0);
    rs_backprop_export(&g->pass, 0, g->sums, g->probe);
    rs_vector()->axpby(1, g->probe, -1, g->here, g->probe, g->size);
    return rs_vector()->dot(g->probe, direction, g->size) / sigma;
}

rs_objective rs_general_objective(const rs_problem *problem, const rs_split *split, const rs_thread_budget *budget,
                                  rs_arena *arena) {
    general *g = rs_arena_zeros(arena, 1, sizeof *g);
    if (!g)
        return (rs_objective){0};
    rs_backprop_init(&g->pass, problem, &rs_arithmetics()->doubles, rs_general_batch(problem), budget, arena);
    for (rs_part part = 0; part < RS_PARTS; part++)
        rs_order_init(&g->parts[part], problem, rs_part_rows(split, part), rs_part_size(split, part), arena);
    g->size = problem->model.size;
    g->sums = rs_arena_take(arena, g->pass.size, sizeof(double));
    g->probe = rs_arena_zeros(arena, g->size, sizeof(double));
    g->here = rs_arena_zeros(arena, g->size, sizeof(double));
    return (rs_objective){g, set_direction, loss, move, curvature};
}
