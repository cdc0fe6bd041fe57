/* The optimisers. Each overwrites the parameters that it starts from; the result is what the monitor has kept. */
#ifndef RS_OPTIMISER_H
#define RS_OPTIMISER_H
#include "network/monitor.h"
#include "network/objective.h"

typedef enum { RS_SCG, RS_SGD, RS_ADAM } rs_method;

typedef struct {
    rs_method method;
    double min_gradient;  /* SCG */
    size_t restart_every; /* SCG */

    /* SGD and Adam */
    size_t batch;
    size_t start_rows; /* The training loss before the first step is that of about this many rows. */
    double rate, momentum, shrink;
    bool summed;        /* A step follows a batch's summed loss, halved if it is squared error, and not its mean. */
    size_t warm_epochs; /* The first few have a rate and a momentum of their own. */
    double warm_rate, warm_momentum;
} rs_optimiser;

/* One network in training. */
typedef struct {
    rs_split split;
    rs_random order_random;
    double *parameters;
    rs_monitor monitor;
} rs_learner;

/* Scaled conjugate gradient (Møller 1993), on all the training rows at once. */
void rs_scg(const rs_optimiser *settings, const rs_problem *problem, rs_learner *learner, rs_arena *arena);

/* How many networks rs_descent can train at once: as many as a vector has lanes if they are tiny, and otherwise one. */
size_t rs_descent_lanes(const rs_optimiser *settings, const rs_problem *problem);

/* Minibatch descent in single precision, with momentum or by Adam. The learners' splits must have the same sizes. */
void rs_descent(const rs_optimiser *settings, const rs_problem *problem, rs_learner *learners, size_t count,
                rs_arena *arena);
#endif
