/* The mean loss on each part of a split, with its derivatives: all that scaled conjugate gradient sees.
 * An objective is at a point, at first zero, and is asked about points that lie `step` along a direction from there. */
#ifndef RS_OBJECTIVE_H
#define RS_OBJECTIVE_H
#include "base/memory.h"
#include "network/problem.h"
#include "network/split.h"
#include "network/thread_budget.h"

typedef struct {
    void *self;
    void (*set_direction)(void *self, const double *direction);
    double (*loss)(void *self, rs_part part, const double *parameters, double step);

    /* Moves to where the training loss was last taken, and gives its gradient there. */
    void (*move)(void *self, const double *parameters, double step, double *gradient);

    /* The second derivative of the training loss along the direction. */
    double (*curvature)(void *self, const double *parameters, const double *direction);
} rs_objective;

/* Whether the problem is a stack of plain layers, each fed by the one before, with a loss that stack.h has. */
bool rs_is_stack(const rs_problem *problem);

/* The one that suits the problem, with its weight decay. It has failed if the arena has. */
rs_objective rs_objective_new(const rs_problem *problem, const rs_split *split, const rs_thread_budget *budget,
                              rs_arena *arena);

/* The two kinds, without decay. */
rs_objective rs_stack_objective(const rs_problem *problem, const rs_split *split, const rs_thread_budget *budget,
                                rs_arena *arena);
rs_objective rs_general_objective(const rs_problem *problem, const rs_split *split, const rs_thread_budget *budget,
                                  rs_arena *arena);

/* The sequences or rows that the general one passes through the layers at once: enough for fast products. No bit
 * of a sum over rows depends on it, but those over sequences do. */
static inline size_t rs_general_batch(const rs_problem *problem) { return problem->sequences ? 32 : 256; }
#endif
