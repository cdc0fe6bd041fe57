/* The loss, gradient and curvature at a point, for the specs to check against finite differences. */
#include "network/gradient_check.h"

#include "network/objective.h"

rs_status rs_gradient_check(const rs_problem *problem, const size_t *rows, size_t count, const double *parameters,
                            const double *direction, rs_derivatives *out) {
    rs_arena arena = {0};
    rs_thread_budget budget = {.threads = 1};
    rs_objective o = rs_objective_new(problem, &(rs_split){.training = count, .rows = (size_t *)rows}, &budget, &arena);
    rs_status status = arena.failed ? RS_NO_MEMORY : RS_OK;
    if (status == RS_OK) {
        o.set_direction(o.self, parameters);
        out->loss = o.loss(o.self, RS_TRAINING, parameters, 1);
        o.move(o.self, parameters, 1, out->gradient);
        o.set_direction(o.self, direction);
        out->curvature = o.curvature(o.self, parameters, direction);
    }
    rs_arena_release(&arena);
    return status;
}
