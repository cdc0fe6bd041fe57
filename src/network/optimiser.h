/* The optimisers. Each starts from `parameters`, which it overwrites; the result is what the monitor has kept. */
#ifndef RS_OPTIMISER_H
#define RS_OPTIMISER_H
#include "network/monitor.h"
#include "network/objective.h"
#include "network/split.h"

typedef enum { RS_SCG, RS_SGD, RS_ADAM } rs_method;

typedef struct {
    rs_method method;
    double min_gradient;  /* SCG */
    size_t restart_every; /* SCG */
    size_t batch;         /* SGD and Adam */
    double rate, momentum;
} rs_optimiser;

/* Scaled conjugate gradient (Møller 1993), on all the training rows at once. */
rs_stop rs_scg(const rs_optimiser *settings, rs_objective *objective, const rs_split *split, double *parameters,
               rs_monitor *monitor, rs_arena *arena);

/* Minibatch descent, with momentum or by Adam (Kingma and Ba 2015). `random` shuffles each epoch's rows. */
rs_stop rs_minibatch_descent(const rs_optimiser *settings, rs_objective *objective, const rs_split *split,
                             rs_random random, double *parameters, rs_monitor *monitor, rs_arena *arena);
#endif
